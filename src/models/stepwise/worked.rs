//! SNMN's and MAC's worked examples: the attention on each word, and one capsule's way into a score.

use glam::Vec2;
use reasonscope_core::extent::Extent;
use reasonscope_core::math::largest;
use reasonscope_simd::capsules::{CAPSULE, ITERATIONS};
use reasonscope_simd::vector::dot;

use super::replay::{Matching, Replay, Replays};
use crate::inspection::Hue;
use crate::inspection::worked::{Menu, Picks, Stage, Table, WorkedExample, named, numbered};
use crate::nn::capsules::worked::RoutedCell;
use crate::nn::question::WORD_SHARPNESS;
use crate::reasoner::Run;

/// None for a step that reads no words.
pub fn word_attention(run: &Run, replay: &Replay) -> Option<WorkedExample> {
    let (step, intent) = (&run.trace.steps[run.step], &replay.step.intent);
    let cosine = |state| dot(state, intent) / (dot(state, state) * dot(intent, intent)).sqrt();
    let cosines = Vec::from_iter(replay.word_states.chunks(intent.len()).map(cosine));
    let scores = Vec::from_iter(cosines.iter().map(|cosine| WORD_SHARPNESS * cosine));
    let column = |symbol, caption, values: &[f32]| {
        Table::new(symbol, caption, Hue::Words, values).in_rows_of(1)
    };
    let stage = Stage {
        title: "From likeness to attention",
        about: "The step has a vector u that says what kind of word it wants. The cosine measures how \
            nearly a word’s state h points the same way. A softmax turns the scores into weights that \
            sum to one.",
        equations: vec!["s_{i} = 10 cos(u, h_{i})", r"α_{i} = \frac{exp(s_{i})}{Σ_{j} exp(s_{j})}"],
        tables: vec![
            column("cos(u, h_{i})", "likeness", &cosines).with_rows(run.trace.words.clone()),
            column("s_{i}", "score", &scores).after("→"),
            column("α_{i}", "attention", &step.word_attention).after("→"),
        ],
    };
    step.reads_words.then(|| WorkedExample {
        title: "The attention on each word",
        menus: Vec::new(),
        places: Vec::new(),
        stages: vec![stage],
    })
}

/// None without routing. It starts at the cell with the most attention, and the type with the most weight.
pub fn capsule_cell(
    model: &dyn Replays,
    run: &Run,
    replay: &Replay,
    [cell, upper, lower]: Picks,
) -> Option<WorkedExample> {
    let (routing, step) = (run.image.routing.as_ref()?, &run.trace.steps[run.step]);
    let (layer, primary) = model.primary_capsules(replay.features)?;
    let (grid @ Extent { rows, columns }, attention) = (run.image.grid, step.attention.concat());
    let name = |cell: usize| format!("row {}, column {}", cell / columns + 1, cell % columns + 1);
    let cell =
        Menu::new("Cell", (0..grid.cells()).map(name).collect(), cell, largest(&attention).0);
    let place = replay.places[cell.chosen];
    let routed = RoutedCell {
        layer,
        primary: replay.at(&primary, place),
        rounds: std::array::from_fn(|round| routing.at(cell.chosen, round)),
        routed: replay.at(replay.cells, place),
    };
    let (types, mask) = (|| numbered("type ", layer.types()), &step.capsule_mask);
    let upper = Menu::new("Upper capsule j", types(), upper, largest(mask).0);
    let keenest = largest(&routed.assigned_to(upper.chosen, ITERATIONS - 1)).0;
    let lower = Menu::new("Lower capsule i", types(), lower, keenest);

    let mut stages = routed.stages(lower.chosen, upper.chosen);
    if !mask.is_empty() {
        let weigh = |(channel, value): (usize, &f32)| {
            let is_on = !run.changes.capsules_off.contains(&(channel / CAPSULE));
            f32::from(is_on) * mask.len() as f32 * mask[channel / CAPSULE] * value
        };
        let masked = Vec::from_iter(routed.routed.iter().enumerate().map(weigh));
        let result = [replay.step.logits[place], attention[cell.chosen]];
        stages.push(masking(routed.routed, mask, &masked, upper.chosen));
        stages.push(scoring(replay.step.matching.as_ref(), &masked, upper.chosen, result));
    }
    let bounds = |cell: usize| {
        let corner = Vec2::new((cell % columns) as f32, (cell / columns) as f32);
        let sides = Vec2::new(columns as f32, rows as f32);
        run.image.framing.place([corner / sides, (corner + 1.0) / sides])
    };
    Some(WorkedExample {
        title: "One capsule in one cell",
        menus: vec![cell, upper, lower],
        places: (0..grid.cells()).map(bounds).collect(),
        stages,
    })
}

