//! All that the page keeps of a picture: what the encoder reads, and a copy to show. However large
//! the picture, this is small.

use anyhow::Result;
use glam::Vec2;
use image::RgbImage;
use serde::{Deserialize, Serialize};

use crate::engine::CutOut;
use crate::input::framing::Framing;
use crate::input::picture::{FLOOR_GRAY, INPUT_HEIGHT, INPUT_WIDTH, Picture};
use crate::world::bounds::Bounds;

#[derive(Clone, Serialize, Deserialize)]
pub struct Print {
    pub cut_outs: Vec<CutOut>,
    #[serde(with = "serde_bytes")]
    pub png: Vec<u8>,
}

impl Print {
    pub fn of(picture: &Picture) -> Self {
        Self { cut_outs: CutOut::candidates(picture), png: picture.png() }
    }

    /// The picture's own width and height.
    pub fn size(&self) -> [u32; 2] {
        self.cut_outs[0].framing.size
    }

    /// The picture without its border.
    pub fn scene(&self) -> Bounds {
        self.cut_outs[0].framing.scene
    }

    /// With these parts painted the floor's gray. It keeps one framing, so that a cover changes
    /// nothing but its own pixels.
    pub fn covered(mut self, covers: &[Bounds], framing: Framing) -> Result<Self> {
        let Picture(mut shown) = Picture::decode(&self.png)?;
        let size = glam::UVec2::from(self.size()).as_vec2();
        let dimensions = RgbImage::dimensions(&shown);
        paint(&mut shown, dimensions, covers, |share| share * size);

        let ([corner, extent], [first, end]) = (framing.rectangle(), framing.scene.corners());
        self.cut_outs.sort_by_key(|cut_out| cut_out.framing != framing);
        self.cut_outs.truncate(1);
        for CutOut { levels, .. } in &mut self.cut_outs {
            let place = |share: Vec2| (corner + share * extent).clamp(first, end - 0.5);
            paint(levels, (INPUT_WIDTH, INPUT_HEIGHT), covers, place);
        }
        Ok(Self { cut_outs: self.cut_outs, png: Picture(shown).png() })
    }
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

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    #[test]
    fn a_cover_hides_the_same_part_from_the_visitor_and_the_encoder() {
        let slope = RgbImage::from_fn(2400, 1600, |x, y| Rgb([(x / 10) as u8, (y / 10) as u8, 0]));
        let print = Print::of(&Picture(slope));
        let framing = print.cut_outs[0].framing;
        let covered = print.covered(&[Bounds([600, 400, 1200, 200])], framing).unwrap();
        let gray = |image: RgbImage| {
            let pixels = image.enumerate_pixels().filter(|(.., pixel)| pixel[2] > 0);
            Bounds::around(pixels.map(|(x, y, _)| (x, y))).0
        };
        let read = RgbImage::from_raw(240, 160, covered.cut_outs[0].levels.clone()).unwrap();
        assert_eq!(gray(read), [60, 40, 120, 20]);
        assert_eq!(gray(Picture::decode(&covered.png).unwrap().0), [300, 200, 600, 100]);
    }
}
