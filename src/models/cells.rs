//! The cells that a reasoner looks at, and what it means to select some.
//! Maps hold logits: a cell is selected where its logit is positive.
//!
//! Shapes: I images, Q questions on each, N cells, D channels.

use burn::prelude::*;
use burn::tensor::activation::sigmoid;

use super::forcing::Forced;
use super::layers::tensor;
use super::photo::cues::Cues;

/// A count is coded as "more than ½?", "more than 1½?" and so on, and its logarithm.
pub const COUNT_CODE: usize = 11;
/// A superlative gives the best cell this logit, and multiplies the others' distance from it.
pub const SUPERLATIVE_LOGIT: f32 = 3.0;
pub const SUPERLATIVE_STEEPNESS: f32 = 4.0;
/// Keeps attention defined when nothing at all is selected.
pub const SELECTION_FLOOR: f32 = 1e-7;

pub struct Cells {
    /// `[I, N, D]`
    pub features: Tensor<3>,
    /// `[I, D, N]`
    pub squares: Tensor<3>,
    /// `[I, 1, N]`: how much each cell counts for. The cells of one object share a count of one, and
    /// in training a few sampled empty cells stand for them all.
    pub shares: Tensor<3>,
    /// Only ever set for one question on one image.
    pub forced: Option<Forced>,
    /// For the photo model.
    pub cues: Option<Cues>,
}

/// What a map selects.
pub struct Selection {
    /// `[I, Q, N]`, summing to one.
    pub attention: Tensor<3>,
    /// `[I, Q, 1]`: how many objects are selected.
    pub count: Tensor<3>,
}

impl Cells {
    pub fn new(features: Tensor<3>, shares: Tensor<3>) -> Self {
        Self {
            squares: features.clone().square().swap_dims(1, 2),
            features,
            shares,
            forced: None,
            cues: None,
        }
    }

    /// From one image's `[N, D]` and `[N]`, on the CPU.
    pub fn of_image(features: &[f32], shares: &[f32]) -> Self {
        let (count, device) = (shares.len(), Device::flex());
        Self::new(
            tensor(features.into(), [1, count, features.len() / count], &device),
            tensor(shares.into(), [1, 1, count], &device),
        )
    }

    pub fn dims(&self) -> [usize; 3] {
        self.features.dims()
    }

    /// The map that an experiment puts in place of this step's own.
    pub fn forced_map(&self, step: usize) -> Option<Tensor<3>> {
        let forced = self.forced.as_ref().filter(|forced| forced.step == step)?;
        Some(forced.logits([1, 1, self.dims()[1]]))
    }

    pub fn select(&self, map: Tensor<3>) -> Selection {
        let selected = (sigmoid(map) + SELECTION_FLOOR) * self.shares.clone();
        let count = selected.clone().sum_dim(2);
        Selection { attention: selected / count.clone(), count }
    }

    /// `[I, Q, D]`: the mean of the selected cells.
    pub fn pool(&self, selection: &Selection) -> Tensor<3> {
        selection.attention.clone().matmul(self.features.clone())
    }
}

/// How surely each cell of a map is selected.
pub fn selection(map: &[f32]) -> Vec<f32> {
    map.iter().map(|logit| 1.0 / (1.0 + (-logit).exp()) + SELECTION_FLOOR).collect()
}

/// `[I, Q, N]`: a map that selects only the highest cell of `map`.
pub fn superlative(map: Tensor<3>) -> Tensor<3> {
    (map.clone() - map.max_dim(2)) * SUPERLATIVE_STEEPNESS + SUPERLATIVE_LOGIT
}

/// `[I, Q, 1]` -> `[I, Q, COUNT_CODE]`
pub fn count_code(count: Tensor<3>) -> Tensor<3> {
    let halves = (0..COUNT_CODE - 1).map(|whole| whole as f32 + 0.5).collect();
    Tensor::cat(vec![exceeds(count.clone(), halves), (count + 0.1).log()], 2)
}

/// `[I, Q, 1]` -> `[I, Q, thresholds]`: near 2 above each threshold and near -2 below it.
pub fn exceeds(number: Tensor<3>, thresholds: Vec<f32>) -> Tensor<3> {
    let count = thresholds.len();
    let thresholds = tensor(thresholds, [1, 1, count], &number.device());
    sigmoid((number - thresholds) * 4.0) * 4.0 - 2.0
}
