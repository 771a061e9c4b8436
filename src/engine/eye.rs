//! The encoder on a backend: a picture -> the objects in it, and doubts about it.

use std::sync::Arc;

use anyhow::Result;

use super::{Backend, warnings};
use crate::gpu::{Gpu, GpuEncoder};
use crate::grounding::familiarity::Patches;
use crate::grounding::objects::{FoundObject, find_objects, misfit};
use crate::input::framing::{Framing, encoder_input};
use crate::input::picture::Picture;
use crate::models::encoder::Encoder;
use crate::models::weights::Weights;
use crate::trace::Warning;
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
    pub(super) grid: Vec<f32>,
    pub(super) warnings: Vec<Warning>,
}

impl View {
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

    /// Of the ways to frame the picture, takes the one in which objects come nearest to their
    /// usual shapes and sizes.
    pub async fn view(&self, picture: &Picture) -> Result<View> {
        let framings = Framing::candidates(picture);
        let (mut best, whole) = self.view_in(picture, framings[0]).await?;
        for &framing in
            framings[1..].iter().filter(|&&other| whole.loses_only_floor(framings[0], other))
        {
            let (view, _) = self.view_in(picture, framing).await?;
            if misfit(&view.objects) < misfit(&best.objects) {
                best = view;
            }
        }
        Ok(best)
    }

    pub async fn view_in(&self, picture: &Picture, framing: Framing) -> Result<(View, Patches)> {
        let cut_out = framing.cut_out(picture);
        let (pixels, patches) = (encoder_input(&cut_out), Patches::of(&cut_out));
        let encoding = match &self.shaders {
            Some(shaders) => shaders.encode(&pixels).await?,
            None => self.encoder.encode(&pixels),
        };
        let objects = find_objects(&encoding);
        let warnings = warnings::about_image(framing, &patches, &objects);
        Ok((View { framing, objects, grid: encoding.grid, warnings }, patches))
    }
}
