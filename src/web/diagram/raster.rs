//! Tables of numbers as small pictures, with a pixel for each number.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use glam::{Vec2, Vec3, vec2};
use image::codecs::png::PngEncoder;
use image::{Rgba, RgbaImage};
use reasonscope_core::extent::Extent;
use reasonscope_models::inspection::Hue;

use super::layout::Rectangle;

/// `maps` are laid side by side, in as many rows as columns. Their numbers run from 0, dark, to 1.
pub fn tiles(
    maps: &[Vec<f32>],
    Extent { rows, columns }: Extent,
    hue: Hue,
    at: Rectangle,
) -> String {
    let across = (maps.len() as f32).sqrt().ceil() as usize;
    // A clear pixel stands between two tiles.
    let [width, height] = [across * (columns + 1), maps.len().div_ceil(across) * (rows + 1)];
    let picture = RgbaImage::from_fn(width as u32 - 1, height as u32 - 1, |x, y| {
        let (x, y) = (x as usize, y as usize);
        let (column, row) = (x % (columns + 1), y % (rows + 1));
        let map = maps.get(y / (rows + 1) * across + x / (columns + 1));
        let map = map.filter(|_| column < columns && row < rows);
        map.map_or(Rgba([0; 4]), |map| color(hue, map[row * columns + column]))
    });
    embedded(&picture, at)
}

/// One map in one colour, to lay over an image. Its numbers run from 0, clear, to 1. A cell is one unit wide.
pub fn tint(map: &[f32], Extent { rows, columns }: Extent) -> String {
    let picture = RgbaImage::from_fn(columns as u32, rows as u32, |x, y| {
        Rgba([130, 184, 255, (180.0 * map[y as usize * columns + x as usize]) as u8])
    });
    embedded(&picture, Rectangle { corner: Vec2::ZERO, size: vec2(columns as f32, rows as f32) })
}

fn embedded(picture: &RgbaImage, at: Rectangle) -> String {
    let mut png = Vec::new();
    picture.write_with_encoder(PngEncoder::new(&mut png)).expect("memory takes any picture");
    format!(
        r#"<image class="raster" {} preserveAspectRatio="none" xlink:href="data:image/png;base64,{}"/>"#,
        at.attributes(),
        BASE64_STANDARD.encode(png)
    )
}

/// From dark through the hue to pale, so that it reads without colour too.
fn color(hue: Hue, value: f32) -> Rgba<u8> {
    let [dark, middle, pale] = match hue {
        Hue::Image => [[16.0, 24.0, 50.0], [52.0, 124.0, 226.0], [226.0, 242.0, 255.0]],
        Hue::Words => [[10.0, 36.0, 34.0], [18.0, 160.0, 120.0], [228.0, 255.0, 240.0]],
        Hue::Both | Hue::Learned => {
            [[34.0, 26.0, 22.0], [214.0, 122.0, 16.0], [255.0, 228.0, 150.0]]
        }
    }
    .map(Vec3::from);
    let mixed = match 2.0 * value {
        share @ ..1.0 => dark.lerp(middle, share),
        share => middle.lerp(pale, share - 1.0),
    };
    Rgba([mixed.x as u8, mixed.y as u8, mixed.z as u8, 255])
}
