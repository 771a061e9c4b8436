//! Makes models of the weights files that a visitor brings.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use reasonscope_engine::{Encoder, Engine, Runtime};
use reasonscope_models::registry::{self, site_path};
use reasonscope_models::weights::{WeightFiles, Weights};

use crate::runtime::encoder_status::EncoderStatus;
use crate::runtime::images::BlobUrl;
use crate::runtime::network::download;
use crate::runtime::stored_downloads::StoredDownloads;
use crate::state::models::Model;
use crate::state::own_models::{self, Source};

pub struct BroughtWeights {
    name: String,
    weights: Weights,
    /// Of a copy, because a run that is still going replaces its file.
    url: BlobUrl,
}

impl BroughtWeights {
    pub fn read(name: String, bytes: &[u8]) -> Result<Self> {
        let mut weights = Weights::from_bytes(bytes)?;
        registry::weights_file(&weights.provenance.model)?;
        weights.label = Some(format!("“{name}”"));
        Ok(Self { name, weights, url: BlobUrl::new(bytes, "application/octet-stream") })
    }

    fn holds(&self) -> &str {
        &self.weights.provenance.model
    }
}

/// A model for each file that holds one. The others replace its encoder, program generator or word vectors.
pub async fn adopt(files: Vec<BroughtWeights>, status: EncoderStatus) -> Result<Vec<Model>> {
    let mut models = Vec::new();
    for file in &files {
        if let Ok(base) = registry::model(file.holds()) {
            let model = adopt_one(base, file, &files, status).await;
            models.push(model.with_context(|| format!("cannot use “{}”", file.name))?);
        }
    }
    ensure!(
        !models.is_empty(),
        "“{}” holds “{}”, which is only part of a model; bring it together with the model’s own file",
        files[0].name,
        files[0].holds()
    );
    // The models read from their addresses for as long as the page lives.
    files.into_iter().for_each(|file| std::mem::forget(file.url));
    Ok(models)
}

async fn adopt_one(
    base: Model,
    own: &BroughtWeights,
    all: &[BroughtWeights],
    status: EncoderStatus,
) -> Result<Model> {
    let (mut files, mut sources, mut checksum) = (WeightFiles::new(), Vec::new(), 0_u32);
    for role in base.files().map(|file| file.name) {
        let (address, weights) =
            match [own].into_iter().chain(all).find(|file| file.holds() == role) {
                Some(brought) => (brought.url.0.clone(), brought.weights.clone()),
                None => companion(role, &own.weights).await?,
            };
        checksum =
            checksum.rotate_left(1) ^ weights.fingerprint() ^ weights.temperature().to_bits();
        sources.push(Source { role, address });
        files.insert(role, weights);
    }
    // Loading it now shows any misfit before it joins the menu.
    let downloads = Arc::new(StoredDownloads(status));
    let encoder = Encoder::load(base.encoder_of(&own.weights), &files, downloads, &Runtime::CPU)?;
    Engine::load(base, &encoder, &files)?;
    Ok(own_models::add(base, (&own.name, &own.weights), checksum, sources))
}

/// The site's file to go with a model, as `built_in::companion` chooses it.
async fn companion(name: &str, model: &Weights) -> Result<(String, Weights)> {
    let fetch = async |name: &str| {
        let address = site_path(name);
        let weights = download(&address).await.and_then(|bytes| Weights::from_bytes(&bytes));
        anyhow::Ok((address, weights.with_context(|| format!("cannot load {name}.safetensors"))?))
    };
    let fits =
        |(_, companion): &(String, Weights)| model.provenance.was_made_with(&companion.provenance);
    let current = fetch(name).await?;
    if fits(&current) || model.provenance.encoder().is_none() {
        return Ok(current);
    }
    Ok(fetch(&format!("release-1/{name}")).await.ok().filter(fits).unwrap_or(current))
}
