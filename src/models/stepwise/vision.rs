//! What a reasoner does once per image: a stem, and capsules if it has them.

use burn::nn::Linear;
use burn::prelude::*;
use reasonscope_core::extent::Window;

use super::config::Config;
use crate::nn::capsules::model::{Capsules, VOTE_DEVIATION};
use crate::nn::convolution::Convolve;
use crate::nn::dense::Dense;
use crate::nn::layers::{Initializer, elu, tensor, values};
use crate::recording::record;

#[derive(Module, Debug)]
pub struct Vision {
    pub stem: Vec<Linear>,
    pub capsules: Option<Capsules>,
    #[module(skip)]
    pub window: Window,
}

/// What either backend hands back for one image.
pub struct StemOutput {
    /// `[N, D]`
    pub cells: Vec<f32>,
    /// `[N, ITERATIONS, C + 1, C]`. Empty without capsules.
    pub routing: Vec<f32>,
}

impl Vision {
    pub fn new(config: &Config, init: &mut Initializer) -> Self {
        let window = Window { input: config.cells(), size: config.stem_window, stride: 1 };
        let mut widths = [&[config.features], &config.stem[..]].concat();
        let routed = config.capsules.filter(|capsules| !capsules.masked_convolution);
        if config.capsules.is_some() && routed.is_none() {
            widths.push(config.channels());
        }
        // The encoder's features are mostly zeros, so the first layer starts out stronger.
        let layers = widths.windows(2).zip([2.0, 1.0, 1.0]);
        Self {
            stem: layers
                .map(|(w, gain)| init.linear(window.size.pow(2) * w[0], w[1], gain))
                .collect(),
            capsules: routed
                .map(|c| Capsules::new(widths[widths.len() - 1], c.types, VOTE_DEVIATION, init)),
            window,
        }
    }

    /// `[I, N, features]` -> `[I, N, D]`. A 3 × 3 stem needs whole grids.
    #[cfg(feature = "train")]
    pub fn forward(&self, grids: Tensor<3>) -> Tensor<3> {
        let ([images, cells, _], map) = (grids.dims(), self.convolve(grids));
        let map = self.capsules.iter().fold(map, |map, it| it.route(it.primary.apply(map)).0);
        map.reshape([images as isize, cells as isize, -1])
    }

    /// The same for one image, with a record of its routing.
    pub fn run(&self, grid: Tensor<3>) -> StemOutput {
        StemOutput::new(self.convolve(grid), self.capsules.as_ref())
    }

    /// The capsule layer, and the `[N, C × CAPSULE]` that it routes for one image's `[N, features]`.
    pub fn primary_capsules(&self, features: &[f32]) -> Option<(&Capsules, Vec<f32>)> {
        let (capsules, cells) = (self.capsules.as_ref()?, self.window.input.cells());
        let grid = tensor(features.into(), [1, cells, features.len() / cells], &Device::flex());
        Some((capsules, values(capsules.primary.apply(self.convolve(grid)))))
    }

    /// `[I, N, features]` -> `[I × N, width]`
    fn convolve(&self, grids: Tensor<3>) -> Tensor<2> {
        let (cells, mut map) = (grids.dims()[1], grids.flatten(0, 1));
        for layer in &self.stem {
            if self.window.size > 1 {
                let windows = map.split(cells, 0).into_iter().map(|grid| self.window.gather(grid));
                map = Tensor::cat(windows.collect(), 0);
            }
            map = elu(layer.apply(map));
        }
        map
    }
}

impl StemOutput {
    /// From the stem's last layer.
    pub fn new(map: Tensor<2>, capsules: Option<&Capsules>) -> Self {
        record("stem", &map);
        let (cells, routing) = match capsules {
            Some(capsules) => {
                let primary = capsules.primary.apply(map);
                record("primary_capsules", &primary);
                capsules.route_and_record(primary)
            }
            None => (values(map), Vec::new()),
        };
        Self { cells, routing }
    }
}
