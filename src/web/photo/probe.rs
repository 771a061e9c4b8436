//! The photo model's stages, for bench/photo.bench.js to time. The page never calls this, and it is
//! not a stable interface.

use anyhow::{Context, Result};
use js_sys::Float32Array;
use wasm_bindgen::prelude::*;

use super::{PhotoWait, pieces, see};
use crate::classroom::samples::SAMPLES;
use crate::classroom::setup::Setup;
use crate::classroom::subject::Subject;
use crate::engine::photo::PhotoEye;
use crate::engine::{Backend, Sight};
use crate::input::picture::Picture;
use crate::input::square::Square;
use crate::models::config::Model;
use crate::models::photo::tower::patches;
use crate::web::images::Image;
use crate::web::networks::Networks;
use crate::web::probe::{Arrays, arrays, worded};

/// The photo model, and the gallery's first photo.
#[wasm_bindgen]
pub struct PhotoProbe {
    networks: Networks,
    eye: PhotoEye,
    patches: Vec<f32>,
    sight: Sight,
}

#[wasm_bindgen]
impl PhotoProbe {
    /// The encoder must be on the device.
    pub async fn open(on_gpu: bool) -> Result<PhotoProbe, String> {
        Self::start(if on_gpu { Backend::Gpu } else { Backend::Cpu }).await.map_err(worded)
    }

    pub fn patches(&self) -> Float32Array {
        self.patches[..].into()
    }

    pub async fn tower(&self) -> Arrays {
        arrays(self.eye.heads(self.patches.clone(), |_| ()).await.map_err(worded)?)
    }

    /// From text to a trace.
    pub async fn question(&self, text: &str) -> Result<(), String> {
        let engine = self.networks.running(Model::Photo).map_err(worded)?;
        engine.ask(&self.sight, text).await.map(drop).map_err(worded)
    }
}

impl PhotoProbe {
    async fn start(backend: Backend) -> Result<Self> {
        let (setup, mut networks) = (Setup::about(Subject::Sample(0)), Networks::default());
        networks.prepare(&setup, backend).await?;
        let mind = networks.running(Model::Photo)?.photo().context("it is another model")?;
        let image = Image::of_sample(&SAMPLES[0]).await?;
        Ok(Self {
            sight: see(mind, &image, networks.stored_encoding(&setup), PhotoWait::default())
                .await?,
            eye: PhotoEye::open(pieces::read_all(|_| ()).await?, mind.gpu.as_ref()).await?,
            patches: patches(&Square::of(&Picture::decode(&image.print.png)?)),
            networks,
        })
    }
}
