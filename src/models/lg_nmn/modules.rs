//! The neural modules. Each is one residual block, shared among all of its arguments.

use std::sync::LazyLock;

use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::relu;
use reasonscope_data::clevr::program::Function;

use super::convolution::{TAPS, convolve};
use crate::nn::layers::{Initializer, unit_rms};

/// One function of each module. Weights depend on this order.
pub static MODULES: LazyLock<Vec<Function>> = LazyLock::new(|| {
    let mut modules: Vec<Function> = Vec::new();
    for function in Function::all() {
        if !modules.iter().any(|&module| share_a_module(module, function)) {
            modules.push(function);
        }
    }
    modules
});

/// Matching is slow to learn, and slower still in a module that must also learn what to match by.
fn share_a_module(first: Function, second: Function) -> bool {
    match first {
        Function::Same(_) => first == second,
        _ => first.has_operation_of(second),
    }
}

pub fn module_of(function: Function) -> usize {
    MODULES.iter().position(|&module| share_a_module(module, function)).expect("each has a module")
}

/// Ordinals and visibility go by the camera's view (1). The rest go by the floor (0).
pub fn frame_of(function: Function) -> usize {
    usize::from(matches!(function, Function::Ordinal(..) | Function::Visible(_)))
}

#[derive(Module, Debug)]
pub struct Block {
    /// Joins the stem's map with the module's inputs, site by site.
    pub merge: Linear,
    /// From the argument: a scale and a shift for the merged map, and another pair for the hidden one.
    pub modulation: Linear,
    pub first: Linear,
    pub second: Linear,
}

impl Block {
    pub fn new(arity: usize, width: usize, init: &mut Initializer) -> Self {
        let neutral = (0..4 * width).map(|unit| f32::from((unit / width).is_multiple_of(2)));
        Self {
            merge: init.linear((1 + arity) * width, width, 1.4),
            modulation: init.biased_linear(width, neutral.collect(), 0.3),
            first: init.linear(TAPS * width, width, 1.0),
            second: init.linear(TAPS * width, width, 0.4),
        }
    }

    /// `maps` are the stem's and then the inputs', each `[M, N, D]`. `arguments` is `[M, 1, D]`.
    /// `gains` scales the hidden map in ablation C1.
    pub fn forward(
        &self,
        maps: Vec<Tensor<3>>,
        arguments: Tensor<3>,
        window: Tensor<4>,
        gains: Option<Tensor<3>>,
    ) -> Tensor<3> {
        let [merged, scale, shift] = self.merged(maps, arguments);
        let hidden = relu(convolve(&self.first, window.clone(), merged.clone()) * scale + shift);
        let hidden = gains.into_iter().fold(hidden, |hidden, gains| hidden * gains);
        unit_rms(merged + convolve(&self.second, window, hidden))
    }

    /// What the first convolution reads, and the scale and the shift for what it gives.
    pub fn merged(&self, maps: Vec<Tensor<3>>, arguments: Tensor<3>) -> [Tensor<3>; 3] {
        let modulation = self.modulation.forward(arguments).chunk(4, 2);
        let [scale, shift, next_scale, next_shift] =
            std::array::from_fn(|at| modulation[at].clone());
        [relu(self.merge.forward(Tensor::cat(maps, 2)) * scale + shift), next_scale, next_shift]
    }
}
