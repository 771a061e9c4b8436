//! Pictures in and out of the browser.

use std::io::Cursor;

use anyhow::{Context, Result, anyhow};
use gloo_file::{Blob, File, ObjectUrl};
use image::ImageFormat;
use image::imageops::thumbnail;

use crate::input::picture::Picture;

const MAX_PREVIEW_SIDE: u32 = 1440;

pub async fn read(file: web_sys::File) -> Result<Picture> {
    let file = File::from(file);
    let bytes = gloo_file::futures::read_as_bytes(&file).await.map_err(|error| anyhow!("{error}"));
    bytes
        .and_then(|bytes| Picture::decode(&bytes))
        .with_context(|| format!("cannot read “{}”", file.name()))
}

/// An address for the decoded pixels, so that the page shows just what the model was given.
/// It stops working when its last clone is dropped.
pub fn preview(picture: &Picture) -> ObjectUrl {
    let [width, height] = picture.size();
    let shrink = width.max(height).div_ceil(MAX_PREVIEW_SIDE);
    let small = thumbnail(&picture.0, width.div_ceil(shrink), height.div_ceil(shrink));
    let mut png = Cursor::new(Vec::new());
    small.write_to(&mut png, ImageFormat::Png).expect("a PNG can be written to memory");
    Blob::new_with_options(png.get_ref().as_slice(), Some("image/png")).into()
}
