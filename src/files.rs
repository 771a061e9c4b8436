//! Reading and writing files, with errors that name the file.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use image::{ImageFormat, RgbImage};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::input::picture::Picture;
use crate::models::weights::Weights;

fn read<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    let parsed = std::fs::read(path).map_err(Into::into).and_then(|bytes| parse(&bytes));
    parsed.with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_text(path: &Path) -> Result<String> {
    read(path, |bytes| Ok(encoding_rs::UTF_8.decode(bytes).0.into_owned()))
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read_text(path)?)
        .with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_picture(path: &Path) -> Result<Picture> {
    read(path, Picture::decode)
}

pub fn read_weights(path: &Path) -> Result<Weights> {
    read(path, Weights::from_bytes)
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
        let mut file = std::fs::File::create(&unfinished)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        std::fs::rename(unfinished, path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
