//! The models that a worker has loaded. They run on the CPU, and share their encoders.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use anyhow::{Context, Result};
use pollster::block_on;
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_engine::{Encoder, Engine, Runtime};
use reasonscope_models::architecture::EncoderArchitecture;
use reasonscope_models::download::{Download, Downloads, Tensors};
use reasonscope_models::pending::Pending;
use reasonscope_models::registry;
use reasonscope_models::weights::{WeightFiles, Weights};

use super::pin::{Pin, Snapshot};

#[derive(Default)]
pub struct Models {
    /// For the next model.
    pub files: WeightFiles,
    site_copy: SiteCopy,
    /// By their architectures' names and their weights' fingerprints.
    encoders: HashMap<(&'static str, Option<u32>), Encoder>,
    pub engines: Vec<Engine>,
    /// A pinned scene's. All the models that one worker shows read through one encoder.
    pinned: Option<(usize, FeatureMap)>,
}

/// The site's copy of an encoder that is another project's.
#[derive(Default)]
struct SiteCopy(Vec<u8>);

impl Downloads for SiteCopy {
    fn tensors(&self, _: &'static Download) -> Pending<'_, Tensors> {
        let mut tensors = Tensors::default();
        Box::pin(async move { tensors.add(0, &self.0).map(|()| tensors) })
    }
}

impl Models {
    pub fn keep(&mut self, address: &str, file: &[u8]) -> Result<()> {
        let mut downloads = registry::encoders().into_iter().filter_map(|encoder| encoder.download);
        if downloads.any(|download| registry::site_path(download.name) == address) {
            self.site_copy = SiteCopy(file.into());
        } else {
            let weights = Weights::from_bytes(file)?;
            self.files.insert(registry::weights_file(&weights.provenance.model)?.name, weights);
        }
        Ok(())
    }

    pub fn load(&mut self) -> Result<()> {
        let model = registry::models().find(|model| self.files.contains_key(model.name()));
        let model = model.context("none of the files holds a model")?;
        let encoder = self.encoder(model.encoder_of(&self.files[model.name()]))?;
        self.engines.push(Engine::load(model, &encoder, &std::mem::take(&mut self.files))?);
        Ok(())
    }

    pub fn encoder(&mut self, architecture: &'static EncoderArchitecture) -> Result<Encoder> {
        let weights = architecture.weights.and_then(|file| self.files.get(file.name));
        let site_copy = Arc::new(std::mem::take(&mut self.site_copy));
        Ok(match self.encoders.entry((architecture.name, weights.map(Weights::fingerprint))) {
            Entry::Occupied(loaded) => loaded.get().clone(),
            Entry::Vacant(absent) => absent
                .insert(Encoder::load(architecture, &self.files, site_copy, &Runtime::CPU)?)
                .clone(),
        })
    }

    pub fn show(&mut self, model: usize, pin: &Pin) -> Result<Snapshot> {
        let engine = self.engines.get(model).context("the model has not loaded")?;
        Snapshot::new(engine, features(&mut self.pinned, engine, pin)?, pin)
    }

    pub fn snapshot(&mut self, engine: &Engine, pin: &Pin) -> Result<Snapshot> {
        Snapshot::new(engine, features(&mut self.pinned, engine, pin)?, pin)
    }
}

fn features<'a>(
    kept: &'a mut Option<(usize, FeatureMap)>,
    engine: &Engine,
    pin: &Pin,
) -> Result<&'a FeatureMap> {
    kept.take_if(|(scene, _)| *scene != pin.scene);
    Ok(match kept {
        Some((_, features)) => features,
        none => &none.insert((pin.scene, block_on(engine.encoder().encode(&pin.picture()))?)).1,
    })
}
