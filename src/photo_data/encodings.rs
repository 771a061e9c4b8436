//! The frozen tower takes seconds a photo, so a data set's encodings are kept on disk.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};
use pollster::block_on;

use crate::engine::photo::{PhotoEye, cache};
use crate::files;
use crate::input::square::Square;
use crate::models::photo::tower::PhotoEncoding;

/// On the CPU, where each thread can take a photo of its own.
static EYE: OnceLock<Result<PhotoEye>> = OnceLock::new();

pub struct Encoded {
    pub encoding: Arc<PhotoEncoding>,
    pub square: Square,
    pub size: [u32; 2],
}

pub fn of(photo: &Path) -> Result<Encoded> {
    let picture = files::read_picture(photo)?;
    let square = Square::of(&picture);
    let encoding = read(square.checksum()).or_else(|_| encode(&square))?;
    Ok(Encoded { encoding: encoding.into(), square, size: picture.size() })
}

/// By the checksum of a square that has been through [`of`].
pub fn read(checksum: u32) -> Result<PhotoEncoding> {
    PhotoEncoding::load(&files::read_weights(&path(checksum)?)?)
}

fn path(checksum: u32) -> Result<std::path::PathBuf> {
    Ok(cache::home()?.join(format!("photo-encodings/{checksum:08x}.safetensors")))
}

/// Read back, so that the first run has the same precision as the later ones.
fn encode(square: &Square) -> Result<PhotoEncoding> {
    let eye = EYE.get_or_init(|| block_on(PhotoEye::open(cache::tensors()?, None)));
    let eye = eye.as_ref().map_err(|error| anyhow!("{error:#}"))?;
    let path = path(square.checksum())?;
    path.parent().map_or(Ok(()), files::create_folder)?;
    files::write_atomically(&path, &block_on(eye.encode(square, |_| ()))?.to_bytes()?)?;
    read(square.checksum())
}
