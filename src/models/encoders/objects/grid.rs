//! What the encoder hands on: a grid of features for the reasoners, and a colour mask for boxes.

use reasonscope_core::extent::Extent;
use reasonscope_core::input::picture::{INPUT_HEIGHT, INPUT_WIDTH};
use reasonscope_data::clevr::attributes::{COLORS, VALUES};

pub const PIXELS: Extent = Extent { rows: INPUT_HEIGHT as usize, columns: INPUT_WIDTH as usize };
pub const GRID: Extent = PIXELS.shrunk(16);
pub const MASK: Extent = PIXELS.shrunk(2);

// Where each feature starts within a cell. The first three are zero where no object peaks.
/// 1 if an object peaks in this cell.
pub const PRESENCE: usize = 0;
/// That object's probability of each attribute value.
pub const ATTRIBUTES: usize = PRESENCE + 1;
/// How far right and how far back it stands, on a learned scale.
pub const PLACE: usize = ATTRIBUTES + VALUES;
/// The peak's, or else the cell's, (x, y), from -1 to 1 across the image.
pub const CENTER: usize = PLACE + 2;
/// The share of the cell's pixels that show each object colour.
pub const LOCAL_COLORS: usize = CENTER + 2;
pub const FEATURES: usize = LOCAL_COLORS + COLORS;
#[cfg(feature = "train")]
pub const GRID_LENGTH: usize = GRID.cells() * FEATURES;

/// Presence goes from 0 to 1 as a peak's mass goes from 0.375 to 0.625.
pub const PRESENCE_SHARPNESS: f32 = 4.0;

#[derive(Clone)]
pub struct Encoding {
    /// `[GRID.cells(), FEATURES]`
    pub grid: Vec<f32>,
    /// `[MASK.cells(), COLORS]`
    pub mask: Vec<f32>,
    /// `[FINE.cells()]`: the probability that a cell shows something foreign.
    pub foreign: Vec<f32>,
}
