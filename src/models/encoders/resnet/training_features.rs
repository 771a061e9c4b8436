//! The ResNet's features for each training image. Each image is augmented once.

use anyhow::Result;
use half::f16;
use half::vec::HalfFloatVecExt;
use reasonscope_core::extent::Extent;
use reasonscope_core::random::Random;

use super::model::{Depth, ResNet, STRIDE, network_input};
use crate::download::Download;
use crate::encoders::augmentation::{Copying, augment};
use crate::training::data::TrainingData;

/// `[scenes, cells, depth.channels]`
pub fn training_features(
    data: &dyn TrainingData,
    download: &'static Download,
    depth: Depth,
    pixels: Extent,
) -> Result<Vec<f16>> {
    let network = ResNet::load(&mut data.downloaded(download)?, depth)?;
    let encode = |index: usize| {
        let levels = augment(data.picture(index)?, pixels, false, &mut random_for(index))?;
        let features = network.forward(network_input(&levels), pixels, &|_| ());
        Ok(Vec::from_f32_slice(&pollster::block_on(features)))
    };
    data.half_features(download, pixels.strided(STRIDE).cells() * depth.channels, &encode)
}

/// How a scene's image was cropped before it was encoded.
pub fn copying_of(scene: usize) -> Copying {
    Copying::draw(false, &mut random_for(scene))
}

fn random_for(scene: usize) -> Random {
    Random::new(!0, scene as u64)
}
