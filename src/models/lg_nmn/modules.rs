//! The neural modules. Each is one residual block, shared among all of its arguments.

use std::sync::LazyLock;

use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::relu;
use reasonscope_core::input::vocabulary::{CLEVR_TOKENS, token};
use reasonscope_data::clevr::attributes::Attribute;
use reasonscope_data::clevr::program::Function;
use reasonscope_data::clevr::syllabus::Syllabus;

use super::convolution::{TAPS, convolve};
use crate::nn::layers::{Initializer, unit_rms};

/// One function of each operation, such as `filter`. Weights depend on this order.
pub static OPERATIONS: LazyLock<Vec<Function>> = LazyLock::new(|| {
    let mut operations: Vec<Function> = Vec::new();
    for function in Function::all() {
        if !operations.iter().any(|&operation| are_one_operation(operation, function)) {
            operations.push(function);
        }
    }
    operations
});

/// Matching is slow to learn, and slower still in a module that must also learn what to match by.
fn are_one_operation(first: Function, second: Function) -> bool {
    match first {
        Function::Same(_) => first == second,
        _ => first.has_operation_of(second),
    }
}

fn operations(syllabus: Syllabus) -> impl Iterator<Item = Function> {
    OPERATIONS.iter().copied().take_while(move |operation| operation.syllabus() <= syllabus)
}

/// Each module slows training down, so most everyday operations borrow that of a similar one.
fn host_of(function: Function) -> Function {
    use Function::*;
    match function {
        Relation(_) | Between | Midway | Superlative(_) => function,
        Part(_) => Absent.within(Syllabus::Clevr),
        Kinds(of) | Distinct(of) | Repeats(of) => Commonest(of),
        Report(_) => Commonest(Attribute::Shape),
        _ => function.within(Syllabus::Clevr),
    }
}

/// One function of each module.
pub fn modules(syllabus: Syllabus) -> impl Iterator<Item = Function> {
    operations(syllabus).filter(|&operation| host_of(operation) == operation)
}

pub fn module_of(function: Function, syllabus: Syllabus) -> usize {
    let host = host_of(function.within(syllabus));
    modules(syllabus).position(|module| are_one_operation(module, host)).expect("each has a module")
}

/// The argument embedding has a row for each token and each operation: CLEVR's, and then the rest.
pub fn embedding_rows(syllabus: Syllabus) -> usize {
    syllabus.tokens() + operations(syllabus).count()
}

/// The rows of that embedding that add up to a function: its words', and its operation's.
pub fn argument_rows(function: Function, syllabus: Syllabus) -> impl Iterator<Item = usize> {
    static CLEVR_OPERATIONS: LazyLock<usize> =
        LazyLock::new(|| operations(Syllabus::Clevr).count());
    let function = function.within(syllabus);
    let operation = OPERATIONS.iter().position(|&it| are_one_operation(it, function));
    let own = function.syllabus().tokens() + operation.expect("each is some operation");
    let row = |token| if token < CLEVR_TOKENS { token } else { token + *CLEVR_OPERATIONS };
    function.argument().into_iter().map(token).map(row).chain([own])
}

/// What is seen, and not what stands on the floor, goes by the camera's view (1). The rest go by the floor (0).
pub fn frame_of(function: Function) -> usize {
    usize::from(matches!(function, Function::Ordinal(..) | Function::Visible(_) | Function::Hidden))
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
