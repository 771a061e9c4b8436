//! OWL-ViT (Minderer et al. 2022, <https://arxiv.org/abs/2205.06230>), an open-vocabulary detector. Its
//! weights are Google's, and are never trained here.

mod gpu;
mod parity;
#[cfg(feature = "train")]
pub mod text_tower;
pub mod tower;
mod transformer;

use std::sync::Arc;

use anyhow::{Context, Result};
use async_lock::{Mutex, OnceCell};
use reasonscope_core::extent::Extent;
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::input::crop::Crop;
use reasonscope_core::input::picture::Picture;
use reasonscope_downloads::owl_vit::OWL_VIT as DOWNLOAD;
use reasonscope_gpu::runtime::Gpu;

use self::gpu::GpuTower;
use self::tower::{Heads, PIXELS, SIDE, Sizes, Tower, features, patches};
use crate::architecture::{EncoderArchitecture, EncoderParts, UNNAMED_ENCODER};
use crate::download::Downloads;
use crate::encoder::{EncoderCheck, ImageEncoder};
use crate::pending::{Pending, Progress};

/// With its large matrices in 8 bits.
pub static OWL_VIT: EncoderArchitecture = EncoderArchitecture {
    name: "owl-vit-8-bit",
    weights: None,
    download: Some(&DOWNLOAD),
    crops,
    load: |parts| load(parts, false),
};

/// As published, which the first release's weights read through. A page has only the 8 bits.
pub static EXACT_OWL_VIT: EncoderArchitecture =
    EncoderArchitecture { name: UNNAMED_ENCODER, load: |parts| load(parts, true), ..OWL_VIT };

struct OwlVitEncoder {
    downloads: Arc<dyn Downloads>,
    gpu: Option<Gpu>,
    is_exact: bool,
    /// It is read only when a photo needs it.
    tower: OnceCell<LoadedTower>,
}

/// Its weights are large, so they are kept on one side only.
enum LoadedTower {
    Cpu(Box<Tower>),
    /// It has buffers for one photo at a time.
    Gpu(Box<Mutex<GpuTower>>),
}

fn crops(picture: &Picture) -> Vec<Crop> {
    vec![Crop::whole(picture, PIXELS)]
}

fn load(
    EncoderParts { downloads, gpu, .. }: &EncoderParts,
    is_exact: bool,
) -> Result<Box<dyn ImageEncoder>> {
    Ok(Box::new(OwlVitEncoder {
        downloads: Arc::clone(downloads),
        gpu: gpu.cloned(),
        is_exact,
        tower: OnceCell::new(),
    }))
}

impl OwlVitEncoder {
    async fn read_tower(&self) -> Result<LoadedTower> {
        let tower = match self.is_exact {
            true => Tower::load(&mut self.downloads.tensors(&DOWNLOAD).await?, Sizes::BASE)?,
            false => Tower::quantized(&self.downloads).await?,
        };
        Ok(match &self.gpu {
            Some(gpu) => LoadedTower::Gpu(Mutex::new(GpuTower::new(gpu, tower).await?).into()),
            None => LoadedTower::Cpu(tower.into()),
        })
    }

    async fn heads(&self, patches: Vec<f32>, progress: Progress<'_>) -> Result<Heads> {
        match self.tower.get_or_try_init(|| self.read_tower()).await? {
            LoadedTower::Cpu(tower) => tower.forward(patches, progress).await,
            LoadedTower::Gpu(tower) => tower.lock().await.forward(&patches, progress).await,
        }
    }
}

impl ImageEncoder for OwlVitEncoder {
    fn crops(&self, picture: &Picture) -> Vec<Crop> {
        crops(picture)
    }

    fn encode<'a>(&'a self, crops: &'a [Crop], progress: Progress<'a>) -> Pending<'a, FeatureMap> {
        Box::pin(async move {
            let crop = crops.first().context("the picture is empty")?;
            let heads = self.heads(patches(crop), progress).await?;
            Ok(FeatureMap::new(Extent { rows: SIDE, columns: SIDE }, features(&heads), crop))
        })
    }

    fn check_shaders(&self) -> Pending<'_, EncoderCheck> {
        Box::pin(async {
            let differences =
                parity::compare(self.gpu.as_ref().context("it is on the CPU")?).await?;
            Ok(EncoderCheck { differences, samples: Vec::new() })
        })
    }

    #[cfg(feature = "probes")]
    fn probe(&self) -> Option<&dyn crate::probe::EncoderProbe> {
        Some(self)
    }
}

#[cfg(feature = "probes")]
impl crate::probe::EncoderProbe for OwlVitEncoder {
    fn input(&self, crop: &Crop) -> Vec<f32> {
        patches(crop)
    }

    fn forward<'a>(&'a self, input: &'a [f32]) -> Pending<'a, crate::probe::Outputs> {
        Box::pin(async { Ok(self.heads(input.into(), &|_| ()).await?.into()) })
    }
}
