//! The models that the visitor has chosen so far. Each is fetched when it is first needed, and they
//! all share one encoder.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use futures_util::future::join_all;

use super::replies::needs_reader;
use crate::classroom::setup::Setup;
use crate::engine::{Backend, Engine, Eye, Reader};
use crate::models::config::Model;
use crate::models::weights::{WeightFiles, Weights};
use crate::models::{encoder, generator};
use crate::turns::give_way;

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
        let missing =
            BTreeSet::from_iter(names.into_iter().filter(|name| !self.files.contains_key(name)));
        let paths =
            Vec::from_iter(missing.iter().map(|name| format!("weights/{name}.safetensors")));
        let downloads = join_all(paths.iter().map(|path| download(path))).await;
        for (name, bytes) in missing.into_iter().zip(downloads) {
            let weights = bytes.and_then(|bytes| Weights::from_bytes(&bytes));
            self.files
                .insert(name, weights.with_context(|| format!("cannot load {name}.safetensors"))?);
        }
        Ok(())
    }

    /// Fetches what a set-up needs, and has its shaders compiled while its image is still being
    /// drawn. A backend that fails to start here fails again, and is dealt with, when it is run.
    pub async fn prepare(&mut self, setup: &Setup, backend: Backend) -> Result<()> {
        let models = setup.lineup.models();
        let sample = setup.subject.sample().filter(|_| models.contains(&Model::Photo));
        self.fetch(
            models
                .iter()
                .flat_map(|model| model.files())
                .chain(sample.map(|sample| sample.encoding)),
        )
        .await?;
        if let Ok(eye) = self.eye(backend).await {
            for model in models {
                self.start(&eye, model).await.ok();
            }
        }
        if needs_reader(setup) {
            self.fetch_reader().await;
        }
        Ok(())
    }

    /// If this fails, answers go without their ground truth.
    async fn fetch_reader(&mut self) {
        if self.reader.is_none() && self.fetch([generator::NAME]).await.is_ok() {
            self.reader = Reader::new(&self.files[generator::NAME], None).ok();
        }
    }

    pub fn fetched(&self) -> Vec<&'static str> {
        self.files.keys().copied().collect()
    }

    pub fn stored_encoding(&self, setup: &Setup) -> Option<&Weights> {
        self.files.get(setup.subject.sample()?.encoding)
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
    pub async fn start(&mut self, eye: &Arc<Eye>, model: Model) -> Result<()> {
        if let Entry::Vacant(stopped) = self.engines.entry(model) {
            give_way().await;
            stopped.insert(Engine::with_weights(Arc::clone(eye), model, &self.files)?);
            give_way().await;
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
