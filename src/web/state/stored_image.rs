//! All that the page keeps of a picture: what the encoder reads, and a copy to show. However large
//! the picture, this is small.

use anyhow::Result;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::input::crop::Crop;
use reasonscope_core::input::framing::Framing;
use reasonscope_core::input::picture::Picture;
use reasonscope_engine::experiment::{cover, covered_crop};
use reasonscope_models::registry::default_model;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct StoredImage {
    /// For the default model's encoder. Any other crops `png`.
    pub crops: Vec<Crop>,
    #[serde(with = "serde_bytes")]
    pub png: Vec<u8>,
}

impl StoredImage {
    pub fn of(picture: &Picture) -> Self {
        Self { crops: (default_model().encoder.crops)(picture), png: picture.png() }
    }

    /// The picture's own width and height.
    pub fn size(&self) -> [u32; 2] {
        self.crops[0].framing.size
    }

    /// The picture without its border.
    pub fn scene(&self) -> Bounds {
        self.crops[0].framing.scene
    }

    /// Cut from the copy to show, so a part of a very large picture has fewer pixels than `bounds` says.
    pub fn part(&self, bounds: Bounds) -> Result<Self> {
        let shown = Picture::decode(&self.png)?;
        Ok(Self::of(&shown.part(bounds.scaled(self.size(), shown.size()))))
    }

    /// With these parts painted the floor's gray.
    pub fn covered(self, covers: &[Bounds], framing: Framing) -> Result<Self> {
        let mut shown = Picture::decode(&self.png)?;
        cover(&mut shown, self.size(), covers);
        let crops = vec![covered_crop(self.crops, covers, framing)];
        Ok(Self { crops, png: shown.png() })
    }
}

#[cfg(test)]
mod tests {
    use image::{Rgb, RgbImage};

    use super::*;

    #[test]
    fn a_cover_hides_the_same_part_from_the_visitor_and_the_encoder() {
        let slope = RgbImage::from_fn(2400, 1600, |x, y| Rgb([(x / 10) as u8, (y / 10) as u8, 0]));
        let stored = StoredImage::of(&Picture(slope));
        let framing = stored.crops[0].framing;
        let covered = stored.covered(&[Bounds([600, 400, 1200, 200])], framing).unwrap();
        let gray = |image: RgbImage| {
            let pixels = image.enumerate_pixels().filter(|(.., pixel)| pixel[2] > 0);
            Bounds::around(pixels.map(|(x, y, _)| (x, y))).0
        };
        let read = RgbImage::from_raw(240, 160, covered.crops[0].levels.clone()).unwrap();
        assert_eq!(gray(read), [60, 40, 120, 20]);
        assert_eq!(gray(Picture::decode(&covered.png).unwrap().0), [300, 200, 600, 100]);
    }
}
