//! OWL-ViT's features of one photo.

use anyhow::{Result, ensure};
use glam::Vec2;
use reasonscope_core::boxes::area::Area;

use crate::encoders::owl_vit::tower::{CHANNELS, MEANING, SIDE};

/// `[SIDE × SIDE, CHANNELS]`
pub struct PhotoFeatures(Vec<f32>);

impl PhotoFeatures {
    pub fn new(values: Vec<f32>) -> Result<Self> {
        ensure!(values.len() == SIDE * SIDE * CHANNELS, "these features are not OWL-ViT's");
        Ok(Self(values))
    }

    pub fn rows(&self) -> &[f32] {
        &self.0
    }

    /// The box that a cell proposes.
    pub fn area(&self, cell: usize) -> Area {
        let row = &self.0[cell * CHANNELS + MEANING + 1..];
        let [middle, sides] = [0, 2].map(|start| Vec2::from_slice(&row[start..]));
        Area {
            from: (middle - sides / 2.0).max(Vec2::ZERO),
            to: (middle + sides / 2.0).min(Vec2::ONE),
        }
    }
}
