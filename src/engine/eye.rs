//! The encoder on a backend: a picture -> the objects in it, and doubts about it.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::{Backend, CutOut, warnings};
use crate::gpu::{Gpu, GpuEncoder};
use crate::grounding::familiarity::Patches;
use crate::grounding::objects::{FoundObject, find_objects, misfit};
use crate::input::framing::{Framing, encoder_input};
use crate::models::encoder::Encoder;
use crate::models::grid::Encoding;
use crate::models::weights::Weights;
use crate::trace::Warning;
use crate::turns::give_way;
use crate::world::bounds::Bounds;

/// Any number of engines can share one.
pub struct Eye {
    pub(super) encoder: Encoder,
    pub(super) shaders: Option<GpuEncoder>,
    #[cfg(any(test, feature = "web"))]
    pub(super) checks: std::sync::OnceLock<crate::gpu::parity::SharedChecks>,
}

/// What the encoder made of an image. It is the same for every model.
#[derive(Clone)]
pub struct View {
    pub framing: Framing,
    pub objects: Vec<FoundObject>,
    pub grid: Vec<f32>,
    pub(super) warnings: Vec<Warning>,
}

impl View {
    /// Of a picture that the encoder has not read.
    pub(super) fn empty(size: [u32; 2]) -> Self {
        Self {
            framing: Framing::whole(size),
            objects: Vec::new(),
            grid: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub(super) fn boxes(&self, objects: &[&FoundObject]) -> Vec<Bounds> {
        objects.iter().map(|object| object.bounds(self.framing)).collect()
    }
}

impl Eye {
    #[allow(clippy::arc_with_non_send_sync, reason = "a GPU is Send and Sync except in a browser")]
    pub async fn open(weights: &Weights, backend: Backend) -> Result<Arc<Self>> {
        let encoder = Encoder::load(weights)?;
        let gpu = match backend {
            Backend::Auto => Gpu::open(false).await.ok(),
            Backend::Gpu => Some(Gpu::open(true).await?),
            Backend::Cpu => None,
        };
        Ok(Arc::new(Self {
            shaders: gpu.map(|gpu| GpuEncoder::new(gpu, &encoder)),
            encoder,
            #[cfg(any(test, feature = "web"))]
            checks: Default::default(),
        }))
    }

    pub fn adapter(&self) -> Option<&str> {
        self.shaders.as_ref().map(|shaders| shaders.gpu.adapter_name.as_str())
    }

    /// Of the ways to frame a picture, takes the one in which objects come nearest to their usual
    /// shapes and sizes.
    pub async fn view(&self, cut_outs: &[CutOut]) -> Result<View> {
        let mut views = Vec::new();
        for &CutOut { framing, ref levels } in cut_outs {
            give_way().await;
            let encoding = self.encode(&encoder_input(levels)).await?;
            let objects = find_objects(&encoding);
            let warnings = warnings::about_image(framing, &Patches::of(levels), &objects);
            views.push(View { framing, objects, grid: encoding.grid, warnings });
        }
        give_way().await;
        let best =
            views.into_iter().min_by(|a, b| misfit(&a.objects).total_cmp(&misfit(&b.objects)));
        best.context("the picture is empty")
    }

    pub async fn encode(&self, pixels: &[f32]) -> Result<Encoding> {
        match &self.shaders {
            Some(shaders) => shaders.encode(pixels).await,
            None => Ok(self.encoder.encode(pixels)),
        }
    }
}
