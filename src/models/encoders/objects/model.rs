//! The object encoder's network. It stands where the papers have ResNet-101.
//!
//! A small convolutional trunk says, for each cell, how much of an object is there and what it is
//! like. Summed over the image, that answers "how many …?". It is trained on those counts, and on which
//! objects stand left of and behind which. Beside it, a colour head sees 2 × 2 pixels at a time. It has
//! no way to place an object anywhere but on its own pixels, and so learns to segment them.

use anyhow::Result;
use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::{sigmoid, softmax};
use burn::tensor::module::{avg_pool2d, max_pool2d};
use burn::tensor::ops::{AvgPoolOptions, MaxPoolOptions};
use reasonscope_core::extent::{Extent, Window};
use reasonscope_data::clevr::attributes::{Attribute, COLORS, VALUES};
use reasonscope_data::clevr::syllabus::Syllabus;
use reasonscope_simd::vector;

use super::grid;
use super::grid::{Encoding, GRID, MASK, PIXELS};
use crate::nn::convolution::Convolve;
use crate::nn::dense::Dense;
use crate::nn::fused::operation::is_inference;
use crate::nn::layers::{Initializer, in_one_pass, relu, tensor, values};
use crate::weights::Weights;

pub const NAME: &str = "encoder";

/// The trunk's cells: four to each cell of the reasoners' grid.
pub const FINE: Extent = PIXELS.shrunk(8);

pub const STEM_WINDOWS: [Window; 3] = [
    Window { input: PIXELS, size: 6, stride: 4 },
    Window { input: PIXELS.shrunk(4), size: 3, stride: 1 },
    Window { input: PIXELS.shrunk(4), size: 4, stride: 2 },
];
pub const BLOCK_WINDOW: Window = Window { input: FINE, size: 3, stride: 1 };
pub const COLOR_WINDOW: Window = Window { input: PIXELS, size: 2, stride: 2 };

const STEM_CHANNELS: [usize; 4] = [3, 32, 32, WIDTH];
const WIDTH: usize = 64;
const BLOCKS: usize = 3;
const COLOR_WIDTH: usize = 32;
/// The colour evidence at which a patch is as likely on an object as not.
pub const MASK_THRESHOLD: f32 = 1.25;
pub const MASK_SHARPNESS: f32 = 4.0;
pub const POSITION_CODE: usize = 4;
/// What the head says of a cell: presence, the attribute values, and a place on the floor.
pub const HEAD_OUTPUTS: usize = 1 + VALUES + 2;

#[derive(Module, Debug)]
pub struct ObjectNetwork {
    pub stem: Vec<Linear>,
    /// Tells each cell where it is: a small object nearby looks like a large one far away.
    pub position: Linear,
    pub blocks: Vec<Block>,
    pub hidden: Linear,
    pub head: Linear,
    /// A place on the floor is mostly a matter of position, so that bypasses the trunk too.
    pub head_position: Linear,
    pub color: Vec<Linear>,
    /// Beside the head. It flags what is none of the solids, such as a cone or lettering.
    pub foreign: Option<Linear>,
}

/// `x + mix(relu(spread(x)))`, with a 3 × 3 `spread` and a 1 × 1 `mix`.
#[derive(Module, Debug)]
pub struct Block {
    pub spread: Linear,
    pub mix: Linear,
}

/// What the trunk makes of each fine cell. Channels come first here: `[_, FINE.cells()]`.
#[derive(Clone)]
pub struct Readings {
    /// `[1, cells]`: the logit of `density`.
    presence: Tensor<2>,
    /// `[1, cells]`: how much of an object lies in the cell.
    pub density: Tensor<2>,
    /// `[VALUES, cells]`: a distribution over each attribute's values.
    pub values: Tensor<2>,
    /// `[2, cells]`: how far right and how far back that object stands.
    pub place: Tensor<2>,
}

