//! An image file as a user brings it -> the pixels that the encoder reads.

use std::io::Cursor;

use anyhow::{Result, anyhow, ensure};
use image::imageops::{FilterType, resize, thumbnail};
use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Rgb, RgbImage, Rgba,
};

pub const INPUT_WIDTH: u32 = 240;
pub const INPUT_HEIGHT: u32 = 160;

const MAX_MEGAPIXELS: u64 = 64;
/// The gray of CLEVR's floor. It is the encoder's zero, and it shows through transparent pixels.
const FLOOR_GRAY: f32 = 120.0;

/// A decoded, upright image.
#[derive(Clone)]
pub struct Picture(pub(crate) RgbImage);

impl Picture {
    /// Reads a PNG, JPEG, WebP, GIF or BMP file, whatever its name.
    pub fn decode(file: &[u8]) -> Result<Self> {
        ensure!(!file.is_empty(), "the image file is empty");
        let explain = |error: ImageError| match error {
            ImageError::Unsupported(_) => anyhow!(
                "the file is not an image in a format that can be read; use PNG, JPEG, WebP, GIF or BMP"
            ),
            other => anyhow!("the image is damaged or cut short ({other})"),
        };
        let reader = ImageReader::new(Cursor::new(file)).with_guessed_format()?;
        let mut decoder = reader.into_decoder().map_err(explain)?;
        let (width, height) = decoder.dimensions();
        ensure!(
            (1..=MAX_MEGAPIXELS * 1_000_000).contains(&(u64::from(width) * u64::from(height))),
            "the image is {width} × {height}; the limits are one pixel and {MAX_MEGAPIXELS} megapixels"
        );
        let orientation = decoder.orientation().map_err(explain)?;
        let mut image = DynamicImage::from_decoder(decoder).map_err(explain)?;
        image.apply_orientation(orientation);
        Ok(Self(flatten(image)))
    }

    /// Width and height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.0.dimensions().into()
    }

    /// As a PNG file, shrunk by a whole factor until no side is over `longest`.
    pub(crate) fn png(&self, longest: u32) -> Vec<u8> {
        let [width, height] = self.size();
        let shrink = width.max(height).div_ceil(longest);
        let small = thumbnail(&self.0, width.div_ceil(shrink), height.div_ceil(shrink));
        let mut png = Cursor::new(Vec::new());
        small.write_to(&mut png, ImageFormat::Png).expect("a PNG can be written to memory");
        png.into_inner()
    }

    /// With these parts painted the floor's gray.
    #[cfg(feature = "web")]
    pub(crate) fn covered(&self, covers: &[crate::Bounds]) -> Self {
        let (mut image, [columns, rows]) = (self.0.clone(), self.size());
        for &crate::Bounds([x, y, width, height]) in covers {
            for row in y..y.saturating_add(height).min(rows) {
                for column in x..x.saturating_add(width).min(columns) {
                    image[(column, row)] = Rgb([FLOOR_GRAY as u8; 3]);
                }
            }
        }
        Self(image)
    }

    /// `[INPUT_HEIGHT, INPUT_WIDTH, 3]`. An image that is not 3:2 is stretched.
    pub(crate) fn encoder_input(&self) -> Vec<f32> {
        let small = resize(&self.0, INPUT_WIDTH, INPUT_HEIGHT, FilterType::Triangle);
        small.iter().map(|&level| normalize(level.into())).collect()
    }
}

/// A level from 0 to 255 -> the encoder's scale.
pub(crate) fn normalize(level: f32) -> f32 {
    (level - FLOOR_GRAY) / 32.0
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
        let input = |color| Picture::decode(&png(color)).unwrap().encoder_input();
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
