//! A picture as the photo encoder reads it: all of it, stretched to a square.

use image::imageops::{FilterType, resize};
use serde::{Deserialize, Serialize};

use super::picture::Picture;

/// `[SIDE, SIDE, 3]`
#[derive(Serialize, Deserialize)]
pub struct Square(#[serde(with = "serde_bytes")] Vec<u8>);

impl Square {
    pub const SIDE: usize = 768;

    /// From the copy that the page shows, so that the page need not keep a larger one.
    pub fn of(picture: &Picture) -> Self {
        Self(
            resize(&picture.shown(), Self::SIDE as u32, Self::SIDE as u32, FilterType::CatmullRom)
                .into_raw(),
        )
    }

    pub fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        self.0.as_chunks().0[y * Self::SIDE + x]
    }

    pub fn checksum(&self) -> u32 {
        crc32fast::hash(&self.0)
    }
}
