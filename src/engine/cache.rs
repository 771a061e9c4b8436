//! Where `reasonscope fetch` keeps what it downloads.

use std::path::PathBuf;

use anyhow::{Context, Result};
use reasonscope_models::download::{Download, Downloads, Piece, Tensors};
use reasonscope_models::pending::Pending;

pub fn home() -> Result<PathBuf> {
    let named = std::env::var_os("REASONSCOPE_CACHE").map(PathBuf::from);
    named
        .or_else(|| Some(dirs::cache_dir()?.join("reasonscope")))
        .context("there is no cache folder; set REASONSCOPE_CACHE")
}

pub fn folder(download: &Download) -> Result<PathBuf> {
    Ok(home()?.join(download.folder()))
}

pub fn read(download: &Download, piece: Piece) -> Result<Vec<u8>> {
    let bytes = std::fs::read(folder(download)?.join(piece.name()));
    let bytes = bytes.ok().context("it has not all been downloaded")?;
    piece.check(&bytes)?;
    Ok(bytes)
}

pub fn tensors(download: &Download) -> Result<Tensors> {
    filled(Tensors::default(), download)
}

fn filled(mut tensors: Tensors, download: &Download) -> Result<Tensors> {
    let add = |piece: Piece| tensors.add(piece.bytes().start, &read(download, piece)?);
    download.pieces().into_iter().try_for_each(add).with_context(|| {
        let (name, megabytes) = (download.name, download.megabytes());
        format!("the model needs its encoder, {megabytes} MB, which `reasonscope fetch {name}` downloads")
    })?;
    Ok(tensors)
}

pub(crate) struct Cache;

impl Downloads for Cache {
    fn tensors(&self, download: &'static Download) -> Pending<'_, Tensors> {
        Box::pin(async { tensors(download) })
    }

    fn quantized_tensors(&self, download: &'static Download) -> Pending<'_, Tensors> {
        Box::pin(async { filled(Tensors::quantized(), download) })
    }
}
