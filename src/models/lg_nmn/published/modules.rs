//! A neural module: a residual block of two 3 × 3 convolutions.
//!
//! ```text
//! h = relu(conv(x) ⊙ (1 + γ) + β)        y = relu(x + conv(h))
//! ```
//!
//! In LG-NMN both are LG-Conv, with one G. γ and β are ours: they come from the argument, and from a
//! summary of the inputs.
//!
//! Shapes: N cells, D channels.

use burn::nn::Linear;
use burn::prelude::*;
use reasonscope_data::clevr::program::Function;

use super::convolution::{Finish, Kernel, filter};
use super::summary::{Readout, SIDES};
use crate::nn::dense::Dense;
use crate::nn::layers::{Initializer, relu};

#[derive(Module, Debug)]
pub struct Block {
    /// For a module with two inputs: 1 × 1, from both to x.
    pub merge: Option<Linear>,
    /// For one that looks across the grid: from a summary to γ and β. With one input, that is the mean of
    /// the selected cells. With two, it is how those means and the counts differ, with and without the sign.
    pub summary: Option<Linear>,
    pub order: Option<Order>,
    pub first: Linear,
    pub second: Linear,
}

/// For an ordinal, which must know how many selected objects lie on each side of a cell.
#[derive(Module, Debug)]
pub struct Order {
    pub moves: Linear,
    pub counts: Linear,
}

/// What reaches a module besides its inputs.
pub struct Steering {
    pub kernel: Kernel,
    /// `[1, 2 × D]`: the argument's part of γ and β.
    pub film: Option<Tensor<2>>,
    /// `[N, D]`: scales h in ablation C1.
    pub gains: Option<Tensor<2>>,
}

impl Block {
    pub fn new(function: Function, width: usize, init: &mut Initializer) -> Self {
        let summary = match function {
            Function::Relate(_) | Function::Same(_) => Some(width),
            _ if function.answers() && function.arity() == 2 => Some(2 * (width + 1)),
            _ => None,
        };
        Self {
            merge: (function.arity() == 2).then(|| averaging(width, init)),
            summary: summary.map(|inputs| init.linear(inputs, 2 * width, 0.3)),
            order: matches!(function, Function::Ordinal(..)).then(|| Order {
                moves: init.linear(width, 2, 0.02),
                counts: init.linear(SIDES, width, 1.5),
            }),
            first: filter(width, width, 1.0, init),
            second: filter(width, width, 0.1, init),
        }
    }

    /// x, from one or two `[N, D]` maps.
    pub fn merged(&self, inputs: &[Tensor<2>]) -> Tensor<2> {
        match &self.merge {
            Some(merge) => relu(merge.apply(Tensor::cat(inputs.into(), 1))),
            None => inputs[0].clone(),
        }
    }

    /// One or two `[N, D]` maps -> `[N, D]`
    pub fn forward(
        &self,
        inputs: &[Tensor<2>],
        readout: &Readout,
        steering: Steering,
    ) -> Tensor<2> {
        let (Steering { kernel, film, gains }, x) = (steering, self.merged(inputs));
        let from_summary = self.summary.as_ref().map(|layer| layer.apply(summary(inputs, readout)));
        let film = film.into_iter().chain(from_summary).reduce(|a, b| a + b);
        let addend = self.order.as_ref().map(|Order { moves, counts }| {
            counts.apply(readout.read(x.clone()).counts_around(moves, kernel.extent))
        });
        let hidden = kernel.convolve(&self.first, x.clone(), Finish { addend, film });
        let hidden = gains.into_iter().fold(hidden, |hidden, gains| hidden * gains);
        kernel.convolve(&self.second, hidden, Finish { addend: Some(x), film: None })
    }
}

fn summary(inputs: &[Tensor<2>], readout: &Readout) -> Tensor<2> {
    let [first, second] = inputs else { return readout.read(inputs[0].clone()).pooled() };
    let [first, second] = [first, second].map(|map| {
        let selection = readout.read(map.clone());
        Tensor::cat(vec![selection.pooled(), selection.count()], 1)
    });
    let difference = first - second;
    Tensor::cat(vec![difference.clone(), difference.abs()], 1)
}

/// A layer that starts out as the mean of two maps, so that what they hold gets through.
fn averaging(width: usize, init: &mut Initializer) -> Linear {
    let halves = (0..2 * width * width).map(|at| 0.5 * f32::from(at / width % width == at % width));
    Linear {
        weight: init.param(halves.collect(), [2 * width, width]),
        bias: Some(init.param(vec![0.0; width], [width])),
    }
}
