//! A training image, as the encoder reads it.

use anyhow::Result;
use reasonscope_core::extent::Extent;
use reasonscope_core::input::picture::{Picture, normalize};
use reasonscope_core::random::Random;
use reasonscope_data::clevr::render::objects_seen;
use reasonscope_data::clevr::scene::Scene;

use super::grid::PIXELS;
use super::markings::mark;
use super::model::FINE;
use crate::encoders::augmentation::{Copying, augment};

const MARKING_CHANCE: f32 = 0.12;
const GRAIN_CHANCE: f32 = 0.05;
/// Where foreign things are looked for: at four places in each of the trunk's cells.
const SAMPLES: Extent = PIXELS.shrunk(4);

/// `[PIXELS.cells(), 3]`
pub fn augmented(picture: Picture, mirrored: bool, random: &mut Random) -> Result<Vec<f32>> {
    Ok(augment(picture, PIXELS, mirrored, random)?.into_iter().map(normalize).collect())
}

/// The same, now and then with markings or heavy grain. Also gives `[FINE.cells()]`: how surely each
/// cell shows a marking or a foreign thing.
pub fn with_foreign(
    picture: Picture,
    scene: &Scene,
    mirrored: bool,
    random: &mut Random,
) -> Result<(Vec<f32>, Vec<f32>)> {
    let copying = Copying::draw(mirrored, &mut random.clone());
    let mut levels = augment(picture, PIXELS, mirrored, random)?;
    let mut foreign = vec![0.0_f32; FINE.cells()];
    let fine_cell = |cell: usize, of: Extent| {
        let side = of.rows / FINE.rows;
        cell / of.columns / side * FINE.columns + cell % of.columns / side
    };
    if !scene.foreign.is_empty() {
        let seen =
            objects_seen(scene, (0..SAMPLES.cells()).map(|cell| copying.source(SAMPLES, cell)));
        for cell in (0..SAMPLES.cells()).filter(|&cell| seen[cell] >= Some(scene.objects.len())) {
            foreign[fine_cell(cell, SAMPLES)] += 0.5;
        }
    }
    if random.chance(MARKING_CHANCE) {
        let is_inked = mark(&mut levels, random);
        for pixel in (0..PIXELS.cells()).filter(|&pixel| is_inked[pixel]) {
            foreign[fine_cell(pixel, PIXELS)] += 0.15;
        }
    }
    if random.chance(GRAIN_CHANCE) {
        let grain = random.between(3.0, 12.0);
        levels.iter_mut().for_each(|level| *level += random.jitter(grain));
    }
    Ok((
        levels.into_iter().map(normalize).collect(),
        foreign.iter().map(|it| it.min(1.0)).collect(),
    ))
}
