//! The network's outputs, with the objects that are found in them, as a feature map.

use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::input::crop::Crop;
use reasonscope_core::input::framing::Framing;

use super::familiarity::Patches;
use super::grid::{Encoding, GRID};
use super::model::FINE;
use super::regions::{FoundObject, find_objects, misfit};
use super::warnings::{about_foreign, about_image};

/// In cells, each weighted by its probability. A small cone far away covers about three.
const LEAST_FOREIGN: f32 = 1.6;

pub struct Detection<'a> {
    crop: &'a Crop,
    grid: Vec<f32>,
    objects: Vec<FoundObject>,
    /// As in the encoding.
    foreign: Vec<f32>,
}

impl<'a> Detection<'a> {
    pub fn new(crop: &'a Crop, encoding: Encoding) -> Self {
        Self {
            crop,
            objects: find_objects(&encoding),
            grid: encoding.grid,
            foreign: encoding.foreign,
        }
    }

    /// Low where objects come near to their usual shapes and sizes.
    pub fn misfit(&self) -> f32 {
        misfit(&self.objects)
    }

    pub fn into_features(self) -> FeatureMap {
        let Self { crop, grid, objects, foreign } = self;
        let mut features = FeatureMap::new(GRID, grid, crop);
        features.regions = objects.iter().map(|object| object.region(crop.framing)).collect();
        features.foreign = foreign_boxes(&foreign, crop.framing);
        features.warnings = about_image(crop.framing, &Patches::of(&crop.levels), Some(&objects));
        features.warnings.extend((!features.foreign.is_empty()).then(about_foreign));
        features
    }
}

fn foreign_boxes(probabilities: &[f32], framing: Framing) -> Vec<Bounds> {
    let groups = FINE.connected(probabilities.iter().map(|it| *it > 0.5).collect());
    let mass = |cells: &Vec<usize>| cells.iter().map(|&cell| probabilities[cell]).sum::<f32>();
    let sure = groups.iter().filter(|cells| mass(cells) >= LEAST_FOREIGN);
    sure.map(|cells| framing.place_cells(Bounds::around_cells(cells, FINE), FINE)).collect()
}
