//! The cells that a reasoner looks at, and what a map selects of them.
//!
//! Shapes: I images, Q questions on each, N cells, D channels.

use burn::prelude::*;
use burn::tensor::activation::sigmoid;

use super::cues::Cues;
use crate::nn::dense::product;
use crate::nn::forcing::Forced;
use crate::nn::layers::tensor;
use crate::nn::selection::SELECTION_FLOOR;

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
        product(selection.attention.clone(), self.features.clone())
    }
}
