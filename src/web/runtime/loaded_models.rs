//! The models that the visitor has chosen so far. Each is fetched when it is first needed. They
//! share one runtime, and each encoder is loaded once.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use anyhow::{Context, Result};
use futures_channel::oneshot::{self, Receiver};
use leptos::task::spawn_local;
use reasonscope_core::yield_now::yield_now;
use reasonscope_engine::{Backend, Encoder, Engine, Runtime};
use reasonscope_models::registry::site_path;
use reasonscope_models::weights::{WeightFiles, Weights};

use crate::runtime::encoder_status::EncoderStatus;
use crate::runtime::network::download;
use crate::runtime::stored_downloads::StoredDownloads;
use crate::state::image_source::ImageSource;
use crate::state::models::Model;
use crate::state::own_models::{Source, base, encoder_key, sources};
use crate::state::run_config::RunConfig;
use crate::state::samples::SAMPLES;

pub struct LoadedModels {
    status: EncoderStatus,
    /// By their addresses, as the downloads are.
    files: HashMap<String, Weights>,
    /// These go on when the run that began them is given up.
    downloads: HashMap<String, Receiver<Result<Vec<u8>>>>,
    runtime: Option<Runtime>,
    /// By [`encoder_key`].
    encoders: HashMap<String, Encoder>,
    engines: HashMap<Model, Engine>,
}

impl LoadedModels {
    /// `status` is told how the loading of a downloaded encoder goes.
    pub fn new(status: EncoderStatus) -> Self {
        Self {
            status,
            files: HashMap::new(),
            downloads: HashMap::new(),
            runtime: None,
            encoders: HashMap::new(),
            engines: HashMap::new(),
        }
    }

    async fn fetch(&mut self, mut addresses: Vec<String>) -> Result<()> {
        addresses.retain(|address| !self.files.contains_key(address));
        for address in &addresses {
            self.downloads.entry(address.clone()).or_insert_with(|| {
                let ((sender, receiver), address) = (oneshot::channel(), address.clone());
                spawn_local(async move { drop(sender.send(download(&address).await)) });
                receiver
            });
        }
        for address in addresses {
            // Two models may share a file.
            let Some(download) = self.downloads.get_mut(&address) else { continue };
            let bytes = download.await?;
            self.downloads.remove(&address);
            let weights = bytes.and_then(|bytes| Weights::from_bytes(&bytes));
            // The others may have failed for the same reason, which may be gone by the next try.
            let weights = weights.inspect_err(|_| self.forget_downloads());
            let name = address.rsplit('/').next().unwrap_or_default();
            let weights = weights.with_context(|| format!("cannot load {name}"))?;
            self.files.insert(address, weights);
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
        let weights = models.iter().flat_map(|model| sources(model)).map(|source| source.address);
        let sample = config.source.sample().filter(|_| config.running().has_photo_model());
        self.fetch(weights.chain(sample.map(|sample| site_path(sample.features))).collect())
            .await?;
        if let Ok(runtime) = self.runtime(backend).await {
            for model in models {
                self.start(&runtime, model).await.ok();
            }
        }
        Ok(())
    }

    pub fn fetched(&self) -> Vec<&'static str> {
        let samples = SAMPLES.iter().map(|sample| sample.features);
        let shipped = self.engines.keys().filter(|model| base(model) == **model);
        let samples = samples.filter(|name| self.files.contains_key(&site_path(name)));
        samples.chain(shipped.flat_map(|model| model.site_files())).collect()
    }

    /// A sample photo's features, if they are from this model's encoder.
    pub fn stored_features(&self, source: &ImageSource, model: Model) -> Option<&Weights> {
        let sample = source.sample().filter(|_| model.capabilities.reads_photos)?;
        self.files.get(&site_path(sample.features))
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
        let own = |Source { role, address }| Some((role, self.files.get(&address)?.clone()));
        let (files, base) =
            (WeightFiles::from_iter(sources(model).into_iter().filter_map(own)), base(model));
        let architecture = files.get(base.name()).map_or(base.encoder, |it| base.encoder_of(it));
        let key = if architecture.name == model.encoder.name {
            encoder_key(model)
        } else {
            architecture.name.into()
        };
        let encoder = match self.encoders.entry(key) {
            Entry::Occupied(loaded) => loaded.into_mut(),
            Entry::Vacant(absent) => {
                let downloads = Arc::new(StoredDownloads(self.status));
                absent.insert(Encoder::load(architecture, &files, downloads, runtime)?)
            }
        };
        yield_now().await;
        stopped.insert(Engine::load(base, encoder, &files)?);
        yield_now().await;
        Ok(())
    }

    pub fn running(&self, model: Model) -> Result<&Engine> {
        self.engines.get(&model).context("the model has not loaded")
    }
}
