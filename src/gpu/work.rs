//! The least that each kernel must compute and move. Only products of matrices count as arithmetic,
//! and every number is read or written once, so no kernel can beat the floors that follow.

use std::iter::Sum;
use std::ops::Add;

use burn::nn::Linear;

use crate::models::capsules::{CAPSULE, ITERATIONS, POSE};
use crate::models::encoder::{
    BLOCK_WINDOW, COLOR_WINDOW, Encoder, FINE, HEAD_OUTPUTS, STEM_WINDOWS,
};
use crate::models::generator::{Generator, HIDDEN};
use crate::models::grid::{FEATURES, GRID, MASK};
use crate::models::layers::Window;
use crate::models::lg_nmn::LgNmn;
use crate::models::lg_nmn::modules::module_of;
use crate::models::mac::Mac;
use crate::models::phrases::PhraseEncoder;
use crate::models::question::Lstm;
use crate::models::reasoner::Reasoner;
use crate::models::snmn::Snmn;
use crate::models::vision::Vision;
use crate::world::attributes::COLORS;
use crate::world::program::Program;

use super::convolution::pointwise;

#[derive(Clone, Copy, Default)]
pub struct Work {
    pub multiply_adds: usize,
    /// Of four bytes each.
    pub numbers: usize,
}

/// By kernel, over all its dispatches.
pub type Workload = Vec<(&'static str, Work)>;

impl Add for Work {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            multiply_adds: self.multiply_adds + other.multiply_adds,
            numbers: self.numbers + other.numbers,
        }
    }
}

impl Sum for Work {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

/// A table of this many numbers, each of which is multiplied `times` times.
fn table(numbers: usize, times: usize) -> Work {
    Work { multiply_adds: numbers * times, numbers }
}

fn layers<'a>(layers: impl IntoIterator<Item = &'a Linear>, times: usize) -> Work {
    layers.into_iter().map(|layer| table(layer.weight.dims().iter().product(), times)).sum()
}

fn convolution(layer: &Linear, window: Window) -> Work {
    let ([taps, outputs], cells) = (layer.weight.dims(), window.output().cells());
    layers([layer], cells)
        + table(window.input.cells() * taps / window.size.pow(2) + cells * outputs, 0)
}

fn recurrence(lstm: &Lstm, steps: usize) -> Work {
    table(lstm.from_state.dims().iter().product(), steps)
}

fn phrases(model: &PhraseEncoder, words: usize) -> (&'static str, Work) {
    ("phrases", layers(model.layers.iter().flat_map(|layer| [&layer.spread, &layer.mix]), words))
}

pub fn of_encoder(model: &Encoder) -> Workload {
    let each_cell = [&model.position, &model.hidden, &model.head, &model.head_position];
    let blocks = model
        .blocks
        .iter()
        .flat_map(|block| [(&block.spread, BLOCK_WINDOW), (&block.mix, pointwise(FINE))]);
    let all = (model.stem.iter().zip(STEM_WINDOWS))
        .chain(blocks)
        .chain(each_cell.map(|layer| (layer, pointwise(FINE))))
        .chain(model.color.iter().zip([COLOR_WINDOW, pointwise(MASK), pointwise(MASK)]));
    vec![
        ("convolution", all.map(|(layer, window)| convolution(layer, window)).sum()),
        (
            "gather_objects",
            table(FINE.cells() * HEAD_OUTPUTS + MASK.cells() * COLORS + GRID.cells() * FEATURES, 0),
        ),
    ]
}

pub fn of_vision(model: &Vision) -> Workload {
    let stem = model.stem.iter().map(|layer| convolution(layer, model.window));
    let primary =
        model.capsules.iter().map(|capsules| convolution(&capsules.primary, pointwise(GRID)));
    let types = model.capsules.as_ref().map_or(0, |capsules| capsules.types());
    // Four products make a vote. Each iteration uses it for a mean and a variance.
    let votes = table(types * types * POSE, GRID.cells() * (4 + 2 * ITERATIONS));
    vec![
        ("convolution", stem.chain(primary).sum()),
        ("em_routing", votes + table(2 * GRID.cells() * types * CAPSULE, 0)),
    ]
}

pub fn of_question(model: &Reasoner, words: usize) -> Workload {
    let lstm = model.parts().2.directions.iter().map(|lstm| recurrence(lstm, words)).sum();
    let own = match model {
        Reasoner::Snmn(model) => of_snmn(model),
        Reasoner::Mac(model) => of_mac(model),
    };
    [vec![("lstm", lstm)], own].concat()
}

fn of_snmn(model: &Snmn) -> Workload {
    let (steps, cells) = (model.config.steps, GRID.cells() * model.config.channels());
    let Snmn { controller, answer, compare, .. } = model;
    let closing = [
        &answer.subject,
        &answer.memory,
        &compare.subject,
        &compare.memory,
        &model.classifier,
        &model.scores,
    ];
    vec![
        (
            "controller",
            layers([&controller.per_step], 1)
                + layers([&controller.intent, &controller.module_choice], steps),
        ),
        ("lenses", layers(model.lenses().map(|lens| &lens.text), steps)),
        // Find and Transform match every cell, and Transform first pools them.
        ("stack_machine", table(cells, 5 * steps) + layers([&model.transform.anchor], steps)),
        ("conclude", table(cells, 2) + layers(closing, 1)),
    ]
}

fn of_mac(Mac { config, control, read, write, output, .. }: &Mac) -> Workload {
    let (steps, cells) = (config.steps, GRID.cells() * config.channels());
    let each_cell =
        layers([&read.cell, &read.combine, &read.interact, &read.score], steps * GRID.cells());
    vec![
        (
            "mac_control",
            layers([&control.shared, &control.per_step], 1) + layers([&control.control], steps),
        ),
        ("mac_read", each_cell + layers([&read.memory], steps) + table(cells, 0)),
        ("mac_write", table(cells, steps) + layers([write], steps)),
        ("mac_output", layers([&output.question, &output.classifier, &output.scores], 1)),
    ]
}

pub fn of_generator(model: &Generator, words: usize, symbols: usize) -> Workload {
    let each_step = layers([&model.decoder.from_word, &model.from_state, &model.meaning], symbols)
        + recurrence(&model.decoder, symbols)
        + table(words * HIDDEN, symbols);
    vec![
        phrases(&model.phrases, words),
        ("program_decoder", layers([&model.from_word], words) + each_step),
    ]
}

pub fn of_program(model: &LgNmn, program: &Program, words: usize, sites: usize) -> Workload {
    let nodes = program.nodes();
    let blocks = nodes.iter().map(|node| &model.blocks[module_of(node.function)]);
    let mut workload = vec![
        ("lg_stem", layers(model.stem.iter().chain(&model.places), sites)),
        (
            "lg_modules",
            layers(blocks.flat_map(|block| [&block.merge, &block.first, &block.second]), sites),
        ),
        ("lg_answer", layers([&model.classifier, &model.scores], 1)),
    ];
    if let Some(guidance) = &model.guidance {
        let each_site = layers(guidance.fuse.iter().chain([&guidance.guide]), nodes.len() * sites);
        workload.extend([
            phrases(&guidance.phrases, words),
            ("lg_guidance", each_site + layers([&guidance.site], sites)),
        ]);
    }
    workload
}
