//! Changes a training image as users' copies have been changed: cropped, rescaled, blurred, compressed.

use anyhow::Result;
use glam::{Vec2, Vec3A};
use image::RgbImage;
use image::imageops::{FilterType, resize};
use reasonscope_core::extent::Extent;
use reasonscope_core::input::picture::{Picture, through_jpeg};
use reasonscope_core::random::Random;

/// Returns `[extent.cells(), 3]` levels, from 0 to 255.
pub fn augment(
    Picture(mut image): Picture,
    extent: Extent,
    mirrored: bool,
    random: &mut Random,
) -> Result<Vec<f32>> {
    let copy = Copying::draw(mirrored, random);
    if let Some(width) = copy.width {
        image = resize(&image, width, width * 2 / 3, FilterType::Triangle);
    }
    if let Some(quality) = copy.quality {
        image = through_jpeg(&image, quality)?;
    }
    let pixels = refocus(&reframe(&image, extent, &copy), extent.columns, random);

    let gain = random.between(0.9, 1.1);
    let tint = Vec3A::from([(); 3].map(|()| gain + random.jitter(0.02)));
    let saturation = random.between(0.85, 1.15);
    let grain = random.between(-3.0, 3.0).max(0.5);
    let develop = |color: &Vec3A| {
        let color = luma(*color).lerp(*color, saturation) * tint + random.jitter(grain);
        color.to_array().map(|level| level.clamp(0.0, 255.0))
    };
    Ok(pixels.iter().flat_map(develop).collect())
}

/// How an image is shrunk, compressed and cropped. These are the first things that [`augment`] draws.
pub struct Copying {
    width: Option<u32>,
    quality: Option<u8>,
    span: Vec2,
    shift: Vec2,
}

impl Copying {
    pub fn draw(mirrored: bool, random: &mut Random) -> Self {
        let width = random.chance(0.06).then(|| random.between(130.0, 240.0) as u32);
        let quality = random.chance(0.25).then(|| random.between(50.0, 95.0) as u8);
        let strength = if random.chance(0.5) { 1.0 } else { 0.3 };
        let zoom = 1.0 + strength * random.between(-0.13, 0.05);
        let span = Vec2::from([(); 2].map(|()| zoom + strength * random.jitter(0.025)));
        let shift = span.to_array().map(|span| random.jitter(0.6 * (1.0 - span).abs() + 0.03));
        let span = span * Vec2::new(if mirrored { -1.0 } else { 1.0 }, 1.0);
        Self { width, quality, span, shift: shift.into() }
    }

    /// Where a cell of the copy lies in the original, as shares of its width and height.
    pub fn source(&self, extent: Extent, cell: usize) -> Vec2 {
        (Vec2::from(extent.center(cell)) * self.span + self.shift + 1.0) / 2.0
    }
}

/// Resamples a window of the image. Beyond the image, the border repeats.
fn reframe(image: &RgbImage, extent: Extent, copy: &Copying) -> Vec<Vec3A> {
    let size = Vec2::new(image.width() as f32, image.height() as f32);
    let sample = |cell: usize| {
        let place = copy.source(extent, cell) * size - 0.5;
        let place = place.clamp(Vec2::ZERO, size - 1.001);
        let (corner, past) = (place.as_uvec2(), place.fract());
        let at = |x: u32, y: u32| Vec3A::from(image[(x, y)].0.map(f32::from));
        let across = |y: u32| at(corner.x, y).lerp(at(corner.x + 1, y), past.x);
        across(corner.y).lerp(across(corner.y + 1), past.y)
    };
    (0..extent.cells()).map(sample).collect()
}

/// Blurs or sharpens, and blurs colour further, as JPEG's chroma subsampling does.
fn refocus(pixels: &[Vec3A], columns: usize, random: &mut Random) -> Vec<Vec3A> {
    let luma_blur = random.between(-0.6, 0.45);
    let chroma_blur = if random.chance(0.3) { random.between(0.3, 0.8) } else { luma_blur };
    let refocused = |(cell, &pixel): (usize, &Vec3A)| {
        let near = |by: isize| *pixels.get(cell.wrapping_add_signed(by)).unwrap_or(&pixel);
        let row = columns as isize;
        let toward_blur = (near(-1) + near(1) + near(-row) + near(row)) / 4.0 - pixel;
        pixel + toward_blur * chroma_blur + luma(toward_blur) * (luma_blur - chroma_blur)
    };
    pixels.iter().enumerate().map(refocused).collect()
}

fn luma(color: Vec3A) -> Vec3A {
    Vec3A::splat(color.dot(Vec3A::new(0.3, 0.59, 0.11)))
}
