//! The models that the visitor has chosen so far. Each is fetched when it is first needed, and they
//! all share one encoder.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use crate::engine::{Backend, Engine, Eye};
use crate::models::config::Model;
use crate::models::encoder;
use crate::models::weights::Weights;

#[derive(Default)]
pub struct Networks {
    files: HashMap<&'static str, Weights>,
    eye: Option<Arc<Eye>>,
    engines: HashMap<Model, Engine>,
}

impl Networks {
    pub async fn fetch(&mut self, models: &[Model]) -> Result<()> {
        for name in [encoder::NAME].into_iter().chain(models.iter().map(|model| model.name())) {
            if let Entry::Vacant(missing) = self.files.entry(name) {
                let file = format!("{name}.safetensors");
                missing
                    .insert(download(&file).await.with_context(|| format!("cannot load {file}"))?);
            }
        }
        Ok(())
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
    pub fn engine(&mut self, eye: &Arc<Eye>, model: Model) -> Result<&Engine> {
        Ok(match self.engines.entry(model) {
            Entry::Occupied(running) => running.into_mut(),
            Entry::Vacant(stopped) => stopped.insert(Engine::with_weights(
                Arc::clone(eye),
                model,
                &self.files[model.name()],
            )?),
        })
    }

    pub fn running(&self, model: Model) -> Option<&Engine> {
        self.engines.get(&model)
    }
}

async fn download(file: &str) -> Result<Weights> {
    // Always revalidated, so that new code never meets old weights.
    let request = gloo_net::http::Request::get(&format!("weights/{file}"));
    let response = request.cache(web_sys::RequestCache::NoCache).send().await?;
    ensure!(response.ok(), "the server answered {} {}", response.status(), response.status_text());
    Weights::from_bytes(&response.binary().await?)
}
