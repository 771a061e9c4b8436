//! The models that the visitor has chosen so far. Each is fetched when it is first needed. They
//! share one runtime, and each encoder is loaded once.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use anyhow::{Context, Result};
use futures_channel::oneshot::{self, Receiver};
use leptos::task::spawn_local;
use reasonscope_core::yield_now::yield_now;
use reasonscope_engine::{Backend, Encoder, Engine, Runtime};
use reasonscope_models::weights::{WeightFiles, Weights};

use crate::runtime::encoder_status::EncoderStatus;
use crate::runtime::network::download;
use crate::runtime::storage::StoredDownloads;
use crate::state::image_source::ImageSource;
use crate::state::models::{Model, photo_model, site_files};
use crate::state::run_config::RunConfig;

pub struct LoadedModels {
    status: EncoderStatus,
    files: WeightFiles,
    /// These go on when the run that began them is given up.
    downloads: HashMap<&'static str, Receiver<Result<Vec<u8>>>>,
    runtime: Option<Runtime>,
    /// By their architectures' names.
    encoders: HashMap<&'static str, Encoder>,
    engines: HashMap<Model, Engine>,
}

impl LoadedModels {
    /// `status` is told how the loading of a downloaded encoder goes.
    pub fn new(status: EncoderStatus) -> Self {
        Self {
            status,
            files: WeightFiles::new(),
            downloads: HashMap::new(),
            runtime: None,
            encoders: HashMap::new(),
            engines: HashMap::new(),
        }
    }

    async fn fetch(&mut self, names: &[&'static str]) -> Result<()> {
        let missing = BTreeSet::from_iter(
            names.iter().copied().filter(|name| !self.files.contains_key(name)),
        );
        for &name in &missing {
            self.downloads.entry(name).or_insert_with(|| {
                let (sender, receiver) = oneshot::channel();
                let path = format!("weights/{name}.safetensors");
                spawn_local(async move { drop(sender.send(download(&path).await)) });
                receiver
            });
        }
        for name in missing {
            let bytes = self.downloads.get_mut(name).expect("it has been begun").await?;
            self.downloads.remove(name);
            let weights = bytes.and_then(|bytes| Weights::from_bytes(&bytes));
            // The others may have failed for the same reason, which may be gone by the next try.
            let weights = weights.inspect_err(|_| self.forget_downloads());
            self.files
                .insert(name, weights.with_context(|| format!("cannot load {name}.safetensors"))?);
        }
        Ok(())
    }

    pub fn forget_downloads(&mut self) {
        self.downloads.clear();
    }

    /// Fetches what a run needs, and has its shaders compiled while its image is still being drawn.
    /// A backend that fails to start here fails again, and is dealt with, when it is run.
    pub async fn prepare(&mut self, config: &RunConfig, backend: Backend) -> Result<()> {
        let models = config.running().models();
        let weights = models.iter().flat_map(|model| model.files()).map(|file| file.name);
        let sample = config.source.sample().filter(|_| config.running().has_photo_model());
        self.fetch(&Vec::from_iter(weights.chain(sample.map(|sample| sample.features)))).await?;
        if let Ok(runtime) = self.runtime(backend).await {
            for model in models {
                self.start(&runtime, model).await.ok();
            }
        }
        Ok(())
    }

    pub fn fetched(&self) -> Vec<&'static str> {
        self.files
            .keys()
            .copied()
            .chain(self.engines.keys().copied().flat_map(site_files))
            .collect()
    }

    /// A sample photo's features, if they are from this model's encoder.
    pub fn stored_features(&self, source: &ImageSource, model: Model) -> Option<&Weights> {
        let sample =
            source.sample().filter(|_| model.encoder.name == photo_model().encoder.name)?;
        self.files.get(sample.features)
    }

    /// Keeps the weights, and lets go of the backend.
    pub fn stop(&mut self) {
        self.runtime = None;
        self.encoders.clear();
        self.engines.clear();
    }

    /// Starts on `backend` if nothing is running.
    pub async fn runtime(&mut self, backend: Backend) -> Result<Runtime> {
        Ok(match &mut self.runtime {
            Some(runtime) => runtime.clone(),
            stopped => stopped.insert(Runtime::open(backend).await?).clone(),
        })
    }

    /// The model must have been fetched.
    pub async fn start(&mut self, runtime: &Runtime, model: Model) -> Result<()> {
        let Entry::Vacant(stopped) = self.engines.entry(model) else { return Ok(()) };
        let architecture =
            self.files.get(model.name()).map_or(model.encoder, |it| model.encoder_of(it));
        let encoder = match self.encoders.entry(architecture.name) {
            Entry::Occupied(loaded) => loaded.into_mut(),
            Entry::Vacant(absent) => {
                let downloads = Arc::new(StoredDownloads(self.status));
                absent.insert(Encoder::load(architecture, &self.files, downloads, runtime)?)
            }
        };
        yield_now().await;
        stopped.insert(Engine::load(model, encoder, &self.files)?);
        yield_now().await;
        Ok(())
    }

    pub fn running(&self, model: Model) -> Result<&Engine> {
        self.engines.get(&model).context("the model has not loaded")
    }
}