impl ObjectNetwork {
    pub fn new(syllabus: Syllabus, init: &mut Initializer) -> Self {
        let relu_gain = 2_f32.sqrt();
        let stem = STEM_WINDOWS.iter().zip(STEM_CHANNELS.windows(2));
        let mut nothing_there = vec![0.0; HEAD_OUTPUTS];
        nothing_there[0] = -4.5;
        Self {
            stem: stem.map(|(w, c)| init.linear(w.size * w.size * c[0], c[1], relu_gain)).collect(),
            position: init.linear(POSITION_CODE, WIDTH, 0.1),
            blocks: (0..BLOCKS)
                .map(|_| Block {
                    spread: init.linear(9 * WIDTH, WIDTH, relu_gain),
                    mix: init.linear(WIDTH, WIDTH, 0.3),
                })
                .collect(),
            hidden: init.linear(WIDTH, 2 * WIDTH, relu_gain),
            head: init.biased_linear(2 * WIDTH, nothing_there, 0.1),
            head_position: init.linear(POSITION_CODE, HEAD_OUTPUTS, 0.0),
            color: vec![
                init.linear(COLOR_WINDOW.size * COLOR_WINDOW.size * 3, COLOR_WIDTH, relu_gain),
                init.linear(COLOR_WIDTH, COLOR_WIDTH, relu_gain),
                init.linear(COLOR_WIDTH, COLORS, 0.1),
            ],
            foreign: (!syllabus.is_clevr())
                .then(|| init.biased_linear(2 * WIDTH, vec![-4.5], 0.02)),
        }
    }

    pub fn load(weights: &Weights) -> Result<Self> {
        weights.expect_model(NAME)?;
        weights.load(|init| Self::new(weights.provenance.syllabus(), init))
    }

    /// From `[PIXELS.cells(), 3]`, on the CPU.
    pub fn encode(&self, pixels: &[f32]) -> Encoding {
        let pixels = tensor(pixels.into(), [PIXELS.cells(), 3], &Device::flex());
        let (mask, (head, foreign)) = (self.mask(pixels.clone()), self.trunk(pixels));
        Encoding {
            grid: values(gather_objects(Readings::new(head), mask.clone())),
            mask: values(mask),
            foreign: foreign.map_or(vec![0.0; FINE.cells()], |logits| values(sigmoid(logits))),
        }
    }

    /// `[PIXELS.cells(), 3]` -> `[MASK.cells(), COLORS]`
    pub fn mask(&self, pixels: Tensor<2>) -> Tensor<2> {
        color_mask(self.color_evidence(COLOR_WINDOW.gather(pixels)))
    }

    /// `[PIXELS.cells(), 3]` -> the head's `[FINE.cells(), HEAD_OUTPUTS]`, and `[FINE.cells(), 1]`
    /// logits of something foreign.
    pub fn trunk(&self, pixels: Tensor<2>) -> (Tensor<2>, Option<Tensor<2>>) {
        let code = tensor(position_code(), [FINE.cells(), POSITION_CODE], &pixels.device());
        let stem = self.stem.iter().zip(STEM_WINDOWS);
        let mut map = stem.fold(pixels, |map, (layer, window)| relu(window.convolve(layer, map)));
        map = map + self.position.apply(code.clone());
        for block in &self.blocks {
            let spread = relu(BLOCK_WINDOW.convolve(&block.spread, map.clone()));
            map = map + block.mix.apply(spread);
        }
        let hidden = relu(self.hidden.apply(map));
        let foreign = self.foreign.as_ref().map(|layer| layer.apply(hidden.clone()));
        (self.head.apply(hidden) + self.head_position.apply(code), foreign)
    }

    /// `[patches, 2 × 2 × 3]` -> `[patches, COLORS]`: how much a patch raises the log odds that
    /// the image holds an object of each colour. Only a patch on such an object raises them much.
    pub fn color_evidence(&self, patches: Tensor<2>) -> Tensor<2> {
        let hidden = relu(self.color[1].apply(relu(self.color[0].apply(patches))));
        self.color[2].apply(hidden)
    }
}

/// Colour evidence -> how surely the patch lies on an object of that colour.
pub fn color_mask(evidence: Tensor<2>) -> Tensor<2> {
    let logits = (evidence - MASK_THRESHOLD) * MASK_SHARPNESS;
    if is_inference(&logits.device()) {
        in_one_pass(logits, vector::sigmoid)
    } else {
        sigmoid(logits)
    }
}

