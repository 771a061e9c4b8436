//! Counts a selection's objects by attribute value, for a classifier that must say how many colours
//! there are, or which shape is the rarest. A mean of features shows neither.
//!
//! Shapes: I images, Q questions on each, D channels.

use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::sigmoid;
use reasonscope_data::clevr::attributes::{VALUES, Value};
use reasonscope_gpu::header::Header;

use super::layers::{Initializer, tensor};
use super::selection::{COUNT_CODE, count_code, exceeds};

/// Five numbers for each value, three counts, and two flags.
pub const TALLY_CODE: usize = 5 * VALUES + 3 * COUNT_CODE + 2;
/// A value that is absent must add next to nothing to the number of kinds.
const PRESENCE_SHARPNESS: f32 = 8.0;

#[derive(Module, Debug)]
pub struct Tally {
    pub values: Linear,
}

impl Tally {
    pub fn new(channels: usize, init: &mut Initializer) -> Self {
        Self { values: init.linear(channels, VALUES, 0.1) }
    }

    /// From the `[I, Q, D]` mean of `[I, Q, 1]` objects, how many have each value: `[I, Q, VALUES]`.
    pub fn forward(&self, mean: Tensor<3>, count: Tensor<3>) -> Tensor<3> {
        self.values.forward(mean) * count
    }

    /// What shaders/nn/tally.wgsl needs.
    pub fn describe(tally: Option<&Self>, header: &mut Header) {
        header.size("VALUES", VALUES);
        header.size("TALLY_CODE", tally.map_or(0, |_| TALLY_CODE));
        header.number("PRESENCE_SHARPNESS", PRESENCE_SHARPNESS);
        header.optional_layer("TALLY", tally.map(|tally| &tally.values));
        let ranges = Value::ALL.map(|value| value.attribute().range());
        header.table(
            "ATTRIBUTE_RANGES",
            ranges.iter().flat_map(|it| [it.start as f32, it.end as f32]).collect(),
        );
    }
}

/// `[I, Q, TALLY_CODE]`, from a tally, its `count`, and the counts of a question's two `sides`.
pub fn tally_code(
    tally: Tensor<3>,
    count: Tensor<3>,
    [first, second]: [Tensor<3>; 2],
) -> Tensor<3> {
    let ([images, questions, _], device) = (tally.dims(), tally.device());
    // In the place of an attribute's k-th value: are more than k of its values present?
    let are_rivals =
        Value::ALL.map(|a| Value::ALL.map(|b| f32::from(a.attribute() == b.attribute())));
    let present = sigmoid((tally.clone() - 0.5) * PRESENCE_SHARPNESS).flatten::<2>(0, 1);
    let kinds = present.matmul(tensor(are_rivals.concat(), [VALUES, VALUES], &device));
    let kinds = kinds.reshape([images, questions, VALUES]);

    let mut code = vec![tally.clone() * 0.5];
    code.extend([0.5, 1.5, 2.5].map(|threshold| exceeds(tally.clone(), vec![threshold])));
    code.push(exceeds(kinds, Value::ALL.map(|value| value.rank() as f32 + 0.5).into()));
    code.extend(
        [count, (first.clone() - second.clone()).abs(), first.clone() + second.clone()]
            .map(count_code),
    );
    code.extend([first, second].map(|side| exceeds(side, vec![0.5])));
    Tensor::cat(code, 2)
}

/// A tally should add up what the encoder says of the selected objects, whichever those are.
/// `by_value` is that sum, `[I, Q, VALUES]`.
#[cfg(feature = "train")]
pub fn tally_loss(tally: Tensor<3>, by_value: Tensor<3>) -> Tensor<1> {
    let by_value = by_value.detach();
    let size = by_value.clone().sum_dim(2) / 4.0 + 1.0;
    ((tally - by_value).square() / size).sum_dim(2).mean()
}
