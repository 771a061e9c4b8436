//! The models that the visitor has chosen so far. Each is fetched when it is first needed, and they
//! all share one encoder.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use crate::engine::{Backend, Engine, Eye, Reader};
use crate::models::config::Model;
use crate::models::weights::{WeightFiles, Weights};
use crate::models::{encoder, generator};

#[derive(Default)]
pub struct Networks {
    files: WeightFiles,
    eye: Option<Arc<Eye>>,
    engines: HashMap<Model, Engine>,
    /// On the CPU, for the ground truth beside models that write no program.
    reader: Option<Reader>,
}

impl Networks {
    pub async fn fetch(&mut self, names: impl IntoIterator<Item = &'static str>) -> Result<()> {
        for name in names {
            if let Entry::Vacant(missing) = self.files.entry(name) {
                let file = format!("{name}.safetensors");
                let bytes = download(&format!("weights/{file}")).await;
                let weights = bytes.and_then(|bytes| Weights::from_bytes(&bytes));
                missing.insert(weights.with_context(|| format!("cannot load {file}"))?);
            }
        }
        Ok(())
    }

    /// If this fails, answers go without their ground truth.
    pub async fn fetch_reader(&mut self) {
        if self.reader.is_none() && self.fetch([generator::NAME]).await.is_ok() {
            self.reader = Reader::new(&self.files[generator::NAME], None).ok();
        }
    }

    pub fn fetched(&self) -> Vec<&'static str> {
        self.files.keys().copied().collect()
    }

    pub fn reader(&self) -> Option<&Reader> {
        self.reader.as_ref()
    }

    /// Keeps the weights, and lets go of the backend.
    pub fn stop(&mut self) {
        self.eye = None;
        self.engines.clear();
    }

    /// Starts on `backend` if nothing is running. The encoder must have been fetched.
    pub async fn eye(&mut self, backend: Backend) -> Result<Arc<Eye>> {
        Ok(Arc::clone(match &mut self.eye {
            Some(eye) => eye,
            stopped => stopped.insert(Eye::open(&self.files[encoder::NAME], backend).await?),
        }))
    }

    /// The model must have been fetched.
    pub fn start(&mut self, eye: &Arc<Eye>, model: Model) -> Result<()> {
        if let Entry::Vacant(stopped) = self.engines.entry(model) {
            stopped.insert(Engine::with_weights(Arc::clone(eye), model, &self.files)?);
        }
        Ok(())
    }

    pub fn running(&self, model: Model) -> Result<&Engine> {
        self.engines.get(&model).context("the model has not loaded")
    }
}

pub async fn download(path: &str) -> Result<Vec<u8>> {
    // Always revalidated, so that new code never meets old weights.
    let request = gloo_net::http::Request::get(path);
    let response = request.cache(web_sys::RequestCache::NoCache).send().await;
    let response =
        response.ok().context("the server cannot be reached, and it is not kept on this device")?;
    ensure!(response.ok(), "the server answered {} {}", response.status(), response.status_text());
    Ok(response.binary().await?)
}
