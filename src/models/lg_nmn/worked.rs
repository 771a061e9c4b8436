//! One number of a module's first convolution, worked out from the object's neighbours.

use burn::prelude::*;
use reasonscope_core::math::{largest, row};
use reasonscope_data::clevr::program::Program;
use reasonscope_simd::vector::dot;

use super::assembly::flatten;
use super::convolution::{TAPS, convolve, guided, window};
use super::model::{Forward, LgNmn};
use super::modules::frame_of;
use crate::inspection::Hue;
use crate::inspection::worked::{Menu, Picks, Stage, Table, WorkedExample, numbered};
use crate::nn::dense::Dense;
use crate::nn::layers::values;
use crate::reasoner::Run;

/// In the order of the [`window`]'s taps.
const TAP_NAMES: [&str; TAPS] = ["itself", "front left", "front right", "back left", "back right"];

/// What a module's first convolution read and wrote. N sites, D channels.
struct Convolution {
    sites: usize,
    /// `[N, D]` each.
    inputs: Vec<f32>,
    outputs: Vec<f32>,
    /// `[N, TAPS, N]`, before guidance.
    window: Vec<f32>,
    /// `[N, GUIDES]`
    guides: Option<Vec<f32>>,
    /// `[D, TAPS, D]`: the weights of each output channel.
    weights: Vec<f32>,
    bias: Vec<f32>,
}

impl Convolution {
    fn at(step: usize, model: &LgNmn, program: &Program, forward: Forward) -> Self {
        let (nodes, [_, sites, _]) =
            (flatten([program].into_iter(), model.config.syllabus), forward.stem.dims());
        let (node, one) = (&nodes[step], |all: &Tensor<3>, index| all.clone().narrow(0, index, 1));
        let (block, mut maps) = (&model.blocks[node.module], vec![forward.stem.clone()]);
        maps.extend(node.inputs.iter().map(|&input| one(&forward.maps, input)));
        let [inputs, ..] = block.merged(maps, one(&model.arguments(&nodes), step));
        let present = Tensor::ones([1, 1, sites], &inputs.device());
        let plain = window(one(&forward.places, frame_of(node.function)), present);
        let guides = forward.guides.filter(|_| model.gains.is_none()).map(|all| one(&all, step));
        let window = guides.iter().cloned().fold(plain.clone(), guided);
        Self {
            sites,
            outputs: values(convolve(&block.first, window, inputs.clone())),
            inputs: values(inputs),
            window: values(plain),
            guides: guides.map(values),
            weights: values(block.first.weight.val().transpose()),
            bias: values(block.first.bias_row()),
        }
    }

    /// How much of site j falls on each tap of site i's window.
    fn taps(&self, i: usize, j: usize) -> [f32; TAPS] {
        std::array::from_fn(|tap| self.window[(i * TAPS + tap) * self.sites + j])
    }

    /// `[D]`: the taps' weights for one output channel, blended as site j falls on them.
    fn weights(&self, i: usize, j: usize, channel: usize) -> Vec<f32> {
        let (width, taps) = (self.bias.len(), self.taps(i, j));
        let own = row(&self.weights, channel, width);
        let blend = |input: usize| (0..TAPS).map(|tap| taps[tap] * own[tap * width + input]).sum();
        (0..width).map(blend).collect()
    }

    fn input(&self, j: usize) -> &[f32] {
        row(&self.inputs, j, self.sites)
    }
}

/// None for an image without objects. It starts at the object that the step selects most surely.
pub fn convolution_cell(
    run: &Run,
    (model, program, forward): (&LgNmn, &Program, Forward),
    [object, neighbor, channel]: Picks,
) -> Option<WorkedExample> {
    let selected = largest(&values(forward.selections.clone().narrow(0, run.step, 1))).0;
    let layer = Convolution::at(run.step, model, program, forward);
    let (names, places): (Vec<_>, Vec<_>) =
        run.image.objects.get(..layer.sites)?.iter().cloned().unzip();
    let object = Menu::new("Object i", names.clone(), object, selected);
    let (i, sites) = (object.chosen, || 0..layer.sites);
    let kernel =
        run.trace.steps[run.step].guidance.get(i).cloned().unwrap_or(vec![1.0; layer.sites]);
    let of_others = Vec::from_iter(sites().map(|j| if j == i { -1.0 } else { kernel[j] }));
    let neighbor = Menu::new("Neighbor j", names.clone(), neighbor, largest(&of_others).0);
    let outputs = row(&layer.outputs, i, layer.sites);
    let channel = Menu::new("Channel", numbered("", outputs.len()), channel, largest(outputs).0);
    let (j, c) = (neighbor.chosen, channel.chosen);

    let offers = Vec::from_iter(sites().map(|j| dot(&layer.weights(i, j, c), layer.input(j))));
    let terms = Vec::from_iter(offers.iter().zip(&kernel).map(|(offer, weight)| offer * weight));
    let name = |j: usize| format!("{}, {}", names[j], TAP_NAMES[largest(&layer.taps(i, j)).0]);
    let weighing = Stage {
        title: "A neighbor meets the weights",
        about: "The weights depend on where the neighbor stands: in which quarter around the object, or \
            a blend if it is near a border. They are the same for every sentence.",
        equations: vec!["s_{j} = W · x_{j}"],
        tables: vec![
            Table::new("W", "weights", Hue::Learned, &layer.weights(i, j, c)).in_rows_of(4),
            Table::new("x_{j}", "neighbor", Hue::Image, layer.input(j)).in_rows_of(4).after("·"),
            Table::new("s_{j}", "its offer", Hue::Image, &offers[j..=j]).after("="),
        ],
    };
    let guiding = layer.guides.as_ref().map(|guides| Stage {
        title: "The words decide how much it counts",
        about: "Each object has a guide, made from the image, the sentence and the module’s argument. G is \
            1 where two guides are equal, and falls towards 0 as they move apart.",
        equations: vec!["G_{ij} = exp(−½ ‖g_{i} − g_{j}‖²)"],
        tables: vec![
            Table::new("g_{i}", "own guide", Hue::Words, row(guides, i, layer.sites)).in_rows_of(4),
            Table::new("g_{j}", "neighbor’s guide", Hue::Words, row(guides, j, layer.sites))
                .in_rows_of(4),
            Table::new("G_{ij}", "its guidance", Hue::Words, &kernel[j..=j]).after("→"),
        ],
    });
    let summing = Stage {
        title: "All neighbors add up",
        about: "An ordinary convolution would add the offers as they are. This one first scales each by \
            its guidance. In IEP, G is always 1.",
        equations: vec!["y_{i} = b + Σ_{j} G_{ij} s_{j}"],
        tables: vec![
            Table::new("s_{j}", "offers", Hue::Image, &offers)
                .with_rows(sites().map(name).collect()),
            Table::new("G_{ij}", "guidance", Hue::Words, &kernel).in_rows_of(1).after("×"),
            Table::new("", "products", Hue::Both, &terms).in_rows_of(1).after("="),
            Table::new("b", "bias", Hue::Learned, &layer.bias[c..=c]).after("+"),
            Table::new("y_{i}", "sum", Hue::Both, &outputs[c..=c]).after("→"),
        ],
    };
    Some(WorkedExample {
        title: "One number of the module’s first convolution",
        menus: vec![object, neighbor, channel],
        places,
        stages: [Some(weighing), guiding, Some(summing)].into_iter().flatten().collect(),
    })
}
