//! Reading and writing files, with errors that name the file.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result};
use encoding_rs::UTF_8;
use image::{ImageFormat, RgbImage};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::input::limits::Limit;
use crate::input::picture::Picture;
use crate::models::weights::Weights;

pub fn read<T>(path: &Path, limit: Limit, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    let read = || {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        limit.check(size)?;
        // A pipe has no size.
        let mut bytes = Vec::with_capacity(size as usize);
        limit.check(file.take(limit.bytes() + 1).read_to_end(&mut bytes)? as u64)?;
        parse(&bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_text(path: &Path) -> Result<String> {
    read(path, Limit::JSON, |bytes| Ok(UTF_8.decode(bytes).0.into_owned()))
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    read(path, Limit::JSON, |bytes| Ok(serde_json::from_str(&UTF_8.decode(bytes).0)?))
}

pub fn read_picture(path: &Path) -> Result<Picture> {
    read(path, Limit::IMAGE, Picture::decode)
}

pub fn read_weights(path: &Path) -> Result<Weights> {
    read(path, Limit::WEIGHTS, Weights::from_bytes)
}

pub fn create_folder(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path).with_context(|| format!("cannot create {}", path.display()))
}

pub fn write_png(path: &Path, image: &RgbImage) -> Result<()> {
    image
        .save_with_format(path, ImageFormat::Png)
        .with_context(|| format!("cannot write {}", path.display()))
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write_atomically(path, &serde_json::to_vec(value)?)
}

/// The file is either as it was or wholly new, even if the program is killed.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let unfinished = path.with_added_extension("unfinished");
        let mut file = File::create(&unfinished)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        std::fs::rename(unfinished, path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
