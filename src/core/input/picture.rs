//! An image file as a user brings it -> the pixels that the encoder reads.

use std::io::Cursor;

use anyhow::{Result, anyhow, ensure};
use image::codecs::jpeg::JpegEncoder;
use image::imageops::thumbnail;
use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Rgb, RgbImage, Rgba,
};

use super::color_profile::convert_to_srgb;
use super::limits::Limit;
use crate::boxes::bounds::Bounds;

pub const INPUT_WIDTH: u32 = 240;
pub const INPUT_HEIGHT: u32 = 160;

const MAX_MEGAPIXELS: u64 = 64;
const MAX_SIDE: u32 = 30_000;
const LONGEST_SIDE_SHOWN: u32 = 1440;
/// The gray of CLEVR's floor. It is the encoder's zero, and it shows through transparent pixels.
pub const FLOOR_GRAY: f32 = 120.0;

/// A decoded, upright image.
#[derive(Clone)]
pub struct Picture(#[doc(hidden)] pub RgbImage);

impl Picture {
    /// Reads a PNG, JPEG, WebP, GIF or BMP file, whatever its name.
    pub fn decode(file: &[u8]) -> Result<Self> {
        ensure!(!file.is_empty(), "the image file is empty");
        Limit::IMAGE.check(file.len() as u64)?;
        let explain = |error: ImageError| match error {
            ImageError::Unsupported(_) => unreadable_format(file),
            other => anyhow!("the image is damaged or cut short ({other})"),
        };
        let reader = ImageReader::new(Cursor::new(file)).with_guessed_format()?;
        let mut decoder = reader.into_decoder().map_err(explain)?;
        let (width, height) = decoder.dimensions();
        ensure!(
            (1..=MAX_MEGAPIXELS * 1_000_000).contains(&(u64::from(width) * u64::from(height)))
                && width.max(height) <= MAX_SIDE,
            "the image is {width} × {height}; the limits are {MAX_MEGAPIXELS} megapixels, and 1 to {MAX_SIDE} pixels a side"
        );
        ensure!(
            !is_unfinished_jpeg(file),
            "the image is damaged or cut short (its end is missing)"
        );
        let orientation = decoder.orientation().map_err(explain)?;
        let profile = decoder.icc_profile().ok().flatten();
        let mut image = DynamicImage::from_decoder(decoder).map_err(explain)?;
        image.apply_orientation(orientation);
        let mut image = flatten(image);
        if let Some(profile) = profile {
            convert_to_srgb(&mut image, &profile);
        }
        Ok(Self(image))
    }

    /// Width and height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.0.dimensions().into()
    }

    /// Shrunk by a whole factor if it is large.
    #[doc(hidden)]
    pub fn shown(&self) -> RgbImage {
        let [width, height] = self.size();
        let shrink = width.max(height).div_ceil(LONGEST_SIDE_SHOWN);
        thumbnail(&self.0, width.div_ceil(shrink), height.div_ceil(shrink))
    }

    #[doc(hidden)]
    pub fn part(&self, Bounds([x, y, width, height]): Bounds) -> Self {
        Self(image::imageops::crop_imm(&self.0, x, y, width, height).to_image())
    }

    /// A PNG file to show.
    #[doc(hidden)]
    pub fn png(&self) -> Vec<u8> {
        let mut png = Cursor::new(Vec::new());
        self.shown().write_to(&mut png, ImageFormat::Png).expect("a PNG can be written to memory");
        png.into_inner()
    }
}

/// A level from 0 to 255 -> the encoder's scale.
pub fn normalize(level: f32) -> f32 {
    (level - FLOOR_GRAY) / 32.0
}

/// The image as it is after being saved as a JPEG.
pub fn through_jpeg(image: &RgbImage, quality: u8) -> Result<RgbImage> {
    let mut file = Vec::new();
    JpegEncoder::new_with_quality(&mut file, quality).encode_image(image)?;
    Ok(Picture::decode(&file)?.0)
}

fn unreadable_format(file: &[u8]) -> anyhow::Error {
    let kind = infer::get(file).map(|kind| kind.extension().to_uppercase());
    match kind.as_deref() {
        Some("HEIF") => anyhow!(
            "the file is a HEIC photo, which cannot be read; export it as JPEG, or take a screenshot of it"
        ),
        Some(kind) => anyhow!(
            "this kind of {kind} file cannot be read; save it as PNG or JPEG, or take a screenshot of it"
        ),
        None => anyhow!(
            "the file is not an image in a format that can be read; use PNG, JPEG, WebP, GIF or BMP"
        ),
    }
}

/// The decoder would fill in the missing part without a word. An embedded preview has a start and
/// an end of its own.
fn is_unfinished_jpeg(file: &[u8]) -> bool {
    let (start, end) = ([0xff, 0xd8, 0xff], [0xff, 0xd9]);
    let count = |marker: &[u8]| file.windows(marker.len()).filter(|bytes| *bytes == marker).count();
    file.starts_with(&start) && count(&end) < count(&start)
}

fn flatten(image: DynamicImage) -> RgbImage {
    if !image.color().has_alpha() {
        return image.into_rgb8();
    }
    let image = image.into_rgba8();
    RgbImage::from_fn(image.width(), image.height(), |x, y| {
        let Rgba([color @ .., alpha]) = image[(x, y)];
        let opacity = f32::from(alpha) / 255.0;
        Rgb(color
            .map(|level| (FLOOR_GRAY + (f32::from(level) - FLOOR_GRAY) * opacity).round() as u8))
    })
}

#[cfg(test)]
mod tests {
    use image::RgbaImage;

    use super::*;

    fn png(color: [u8; 4]) -> Vec<u8> {
        let mut file = Cursor::new(Vec::new());
        RgbaImage::from_pixel(30, 20, Rgba(color)).write_to(&mut file, ImageFormat::Png).unwrap();
        file.into_inner()
    }

    #[test]
    fn color_under_transparent_pixels_does_not_reach_the_model() {
        let input = |color| Picture::decode(&png(color)).unwrap().0;
        assert_eq!(input([255, 0, 0, 0]), input([0, 0, 255, 0]));
        assert_ne!(input([255, 0, 0, 255]), input([0, 0, 255, 255]));
    }

    #[test]
    fn unreadable_files_are_explained() {
        let complaint = |file: &[u8]| Picture::decode(file).err().unwrap().to_string();
        assert!(complaint(b"").contains("empty"));
        assert!(complaint(b"just some text").contains("use PNG"));
        assert!(complaint(&png([1, 2, 3, 255])[..60]).contains("damaged"));
    }
}
