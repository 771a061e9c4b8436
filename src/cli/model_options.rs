//! The options that choose a model, its weights and where it runs.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use pollster::block_on;
use reasonscope_engine::{Backend, Checkpoint, Encoder, Engine, built_in};
use reasonscope_models::architecture::Architecture;
use reasonscope_models::registry;
use reasonscope_models::weights::WeightFiles;

use crate::weights_files;

#[derive(Args)]
pub struct ModelOptions {
    #[arg(long, default_value = registry::default_model().name(), help = model_names())]
    model: String,
    /// Where to run it [default: a hardware GPU if there is one, else the CPU]
    #[arg(long)]
    backend: Option<BackendName>,
    /// Weights to use in place of the built-in ones of the same name; may be repeated
    #[arg(long, value_name = "FILE")]
    weights: Vec<PathBuf>,
    /// For photo: keep the encoder's weights in 32 bits, and not in 8
    #[arg(long)]
    exact_encoder: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum BackendName {
    Gpu,
    Cpu,
}

pub fn model_names() -> String {
    format!("One of {}", Vec::from_iter(registry::models().map(Architecture::name)).join(", "))
}

impl ModelOptions {
    pub fn architecture(&self) -> Result<&'static Architecture> {
        registry::model(&self.model)
    }

    pub fn files(&self) -> Result<WeightFiles> {
        let model = self.architecture()?;
        let given = self.weights.iter().map(|path| weights_files::read(path).map(Checkpoint));
        let mut files = built_in::files(model, &given.collect::<Result<Vec<_>>>()?)?;
        if let Some(own) = files.get_mut(model.name()).filter(|_| self.exact_encoder) {
            ensure!(model.capabilities.reads_photos, "only the photo encoder is ever in 8 bits");
            own.provenance.recipe["features"] = model.other_encoders[0].name.into();
        }
        Ok(files)
    }

    pub fn engine(&self) -> Result<Engine> {
        self.engine_from(&self.files()?)
    }

    pub fn engine_on_cpu(&self) -> Result<Engine> {
        ensure!(
            self.backend() != Backend::Gpu,
            "only the CPU keeps its tensors; leave out --backend gpu"
        );
        block_on(built_in::engine(self.architecture()?, &self.files()?, Backend::Cpu))
    }

    pub fn engine_from(&self, files: &WeightFiles) -> Result<Engine> {
        block_on(built_in::engine(self.architecture()?, files, self.backend()))
    }

    /// The model's encoder alone, which therefore need not be the one that it was trained on.
    pub fn encoder(&self) -> Result<Encoder> {
        block_on(built_in::encoder(self.architecture()?.encoder, &self.files()?, self.backend()))
    }

    fn backend(&self) -> Backend {
        match self.backend {
            None => Backend::Auto,
            Some(BackendName::Gpu) => Backend::Gpu,
            Some(BackendName::Cpu) => Backend::Cpu,
        }
    }
}
