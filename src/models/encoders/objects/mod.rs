//! The object encoder, which the coached models read through. It is trained here, on renders, and
//! finds each solid's attributes, place and outline.

#[cfg(feature = "train")]
mod augmented;
mod crops;
mod familiarity;
mod features;
mod gpu;
pub mod grid;
#[cfg(feature = "train")]
mod loss;
#[cfg(feature = "train")]
mod markings;
mod model;
mod panels;
mod parity;
mod regions;
pub mod spread;
#[cfg(feature = "train")]
pub mod training_grids;
pub mod warnings;
#[cfg(not(target_arch = "wasm32"))]
mod work;

use anyhow::{Context, Result};
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::input::crop::Crop;
use reasonscope_core::input::framing::encoder_input;
use reasonscope_core::input::picture::Picture;
use reasonscope_core::yield_now::yield_now;
#[cfg(not(target_arch = "wasm32"))]
use reasonscope_gpu::work::Stage;

use self::gpu::GpuEncoder;
use self::grid::Encoding;
use self::model::{NAME, ObjectNetwork};
use crate::architecture::{EncoderArchitecture, EncoderParts, WeightsFile};
use crate::encoder::{EncoderCheck, ImageEncoder};
use crate::pending::{Pending, Progress};

pub static OBJECTS: EncoderArchitecture = EncoderArchitecture {
    name: NAME,
    weights: Some(&WeightsFile {
        name: NAME,
        targets: &[
            "how many objects of each kind a scene has",
            "which objects stand left of and behind which",
        ],
        hints: &[],
        #[cfg(feature = "train")]
        recipe: loss::RECIPE,
    }),
    download: None,
    crops: crops::crops,
    load,
};

struct ObjectEncoder {
    network: ObjectNetwork,
    shaders: Option<GpuEncoder>,
}

fn load(EncoderParts { files, gpu, .. }: &EncoderParts) -> Result<Box<dyn ImageEncoder>> {
    let network = ObjectNetwork::load(&files[NAME])?;
    let shaders = gpu.map(|gpu| GpuEncoder::new(gpu.clone(), &network));
    Ok(Box::new(ObjectEncoder { network, shaders }))
}

impl ObjectEncoder {
    async fn forward(&self, pixels: &[f32]) -> Result<Encoding> {
        match &self.shaders {
            Some(shaders) => shaders.encode(pixels).await,
            None => Ok(self.network.encode(pixels)),
        }
    }
}

impl ImageEncoder for ObjectEncoder {
    fn crops(&self, picture: &Picture) -> Vec<Crop> {
        crops::crops(picture)
    }

    fn encode<'a>(&'a self, crops: &'a [Crop], _: Progress<'a>) -> Pending<'a, FeatureMap> {
        Box::pin(crops::choose(crops, move |crop| {
            Box::pin(async move {
                yield_now().await;
                let encoding = self.forward(&encoder_input(&crop.levels)).await;
                yield_now().await;
                encoding
            })
        }))
    }

    fn check_shaders(&self) -> Pending<'_, EncoderCheck> {
        Box::pin(async {
            parity::compare(&self.network, self.shaders.as_ref().context("it is on the CPU")?).await
        })
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn stages(&self) -> Vec<Stage<'_>> {
        let workload = work::workload(&self.network);
        Vec::from_iter(self.shaders.as_ref().map(|shaders| Stage {
            name: "encoder",
            dispatches: (&shaders.dispatches).into(),
            workload,
        }))
    }

    #[cfg(feature = "probes")]
    fn probe(&self) -> Option<&dyn crate::probe::EncoderProbe> {
        Some(self)
    }
}

#[cfg(feature = "probes")]
impl crate::probe::EncoderProbe for ObjectEncoder {
    fn input(&self, crop: &Crop) -> Vec<f32> {
        encoder_input(&crop.levels)
    }

    fn forward<'a>(&'a self, input: &'a [f32]) -> Pending<'a, crate::probe::Outputs> {
        Box::pin(async {
            self.forward(input).await.map(|Encoding { grid, mask, .. }| vec![grid, mask])
        })
    }
}