/// Type `j`'s part of a cell's channels: its pose in four rows, and then its activation.
fn of_type(symbol: &'static str, caption: &'static str, hue: Hue, all: &[f32], j: usize) -> Table {
    Table::new(symbol, caption, hue, &all[j * CAPSULE..][..CAPSULE]).in_rows_of(4)
}

fn masking(cell: &[f32], mask: &[f32], masked: &[f32], j: usize) -> Stage {
    Stage {
        title: "The words turn it up or down",
        about: "The mask has a weight for each of the C types. It scales the capsule’s pose and, in the \
            last row, its activation. An even mask would change nothing. A type that is switched off \
            becomes zero.",
        equations: vec!["x_{j} = C m_{j} k_{j}"],
        tables: vec![
            Table::new("m", "mask", Hue::Both, mask).with_columns(numbered("", mask.len())),
            Table::new("C m_{j}", "factor", Hue::Both, &[mask.len() as f32 * mask[j]]).after("→"),
            of_type("k_{j}", "capsule", Hue::Image, cell, j).after("×"),
            of_type("x_{j}", "masked capsule", Hue::Both, masked, j).after("→"),
        ],
    }
}

/// `result` is the cell's score and its attention.
fn scoring(matching: Option<&Matching>, masked: &[f32], j: usize, result: [f32; 2]) -> Stage {
    let title = "The cell gets its score";
    let result = Table::new("a", "in the step’s map", Hue::Both, &result)
        .with_columns(named(&["score", "attention"]));
    let Some(Matching { probe, readout, gain, offset, bound }) = matching else {
        return Stage {
            title,
            about: "The step mixes the cell’s masked capsules with what earlier steps found, so its score \
                is no sum over types. The block after the mask has the equations.",
            equations: Vec::new(),
            tables: vec![result],
        };
    };
    let products = Vec::from_iter(masked.iter().zip(probe).map(|(x, p)| x * p));
    let length = (dot(&products, &products) + 1e-6).sqrt();
    let by_type = products.chunks(CAPSULE).zip(readout.chunks(CAPSULE));
    let terms =
        Vec::from_iter(by_type.map(|(products, readout)| gain * dot(products, readout) / length));
    let constants = Vec::from_iter([*gain, length, *offset].into_iter().chain(*bound));
    let names = named(&["λ", "L", "b", "B"][..constants.len()]);
    Stage {
        title,
        about: "Find multiplies the masked capsule by a probe p, made from the words, and by a learned \
            readout w. Each type adds a term. L is the length of x ⊙ p over all types. The other modules \
            have a little weight too, and may move the result.",
        equations: vec![
            r"t_{j} = \frac{λ}{L} Σ_{h} x_{jh} p_{jh} w_{jh}",
            if bound.is_some() {
                r"a = B tanh \frac{b + Σ_{j} t_{j}}{B}"
            } else {
                "a = b + Σ_{j} t_{j}"
            },
        ],
        tables: vec![
            of_type("p_{j}", "probe", Hue::Words, probe, j),
            of_type("w_{j}", "readout", Hue::Learned, readout, j),
            Table::new("", "scale and offset", Hue::Learned, &constants).with_columns(names),
            Table::new("t", "each type’s term", Hue::Both, &terms)
                .with_columns(numbered("", terms.len()))
                .after("→"),
            result.after("→"),
        ],
    }
}
