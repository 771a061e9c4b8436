//! Covers parts of a picture with the floor's gray.

use glam::Vec2;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::extent::Extent;
use reasonscope_core::input::crop::Crop;
use reasonscope_core::input::framing::Framing;
use reasonscope_core::input::picture::{FLOOR_GRAY, Picture};

/// `covers` are in the pixels of a picture of `size`, of which this may be a smaller copy.
pub fn cover(Picture(copy): &mut Picture, size: [u32; 2], covers: &[Bounds]) {
    let (dimensions, size) = (copy.dimensions(), glam::UVec2::from(size).as_vec2());
    paint(copy, dimensions, covers, |share| share * size);
}

/// Of the encoder's crops, only that of the `framing` that it chose without the covers. So a cover
/// changes nothing but its own pixels.
pub fn covered_crop(mut crops: Vec<Crop>, covers: &[Bounds], framing: Framing) -> Crop {
    let chosen = crops.iter().position(|crop| crop.framing == framing).unwrap_or(0);
    let mut crop = crops.swap_remove(chosen);
    let ([corner, extent], [first, end]) = (framing.rectangle(), framing.scene.corners());
    let Extent { rows, columns } = crop.extent();
    let place = |share: Vec2| (corner + share * extent).clamp(first, end - 0.5);
    paint(&mut crop.levels, (columns as u32, rows as u32), covers, place);
    crop
}

/// `place` says where in the picture a point lies, given as shares of this copy.
fn paint(
    levels: &mut [u8],
    (width, height): (u32, u32),
    covers: &[Bounds],
    place: impl Fn(Vec2) -> Vec2,
) {
    for (index, pixel) in (0..).zip(levels.chunks_mut(3)) {
        let middle = glam::uvec2(index % width, index / width).as_vec2() + 0.5;
        let point = place(middle / Vec2::new(width as f32, height as f32));
        let hides = |[from, to]: [Vec2; 2]| point.cmpge(from).all() && point.cmplt(to).all();
        if covers.iter().any(|cover| hides(cover.corners())) {
            pixel.fill(FLOOR_GRAY as u8);
        }
    }
}
