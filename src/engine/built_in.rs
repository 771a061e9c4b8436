//! Loading with the files in `weights/`, as they were at compile time. The page fetches them instead.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use include_dir::{Dir, include_dir};
use reasonscope_models::architecture::{Architecture, EncoderArchitecture};
use reasonscope_models::registry;
use reasonscope_models::weights::{Provenance, WeightFiles, Weights};

use crate::cache::Cache;
use crate::checkpoint::Checkpoint;
use crate::encoder::{Encoder, required};
use crate::engine::Engine;
use crate::runtime::{Backend, Runtime};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../weights");

pub fn weights(name: &str) -> Result<Weights> {
    let file = FILES.get_file(format!("{name}.safetensors"));
    Weights::from_bytes(
        file.with_context(|| format!("there are no weights called {name}"))?.contents(),
    )
}

/// The built-in encoder or program generator to go with a model's weights. Weights that were made with
/// the first release's still get those, and so still give the same answers.
pub fn companion(name: &str, model: Option<&Provenance>) -> Result<Weights> {
    let fits = |earlier: &Weights| model.is_some_and(|it| it.was_made_with(&earlier.provenance));
    weights(&format!("release-1/{name}")).ok().filter(fits).map_or_else(|| weights(name), Ok)
}

/// All that a model is loaded from. Each of `given` replaces the built-in file of its kind.
pub fn files(model: &'static Architecture, given: &[Checkpoint]) -> Result<WeightFiles> {
    let mut files = WeightFiles::new();
    for Checkpoint(weights) in given {
        let (label, name) =
            (weights.label.as_deref().unwrap_or("a file"), &weights.provenance.model);
        let file = model.files().find(|file| file.name == name);
        let unused = || format!("{label} holds {name:?}, which {} does not use", model.name());
        files.insert(file.with_context(unused)?.name, weights.clone());
    }
    let own = files.get(model.name()).map(|given| given.provenance.clone());
    for file in model.files() {
        if !files.contains_key(file.name) {
            files.insert(file.name, companion(file.name, own.as_ref())?);
        }
    }
    Ok(files)
}

/// An encoder whose download, if it has one, is in the user's cache.
pub async fn encoder(
    architecture: &'static EncoderArchitecture,
    files: &WeightFiles,
    backend: Backend,
) -> Result<Encoder> {
    let runtime = Runtime::open(backend).await?;
    runtime.load(|runtime| Encoder::load(architecture, files, Arc::new(Cache), runtime))
}

pub async fn engine(
    model: &'static Architecture,
    files: &WeightFiles,
    backend: Backend,
) -> Result<Engine> {
    let architecture = model.encoder_of(required(files, model.name())?);
    Runtime::open(backend).await?.load(|runtime| {
        Engine::load(model, &Encoder::load(architecture, files, Arc::new(Cache), runtime)?, files)
    })
}

impl Checkpoint {
    /// One of the files that are built into the library, such as `snmn-caps` or `encoder`.
    pub fn built_in(name: &str) -> Result<Self> {
        weights(name).map(Self)
    }
}

impl Engine {
    /// Loads a model from the weights that are built into the library, by the name that `--model`
    /// takes. To see, `photo` also needs the encoder that `reasonscope fetch photo` downloads.
    pub async fn new(model: &str, backend: Backend) -> Result<Self> {
        let model = registry::model(model)?;
        engine(model, &files(model, &[])?, backend).await
    }

    /// Loads the model whose weights are among `checkpoints`. Any others replace its built-in encoder,
    /// program generator or word vectors. An encoder that the model was not trained on is an error.
    pub async fn from_checkpoints(checkpoints: &[Checkpoint], backend: Backend) -> Result<Self> {
        let models = checkpoints.iter().filter_map(|it| registry::model(it.architecture()).ok());
        let [model] = Vec::from_iter(models)[..] else {
            bail!("exactly one of the checkpoints must be a model's")
        };
        engine(model, &files(model, checkpoints)?, backend).await
    }
}
