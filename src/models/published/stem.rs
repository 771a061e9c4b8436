//! What is done once an image: a few convolutions over the encoder's features, and then the capsules.

use std::f32::consts::PI;

use burn::module::Param;
use burn::nn::Linear;
use burn::prelude::*;
use reasonscope_core::extent::Extent;
use reasonscope_simd::capsules::CAPSULE;
use reasonscope_simd::windows::Windows;

use super::config::{Config, StemLayer};
use crate::nn::capsules::model::Capsules;
use crate::nn::convolution::CpuConvolution;
use crate::nn::dense::Dense;
use crate::nn::fused::activation::elu;
use crate::nn::fused::operation::is_inference;
use crate::nn::layers::{Initializer, indices, tensor, values};
use crate::stepwise::vision::StemOutput;

/// x and y, with a sine and a cosine of each at three frequencies.
pub const POSITION: usize = 14;

#[derive(Module, Debug)]
pub struct Stem {
    /// `[1, features]` each. They standardise the features, and are measured, not learned.
    pub mean: Param<Tensor<2>>,
    pub scale: Param<Tensor<2>>,
    pub layers: Vec<Layer>,
    pub capsules: Option<Capsules>,
    #[module(skip)]
    pub extent: Extent,
}

#[derive(Module, Debug)]
pub struct Layer {
    /// `[window² × inputs, width]`
    pub convolution: Linear,
    /// `[POSITION, width]`: the weights for the position code, which is appended to the input.
    pub position: Option<Param<Tensor<2>>>,
    #[module(skip)]
    pub shape: StemLayer,
    #[module(skip)]
    on_cpu: CpuConvolution,
}

impl Stem {
    pub fn new(config: &Config, vote_deviation: f32, init: &mut Initializer) -> Self {
        let routed = config.capsules.filter(|capsules| !capsules.masked_convolution);
        let stand_in = config.capsules.filter(|_| routed.is_none());
        let stand_in = stand_in.map(|capsules| StemLayer::linear(capsules.types * CAPSULE));
        let mut inputs = config.features;
        let layers = config
            .stem
            .iter()
            .copied()
            .chain(stand_in)
            .map(|shape| Layer::new(std::mem::replace(&mut inputs, shape.width), shape, init));
        Self {
            layers: layers.collect(),
            capsules: routed
                .map(|capsules| Capsules::new(inputs, capsules.types, vote_deviation, init)),
            mean: init.param(vec![0.0; config.features], [1, config.features]),
            scale: init.param(vec![1.0; config.features], [1, config.features]),
            extent: config.extent(),
        }
    }

    /// One layer, and no capsules.
    pub fn of_one_layer(
        (extent, features): (Extent, usize),
        shape: StemLayer,
        init: &mut Initializer,
    ) -> Self {
        Self {
            layers: vec![Layer::new(features, shape, init)],
            capsules: None,
            mean: init.param(vec![0.0; features], [1, features]),
            scale: init.param(vec![1.0; features], [1, features]),
            extent,
        }
    }

    /// `[images × N, features]` -> `[images × N, D]`
    #[cfg(feature = "train")]
    pub fn forward(&self, features: Tensor<2>) -> Tensor<2> {
        let map = self.convolve(features);
        match &self.capsules {
            Some(capsules) => capsules.route_fused(capsules.primary.forward(map)),
            None => map,
        }
    }

    /// The same for one image, with a record of its routing.
    pub fn run(&self, features: &[f32]) -> StemOutput {
        StemOutput::new(self.convolve_image(features), self.capsules.as_ref())
    }

    /// The capsule layer, and the `[N, C × CAPSULE]` that it routes for one image.
    pub fn primary_capsules(&self, features: &[f32]) -> Option<(&Capsules, Vec<f32>)> {
        let capsules = self.capsules.as_ref()?;
        Some((capsules, values(capsules.primary.apply(self.convolve_image(features)))))
    }

    fn convolve_image(&self, features: &[f32]) -> Tensor<2> {
        let shape = [self.extent.cells(), features.len() / self.extent.cells()];
        self.convolve(tensor(features.into(), shape, &Device::flex()))
    }

    /// Its layers alone.
    pub fn convolve(&self, features: Tensor<2>) -> Tensor<2> {
        self.layers
            .iter()
            .fold(self.standardized(features), |map, layer| layer.forward(map, self.extent))
    }

    pub fn standardized(&self, features: Tensor<2>) -> Tensor<2> {
        let [mean, scale] = [&self.mean, &self.scale].map(|row| row.val().set_require_grad(false));
        (features - mean) * scale
    }
}

impl Layer {
    fn new(inputs: usize, shape: StemLayer, init: &mut Initializer) -> Self {
        Self {
            convolution: init.linear(shape.window.pow(2) * inputs, shape.width, 1.3),
            position: shape.reads_position.then(|| init.noise([POSITION, shape.width], 0.15)),
            shape,
            on_cpu: CpuConvolution::default(),
        }
    }

    /// `[images × N, inputs]` -> `[images × N, width]`
    pub fn forward(&self, map: Tensor<2>, extent: Extent) -> Tensor<2> {
        let images = map.dims()[0] / extent.cells();
        let mut map = match self.shape.window {
            size if images == 1 && is_inference(&map.device()) => {
                let windows = Windows::zero_padded(extent, map.dims()[1], [size, 1]);
                self.on_cpu.of_layer(&self.convolution, windows, map)
            }
            1 => self.convolution.forward(map),
            _ => self.convolution.forward(windows(map, extent)),
        };
        if let Some(from_position) = self.of_position(extent) {
            map = map + from_position.repeat_dim(0, images);
        }
        if self.shape.has_elu { elu(map) } else { map }
    }

    /// `[N, width]`: the position code's part of the output.
    pub fn of_position(&self, extent: Extent) -> Option<Tensor<2>> {
        let weights = self.position.as_ref()?.val();
        Some(position_code(extent, &weights.device()).matmul(weights))
    }
}

/// `[N, POSITION]`
pub fn position_code(extent: Extent, device: &Device) -> Tensor<2> {
    let code = (0..extent.cells()).flat_map(|cell| extent.center(cell)).flat_map(|x| {
        let waves = [1.0, 2.0, 4.0]
            .into_iter()
            .flat_map(move |turns| <[f32; 2]>::from((PI * turns * x).sin_cos()));
        [2.0 * x].into_iter().chain(waves)
    });
    tensor(code.collect(), [extent.cells(), POSITION], device)
}

/// `[images × N, channels]` -> `[images × N, 9 × channels]`, with zeros beyond the border.
pub fn windows(map: Tensor<2>, extent @ Extent { rows, columns }: Extent) -> Tensor<2> {
    let ([cells, channels], device) = (map.dims(), map.device());
    let sources = (0..cells * 9).map(|index| {
        let (cell, tap) = (index / 9, index % 9);
        let row = (cell % extent.cells() / columns + tap / 3).wrapping_sub(1);
        let column = (cell % columns + tap % 3).wrapping_sub(1);
        let first = cell - cell % extent.cells();
        if row < rows && column < columns { first + row * columns + column } else { cells }
    });
    let padded = Tensor::cat(vec![map, Tensor::zeros([1, channels], &device)], 0);
    padded.select(0, indices(sources, &device)).reshape([cells, 9 * channels])
}
