//! The frozen encoder's grid for each training image. Encoding takes minutes, so it is cached.

use std::path::Path;

use anyhow::Result;
use indicatif::ParallelProgressIterator;
use rayon::prelude::*;

use super::augment::augment;
use super::dataset::Dataset;
use super::progress;
use crate::files;
use crate::models::encoder::Encoder;
use crate::models::grid::{FEATURES, GRID};
use crate::models::weights::Weights;
use crate::world::random::Random;

pub const GRID_LENGTH: usize = GRID.cells() * FEATURES;

/// `[images, GRID.cells(), FEATURES]`. The cache in `folder` is named after all that it depends on.
pub fn encode(data: &Dataset, encoder: &Weights, seed: u64, folder: &Path) -> Result<Vec<f32>> {
    let (version, weights) = (env!("CARGO_PKG_VERSION"), crc32fast::hash(&encoder.to_bytes()?));
    let cache = folder.join(format!("{version}-{:08x}-{weights:08x}-{seed}.grids", data.checksum));
    if let Ok(bytes) = std::fs::read(&cache)
        && bytes.len() == data.scenes.len() * GRID_LENGTH * size_of::<f32>()
    {
        return Ok(bytemuck::pod_collect_to_vec(&bytes));
    }

    let encoder = Encoder::load(encoder)?;
    let mut grids = vec![0.0; data.scenes.len() * GRID_LENGTH];
    let images = grids.par_chunks_mut(GRID_LENGTH).enumerate();
    images.progress_with(progress::bar(data.scenes.len(), "encoding")).try_for_each(
        |(index, grid)| {
            let pixels =
                augment(data.picture(index)?, false, &mut Random::new(!seed, index as u64))?;
            grid.copy_from_slice(&encoder.encode(&pixels).grid);
            anyhow::Ok(())
        },
    )?;
    files::create_folder(folder)?;
    files::write_atomically(&cache, bytemuck::cast_slice(&grids))?;
    Ok(grids)
}
