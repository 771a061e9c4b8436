//! Pools a map by what it selects. A 3 × 3 window cannot carry "left of" or "the same colour" across the grid.
//!
//! Shapes: N cells, D channels.

use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::sigmoid;
use reasonscope_core::extent::Extent;
use reasonscope_simd::running_count::RunningCount;

use crate::nn::dense::Dense;
use crate::nn::fused::activation::{bounded, softmax};
use crate::nn::fused::operation::{Fused, is_cpu};
use crate::nn::layers::{Initializer, tensor};

/// The grid is 2 across. A cell may move its place by this much, to where its object's middle is.
pub const FARTHEST_MOVE: f32 = 0.5;
/// How sharply "before" gives way to "after".
pub const ORDER_SHARPNESS: f32 = 24.0;
pub const SIDES: usize = 4;

/// The first layer of the segmentation head. It reads every module's output alike.
#[derive(Module, Debug)]
pub struct Readout {
    /// Whether a cell is selected, and how much of one object it stands for: two logits.
    pub layer: Linear,
}

/// A map, with what the readout makes of it.
pub struct Selection {
    /// `[N, D]`
    pub map: Tensor<2>,
    /// `[2, N]`
    logits: Tensor<2>,
}

impl Readout {
    pub fn new(width: usize, init: &mut Initializer) -> Self {
        Self { layer: init.biased_linear(width, vec![-3.0, -0.5], 0.3) }
    }

    pub fn read(&self, map: Tensor<2>) -> Selection {
        Selection { logits: self.layer.apply(map.clone()).transpose(), map }
    }
}

impl Selection {
    /// `[2, N]`
    pub fn both_logits(&self) -> Tensor<2> {
        self.logits.clone()
    }

    /// `[1, N]`: whether each cell is selected.
    pub fn logits(&self) -> Tensor<2> {
        self.logits.clone().narrow(0, 0, 1)
    }

    /// `[1, D]`: the mean of the selected cells.
    pub fn pooled(&self) -> Tensor<2> {
        softmax(self.logits()).matmul(self.map.clone())
    }

    /// `[1, N]`: how much of a selected object each cell holds.
    fn density(&self) -> Tensor<2> {
        let shares = sigmoid(self.logits.clone());
        shares.clone().narrow(0, 0, 1) * shares.narrow(0, 1, 1)
    }

    /// `[1, 1]`
    pub fn count(&self) -> Tensor<2> {
        self.density().sum_dim(1)
    }

    /// `[N, SIDES]`: the part of that count that lies left of each cell, above it, right of it and below it.
    pub fn counts_around(&self, moves: &Linear, extent: Extent) -> Tensor<2> {
        let (cells, density) = (extent.cells(), self.density());
        let centers = (0..cells).flat_map(|cell| extent.center(cell)).collect();
        let places = tensor(centers, [cells, 2], &self.map.device())
            + bounded(moves.apply(self.map.clone()), FARTHEST_MOVE);
        let places = places * ORDER_SHARPNESS;
        let along = |axis: usize| running_count(places.clone().narrow(1, axis, 1), density.clone());
        let before = Tensor::cat(vec![along(0), along(1)], 1);
        Tensor::cat(vec![before.clone(), density.sum_dim(1) - before], 1)
    }
}

/// `[N, 1]` places u and `[1, N]` densities d -> `[N, 1]`: Σ_j d_j σ(u_i − u_j)
fn running_count(places: Tensor<2>, density: Tensor<2>) -> Tensor<2> {
    match is_cpu(&places.device()) {
        true => RunningCount.run([places.clone(), density], places.dims()),
        false => plain_running_count(places, density),
    }
}

fn plain_running_count(places: Tensor<2>, density: Tensor<2>) -> Tensor<2> {
    sigmoid(places.clone() - places.transpose()).matmul(density.transpose())
}

#[cfg(all(test, feature = "train"))]
mod tests {
    use super::*;
    use crate::nn::fused::testing::{assert_twins, initializer};

    #[test]
    fn the_fused_running_count_has_the_same_values_and_gradients() {
        let mut init = initializer();
        let (places, density) = (init.noise([21, 1], 20.0).val(), init.noise([1, 21], 1.0).val());
        assert_twins(
            running_count(places.clone(), density.clone()),
            plain_running_count(places.clone(), density.clone()),
            |all| [&places, &density].map(|it| it.grad(all).unwrap().flatten(0, 1)).into(),
        );
    }
}
