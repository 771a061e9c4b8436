//! A frozen ImageNet ResNet, which the as-published models read through. Its weights are timm's, and
//! are never trained here.

mod convolution;
mod gpu;
pub mod model;
mod parity;
#[cfg(feature = "train")]
pub mod training_features;

use std::sync::Arc;

use anyhow::{Context, Result};
use async_lock::OnceCell;
use reasonscope_core::extent::Extent;
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::input::crop::Crop;
use reasonscope_core::input::picture::Picture;
use reasonscope_downloads::resnet as download;
use reasonscope_gpu::runtime::Gpu;
#[cfg(not(target_arch = "wasm32"))]
use reasonscope_gpu::work::Stage;

use self::gpu::GpuResNet;
use self::model::{Depth, LARGE_PIXELS, PIXELS, ResNet, STRIDE, network_input};
use crate::architecture::{EncoderArchitecture, EncoderParts};
use crate::download::{Download, Downloads};
use crate::encoder::{EncoderCheck, ImageEncoder};
use crate::encoders::objects::warnings::about_crop;
use crate::pending::{Pending, Progress};

pub static RESNET_18: EncoderArchitecture = EncoderArchitecture {
    name: "resnet18",
    weights: None,
    download: Some(&download::RESNET_18),
    crops: |picture| crops(picture, PIXELS),
    load: |parts| load(parts, &download::RESNET_18, Depth::EIGHTEEN, PIXELS),
};

pub static RESNET_50: EncoderArchitecture = EncoderArchitecture {
    name: "resnet50",
    weights: None,
    download: Some(&download::RESNET_50),
    crops: |picture| crops(picture, PIXELS),
    load: |parts| load(parts, &download::RESNET_50, Depth::FIFTY, PIXELS),
};

/// At the size that Akula et al. read, which gives a grid of 20 × 20.
pub static RESNET_18_LARGE: EncoderArchitecture = EncoderArchitecture {
    name: "resnet18-320",
    weights: None,
    download: Some(&download::RESNET_18),
    crops: |picture| crops(picture, LARGE_PIXELS),
    load: |parts| load(parts, &download::RESNET_18, Depth::EIGHTEEN, LARGE_PIXELS),
};

struct ResNetEncoder {
    downloads: Arc<dyn Downloads>,
    download: &'static Download,
    depth: Depth,
    pixels: Extent,
    gpu: Option<Gpu>,
    /// It is read when a picture first needs it.
    network: OnceCell<Loaded>,
}

enum Loaded {
    Cpu(Box<ResNet>),
    Gpu(Box<GpuResNet>),
}

fn crops(picture: &Picture, pixels: Extent) -> Vec<Crop> {
    vec![Crop::within_border(picture, pixels)]
}

fn load(
    parts: &EncoderParts,
    download: &'static Download,
    depth: Depth,
    pixels: Extent,
) -> Result<Box<dyn ImageEncoder>> {
    let (downloads, gpu) = (Arc::clone(&parts.downloads), parts.gpu.cloned());
    Ok(Box::new(ResNetEncoder {
        downloads,
        download,
        depth,
        pixels,
        gpu,
        network: OnceCell::new(),
    }))
}

impl ResNetEncoder {
    async fn read_network(&self) -> Result<Loaded> {
        let network = ResNet::load(&mut self.downloads.tensors(self.download).await?, self.depth)?;
        Ok(match &self.gpu {
            Some(gpu) => Loaded::Gpu(GpuResNet::new(gpu, &network, self.pixels).into()),
            None => Loaded::Cpu(network.into()),
        })
    }

    async fn features(&self, pixels: Vec<f32>, progress: Progress<'_>) -> Result<Vec<f32>> {
        match self.network.get_or_try_init(|| self.read_network()).await? {
            Loaded::Cpu(network) => Ok(network.forward(pixels, self.pixels, progress).await),
            Loaded::Gpu(network) => network.forward(&pixels).await,
        }
    }
}

impl ImageEncoder for ResNetEncoder {
    fn crops(&self, picture: &Picture) -> Vec<Crop> {
        crops(picture, self.pixels)
    }

    fn encode<'a>(&'a self, crops: &'a [Crop], progress: Progress<'a>) -> Pending<'a, FeatureMap> {
        Box::pin(async move {
            let crop = crops.first().context("the picture is empty")?;
            let mut features = FeatureMap::new(
                self.pixels.strided(STRIDE),
                self.features(network_input(&crop.levels), progress).await?,
                crop,
            );
            features.warnings = about_crop(crop);
            Ok(features)
        })
    }

    fn check_shaders(&self) -> Pending<'_, EncoderCheck> {
        Box::pin(async {
            let differences =
                parity::compare(self.gpu.as_ref().context("it is on the CPU")?).await?;
            Ok(EncoderCheck { differences, samples: Vec::new() })
        })
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn stages(&self) -> Vec<Stage<'_>> {
        match self.network.get() {
            Some(Loaded::Gpu(network)) => vec![network.graph.stage("encoder")],
            _ => Vec::new(),
        }
    }

    #[cfg(feature = "probes")]
    fn probe(&self) -> Option<&dyn crate::probe::EncoderProbe> {
        Some(self)
    }
}

#[cfg(feature = "probes")]
impl crate::probe::EncoderProbe for ResNetEncoder {
    fn input(&self, crop: &Crop) -> Vec<f32> {
        network_input(&crop.levels)
    }

    fn forward<'a>(&'a self, input: &'a [f32]) -> Pending<'a, crate::probe::Outputs> {
        Box::pin(async { Ok(vec![self.features(input.into(), &|_| ()).await?]) })
    }
}
