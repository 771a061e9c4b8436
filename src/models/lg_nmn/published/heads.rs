//! What reads a program's last map: the segmentation head for an expression, the classifier for a question.
//!
//! Shapes: N cells, D channels, Q questions.

use burn::nn::Linear;
use burn::prelude::*;
use reasonscope_core::extent::Extent;
use reasonscope_data::clevr::program::{ANSWERS, NUMBERS};

use super::convolution::{Finish, Kernel, filter};
use super::summary::Selection;
use crate::nn::dense::Dense;
use crate::nn::layers::{Initializer, relu, tensor};
use crate::nn::selection::{COUNT_CODE, count_code};

/// Each cell predicts a patch of the mask, so many pixels a side. A small object is about one cell.
pub const PATCH: usize = 4;
/// A number's logit falls by this for each object that the count is away from it.
pub const COUNT_SLOPE: f32 = 4.0;
/// Rounds off that slope's peak.
pub const COUNT_ROUNDING: f32 = 0.25;

#[derive(Module, Debug)]
pub struct Segmenter {
    /// From the stem's first layer, which knows the objects' outlines.
    pub outlines: Linear,
    pub hidden: Linear,
    pub pixel_scores: Linear,
}

impl Segmenter {
    pub fn new(stem: usize, width: usize, init: &mut Initializer) -> Self {
        Self {
            outlines: init.linear(stem, width, 0.7),
            hidden: filter(width, width, 0.5, init),
            pixel_scores: init.linear(width, PATCH * PATCH, 0.5),
        }
    }

    /// `[N, PATCH²]` logits: the cell's own, refined for each of its pixels.
    pub fn forward(&self, selection: &Selection, outlines: Tensor<2>, plain: &Kernel) -> Tensor<2> {
        let finish = Finish { addend: Some(outlines), film: None };
        let hidden = plain.convolve(&self.hidden, selection.map.clone(), finish);
        self.pixel_scores.apply(hidden) + selection.logits().transpose()
    }
}

pub fn mask_extent(grid: Extent) -> Extent {
    Extent { rows: grid.rows * PATCH, columns: grid.columns * PATCH }
}

/// For each of the `[N, PATCH²]` logits, its pixel of the mask, row by row.
pub fn pixels_of_patches(grid: Extent) -> impl Iterator<Item = usize> {
    (0..mask_extent(grid).cells()).map(move |at| {
        let (cell, within) = (at / (PATCH * PATCH), at % (PATCH * PATCH));
        let row = cell / grid.columns * PATCH + within / PATCH;
        (row * grid.columns + cell % grid.columns) * PATCH + within % PATCH
    })
}

#[derive(Module, Debug)]
pub struct Classifier {
    pub hidden: Linear,
    pub scores: Linear,
}

impl Classifier {
    pub fn new(width: usize, init: &mut Initializer) -> Self {
        Self {
            hidden: init.linear(2 * width + COUNT_CODE, 2 * width, 1.4),
            scores: init.linear(2 * width, ANSWERS, 0.3),
        }
    }

    /// `[Q, ANSWERS]` logits, from each map's selected cells, all of its cells, and its count.
    pub fn forward(&self, roots: &[Selection]) -> Tensor<2> {
        let rows = |of: fn(&Selection) -> Tensor<2>| Tensor::cat(roots.iter().map(of).collect(), 0);
        let counts = rows(Selection::count);
        let code = count_code(counts.clone().unsqueeze()).squeeze_dim(0);
        let means = [Selection::pooled, |root: &Selection| root.map.clone().mean_dim(0)].map(rows);
        let hidden = relu(self.hidden.apply(Tensor::cat([&means[..], &[code]].concat(), 1)));
        self.scores.apply(hidden) - distances(counts) * COUNT_SLOPE
    }
}

/// `[Q, 1]` -> `[Q, ANSWERS]`: how far each answer is from the count, if it is a number. This is what
/// teaches the density to add up to one on each object.
fn distances(counts: Tensor<2>) -> Tensor<2> {
    let row = |of: &dyn Fn(usize) -> f32| {
        tensor((0..ANSWERS).map(of).collect(), [1, ANSWERS], &counts.device())
    };
    let gaps = counts.clone() - row(&|answer| answer as f32);
    (gaps.square() + COUNT_ROUNDING).sqrt() * row(&|answer| (answer < NUMBERS).into())
}
