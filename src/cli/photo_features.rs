//! The photo encoder takes seconds a photo, so the features of a data set's photos are kept on disk.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use pollster::block_on;
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_data::files;
use reasonscope_engine::{Backend, Encoder, built_in, cache};
use reasonscope_models::weights::{WeightFiles, Weights};
use reasonscope_models::{registry, stored_features};

use crate::weights_files;

/// The encoder of the model that reads photos, or the one with this name. It is on the CPU, where each
/// thread can take a photo of its own, and its download is not read until a photo needs it.
pub fn encoder(name: Option<&str>) -> Result<Encoder> {
    let model = registry::models().find(|model| model.capabilities.reads_photos);
    let usual = model.context("no model reads photos")?.encoder;
    let architecture = name.map_or(Ok(usual), registry::encoder)?;
    block_on(built_in::encoder(architecture, &WeightFiles::new(), Backend::Cpu))
}

pub fn of(encoder: &Encoder, photo: &Path) -> Result<FeatureMap> {
    let crops = encoder.network().crops(&files::read_picture(photo)?);
    let read = || stored_features::load(&stored(encoder, crops[0].checksum())?, &crops[0]);
    read().or_else(|_| {
        let (features, path) = (
            block_on(encoder.network().encode(&crops, &|_| ()))?,
            path(encoder, crops[0].checksum())?,
        );
        path.parent().map_or(Ok(()), files::create_folder)?;
        files::write_atomically(&path, &stored_features::to_bytes(&features)?)?;
        // Read back, so that the first run has the same precision as the later ones.
        read()
    })
}

/// By the checksum of a crop that has been through [`of`].
pub fn stored(encoder: &Encoder, checksum: u32) -> Result<Weights> {
    weights_files::read(&path(encoder, checksum)?)
}

fn path(encoder: &Encoder, checksum: u32) -> Result<PathBuf> {
    let name = encoder.name().unwrap_or_default();
    Ok(cache::home()?.join(format!("photo-encodings/{name}-{checksum:08x}.safetensors")))
}
