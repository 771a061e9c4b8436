//! The options that choose a model, its weights and where it runs.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use crate::engine::weights::built_in_files;
use crate::engine::{Backend, Engine, Eye};
use crate::files;
use crate::models::config::Model;
use crate::models::encoder;
use crate::models::weights::WeightFiles;

#[derive(Args)]
pub struct ModelOptions {
    /// snmn-caps, snmn, mac-caps, mac, lg-cosatt, lg-bisatt, iep or photo
    #[arg(long, default_value = Model::default().name())]
    model: String,
    /// Where to run it [default: a hardware GPU if there is one, else the CPU]
    #[arg(long)]
    backend: Option<BackendName>,
    /// Weights to use in place of the built-in ones of the same name; may be repeated
    #[arg(long, value_name = "FILE")]
    weights: Vec<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum BackendName {
    Gpu,
    Cpu,
}

impl ModelOptions {
    pub fn engine(&self) -> Result<Engine> {
        let (model, weights) = self.files()?;
        self.start(model, &weights)
    }

    pub fn files(&self) -> Result<(Model, WeightFiles)> {
        let model = Model::from_name(&self.model)?;
        let mut weights = built_in_files(model)?;
        for path in &self.weights {
            let given = files::read_weights(path)?;
            let name = given.provenance.model.clone();
            let replaced = weights.get_mut(name.as_str());
            *replaced.with_context(|| {
                format!("{} holds {name:?}, which {} does not use", path.display(), self.model)
            })? = given;
        }
        Ok((model, weights))
    }

    pub fn start(&self, model: Model, weights: &WeightFiles) -> Result<Engine> {
        let backend = match self.backend {
            None => Backend::Auto,
            Some(BackendName::Gpu) => Backend::Gpu,
            Some(BackendName::Cpu) => Backend::Cpu,
        };
        let eye = pollster::block_on(Eye::open(&weights[encoder::NAME], backend))?;
        Engine::with_weights(eye, model, weights)
    }
}
