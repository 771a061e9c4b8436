//! `copy-to-site resnet|photo CACHE SITE` adds an encoder to a built page: the ResNet at half precision,
//! or the photo encoder's pieces in 8 bits. It shares the cache with `reasonscope fetch`, and gets what
//! that lacks with curl.

use std::fs;
use std::path::Path;
use std::process::{self, Command};

use anyhow::{Context, Result, bail, ensure};
use reasonscope_downloads::download::{Download, Piece};
use reasonscope_downloads::owl_vit::OWL_VIT;
use reasonscope_downloads::resnet::RESNET_18;
use reasonscope_downloads::tensors::Tensors;

fn main() -> Result<()> {
    let [_, name, cache, site] = &Vec::from_iter(std::env::args_os())[..] else {
        bail!("usage: copy-to-site resnet|photo CACHE SITE")
    };
    let download = [&RESNET_18, &OWL_VIT].into_iter().find(|download| download.name == name);
    let (download, site) = (download.context("there is no such encoder")?, Path::new(site));
    let cache = Path::new(cache).join(download.folder());
    let read = |piece: Piece| {
        let kept =
            fs::read(cache.join(piece.name())).ok().filter(|bytes| piece.check(bytes).is_ok());
        kept.map_or_else(|| fetch(download, piece, &cache), Ok)
    };
    if download.quantized.is_some() {
        let (folder, contents) = (site.join(download.folder()), read(download.pieces()[0])?);
        fs::create_dir_all(&folder)?;
        for piece in download.pieces() {
            let small = Tensors::quantize(&contents, piece.bytes().start, &read(piece)?)?;
            download.quantized(piece).check(&small)?;
            fs::write(folder.join(download.quantized(piece).name()), small)?;
        }
        return Ok(());
    }
    let mut tensors = Tensors::default();
    for piece in download.pieces() {
        tensors.add(piece.bytes().start, &read(piece)?)?;
    }
    let path = site.join(format!("weights/{}.safetensors", download.name));
    Ok(fs::write(path, tensors.to_half_precision()?)?)
}

fn fetch(download: &Download, piece: Piece, cache: &Path) -> Result<Vec<u8>> {
    let reply = Command::new("curl")
        .args([
            "--fail",
            "--silent",
            "--show-error",
            "--location",
            "--connect-timeout",
            "20",
            "--max-time",
            "600",
            "--retry",
            "3",
        ])
        .args([
            "--header",
            &format!("Range: {}", piece.range_header()),
            &download.address_in(download.home),
        ])
        .output()
        .context("cannot run curl")?;
    ensure!(reply.status.success(), "{}", String::from_utf8_lossy(&reply.stderr).trim());
    piece.check(&reply.stdout)?;
    // Renamed into place, since `reasonscope fetch` may be reading the same folder.
    let unfinished = cache.join(format!("{}.unfinished", process::id()));
    fs::create_dir_all(cache)?;
    fs::write(&unfinished, &reply.stdout)?;
    fs::rename(unfinished, cache.join(piece.name()))?;
    Ok(reply.stdout)
}