/// `[FINE.cells(), POSITION_CODE]`. The products are what perspective needs.
pub fn position_code() -> Vec<f32> {
    let centers = (0..FINE.cells()).map(|cell| FINE.center(cell));
    centers.flat_map(|[x, y]| [x, y, x * y, y * y]).collect()
}

impl Readings {
    /// From `[FINE.cells(), HEAD_OUTPUTS]`.
    pub fn new(head: Tensor<2>) -> Self {
        let head = head.transpose();
        let distributions = Attribute::ALL.map(|attribute| {
            let range = attribute.range();
            softmax(head.clone().narrow(0, 1 + range.start, range.len()), 0)
        });
        Self {
            presence: head.clone().narrow(0, 0, 1),
            density: sigmoid(head.clone().narrow(0, 0, 1)),
            values: Tensor::cat(distributions.into(), 0),
            place: head.narrow(0, 1 + VALUES, 2),
        }
    }

    /// `[values of this attribute, cells]`
    #[cfg(feature = "train")]
    pub fn of(&self, attribute: Attribute) -> Tensor<2> {
        self.values.clone().narrow(0, attribute.range().start, attribute.range().len())
    }
}

/// `[channels, FINE.cells()]`: each cell's sum over its 3 × 3 neighbourhood.
pub fn neighborhood_sum(map: Tensor<2>) -> Tensor<2> {
    let [channels, cells] = map.dims();
    let options = AvgPoolOptions::new([3, 3]).with_stride([1, 1]).with_padding([1, 1]);
    let map = map.reshape([1, channels, FINE.rows, FINE.columns]);
    avg_pool2d(map, options.with_count_include_pad(true)).reshape([channels, cells]) * 9.0
}

/// Builds the reasoners' grid, as `grid` lays it out.
///
/// An object's density may straddle cells, so each peak takes over its neighbourhood. Peaks cannot
/// touch, so no two fall in one 2 × 2 block, and halving the resolution loses none.
pub fn gather_objects(readings: Readings, mask: Tensor<2>) -> Tensor<2> {
    let device = mask.device();
    let centers = |extent: Extent| {
        let centers = (0..extent.cells()).flat_map(|cell| extent.center(cell)).collect();
        tensor(centers, [extent.cells(), 2], &device)
    };
    let block_sum = |map: Tensor<2>, input: Extent| {
        let (size, channels) = (input.rows / GRID.rows, map.dims()[1]);
        let blocks = Window { input, size, stride: size }.gather(map);
        blocks.reshape([GRID.cells(), size * size, channels]).sum_dim(1).squeeze_dim::<2>(1)
    };

    // Peaks are found among the logits, which stay apart where densities have both rounded to one.
    let (density, logits) = (readings.density, readings.presence);
    let options = MaxPoolOptions::new([3, 3]).with_stride([1, 1]).with_padding([1, 1]);
    let highest = max_pool2d(logits.clone().reshape([1, 1, FINE.rows, FINE.columns]), options);
    let is_peak = logits.greater_equal(highest.reshape([1, FINE.cells()])).float();
    let facts =
        vec![density.ones_like(), readings.values, readings.place, centers(FINE).transpose()];
    let at_peaks = neighborhood_sum(Tensor::cat(facts, 0) * density) * is_peak;
    let totals = block_sum(at_peaks.transpose(), FINE); // [GRID.cells(), 1 + VALUES + 2 + 2]

    let mass = totals.clone().narrow(1, 0, 1);
    let presence = ((mass.clone() - 0.5) * grid::PRESENCE_SHARPNESS + 0.5).clamp(0.0, 1.0);
    let means = totals / mass.clamp_min(1e-6) * presence.clone();
    let center = means.clone().narrow(1, grid::CENTER, 2) + centers(GRID) * (1.0 - presence);
    let colors = block_sum(mask, MASK) * (GRID.cells() as f32 / MASK.cells() as f32);
    Tensor::cat(vec![means.narrow(1, 0, grid::CENTER), center, colors], 1)
}
