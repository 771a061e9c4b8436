//! What an image encoder hands to a reasoner.

use crate::boxes::bounds::Bounds;
use crate::extent::Extent;
use crate::input::crop::Crop;
use crate::trace::Warning;

/// A grid of feature vectors, of any extent and any number of channels.
#[derive(Clone)]
#[non_exhaustive]
pub struct FeatureMap {
    /// The grid. Its cells evenly cover `crop`.
    pub extent: Extent,
    /// How many numbers each cell has.
    pub channels: usize,
    /// `[extent.cells(), channels]`
    pub values: Vec<f32>,
    /// The pixels that the encoder read.
    pub crop: Crop,
    /// The objects that the encoder found. Empty if it is not a detector.
    #[doc(hidden)]
    pub regions: Vec<Region>,
    /// Around whatever it found that is none of the objects it knows.
    #[doc(hidden)]
    pub foreign: Vec<Bounds>,
    /// The parts of a figure or a screenshot that each look like a scene.
    #[doc(hidden)]
    pub panels: Vec<Bounds>,
    /// Reasons to doubt any answer about this image.
    pub warnings: Vec<Warning>,
}

impl FeatureMap {
    /// `values` holds one vector for each cell of `extent`, row by row.
    ///
    /// # Panics
    /// If `extent` has no cells, or the values cannot be shared out evenly among them.
    pub fn new(extent: Extent, values: Vec<f32>, crop: &Crop) -> Self {
        let channels = values.len() / extent.cells();
        assert_eq!(channels * extent.cells(), values.len(), "cells must be equally long");
        Self {
            extent,
            channels,
            values,
            crop: crop.clone(),
            regions: vec![],
            foreign: vec![],
            panels: vec![],
            warnings: vec![],
        }
    }
}

/// An object that an encoder found.
#[derive(Clone, Debug)]
pub struct Region {
    /// Such as "large red metal cube".
    pub name: String,
    pub bounds: Bounds,
    /// The cell of the feature map that holds its features.
    pub cell: usize,
    /// `[cells]`: the share of each cell that it covers.
    pub coverage: Vec<f32>,
    /// The cells of the encoder's segmentation mask that it covers.
    pub mask_cells: Vec<usize>,
}
