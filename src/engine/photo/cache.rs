//! Where `reasonscope fetch photo` keeps the photo encoder.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::models::photo::checkpoint::{MEGABYTES, Piece, Tensors};

pub fn home() -> Result<PathBuf> {
    let named = std::env::var_os("REASONSCOPE_CACHE").map(PathBuf::from);
    named
        .or_else(|| Some(dirs::cache_dir()?.join("reasonscope")))
        .context("there is no cache folder; set REASONSCOPE_CACHE")
}

pub fn folder() -> Result<PathBuf> {
    Ok(home()?.join("photo-encoder"))
}

pub fn read(piece: Piece) -> Result<Vec<u8>> {
    let bytes = std::fs::read(folder()?.join(piece.name()))
        .ok()
        .context("it has not all been downloaded")?;
    piece.check(&bytes)?;
    Ok(bytes)
}

pub fn tensors() -> Result<Tensors> {
    let mut tensors = Tensors::default();
    Piece::all().try_for_each(|piece| tensors.add(piece.bytes().start, &read(piece)?)).with_context(|| {
        format!("the photo model needs its encoder, {MEGABYTES} MB, which `reasonscope fetch photo` downloads")
    })?;
    Ok(tensors)
}
