//! The frozen ResNet's features of every training image.

use anyhow::Result;
use burn::prelude::*;
use half::f16;
use half::slice::HalfFloatSliceExt;
use reasonscope_core::extent::Extent;
use reasonscope_downloads::resnet as download;
use serde_json::json;

use crate::encoders::resnet::model::{Depth, LARGE_PIXELS, PIXELS, STRIDE};
use crate::encoders::resnet::training_features::training_features;
use crate::encoders::resnet::{RESNET_18, RESNET_18_LARGE, RESNET_50};
use crate::nn::layers::{Initializer, tensor, values};
use crate::published::stem::Stem;
use crate::training::recipe::Request;
use crate::weights::Provenance;

/// The features' statistics are measured on this many images, and they are scaled to this deviation.
const MEASURED_IMAGES: usize = 200;
const FEATURE_DEVIATION: f32 = 0.5;

pub struct Features {
    /// `[scenes, cells, channels]`
    pub numbers: Vec<f16>,
    pub grid: Extent,
    pub channels: usize,
}

impl Features {
    pub fn new(request: &Request, provenance: &mut Provenance) -> Result<Self> {
        let (encoder, download, depth, pixels) = match (request.resnet_50, request.paper_size) {
            (true, _) => (&RESNET_50, &download::RESNET_50, Depth::FIFTY, PIXELS),
            (_, true) => (&RESNET_18_LARGE, &download::RESNET_18, Depth::EIGHTEEN, LARGE_PIXELS),
            _ => (&RESNET_18, &download::RESNET_18, Depth::EIGHTEEN, PIXELS),
        };
        provenance.recipe["features"] = json!(encoder.name);
        let numbers = training_features(request.data, download, depth, pixels)?;
        Ok(Self { numbers, grid: pixels.strided(STRIDE), channels: depth.channels })
    }

    /// `[scenes × cells, channels]`
    pub fn of(&self, scenes: &[usize], device: &Device) -> Tensor<2> {
        let length = self.grid.cells() * self.channels;
        let mut features = vec![0.0; scenes.len() * length];
        for (scene, room) in scenes.iter().zip(features.chunks_mut(length)) {
            self.numbers[scene * length..][..length].convert_to_f32_slice(room);
        }
        tensor(features, [scenes.len() * self.grid.cells(), self.channels], device)
    }

    /// Makes a stem standardise each channel.
    pub fn measure(&self, stem: &mut Stem, init: &mut Initializer) {
        let count = self.numbers.len() / (self.grid.cells() * self.channels);
        let scenes = Vec::from_iter(0..count.min(MEASURED_IMAGES));
        let (variance, mean) = self.of(&scenes, &Device::flex()).var_mean_bias(0);
        // A channel that hardly ever fires is not blown up.
        let scale =
            (variance.clone() + variance.mean_dim(1) * 0.05).sqrt().recip() * FEATURE_DEVIATION;
        [stem.mean, stem.scale] =
            [mean, scale].map(|row| init.param(values(row), [1, self.channels]));
    }
}
