//! A training image, as the encoder reads it.

use anyhow::Result;
use glam::{Quat, Vec3A};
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
const GRAIN_CHANCE: f32 = 0.07;
const REPAINTING_CHANCE: f32 = 0.12;
/// Where foreign things are looked for: at four places in each of the trunk's cells.
const SAMPLES: Extent = PIXELS.shrunk(4);

/// `[PIXELS.cells(), 3]`
pub fn augmented(picture: Picture, mirrored: bool, random: &mut Random) -> Result<Vec<f32>> {
    Ok(augment(picture, PIXELS, mirrored, random)?.into_iter().map(normalize).collect())
}

/// The same, now and then with other paints, markings or heavy grain. Also gives `[FINE.cells()]`: how
/// surely each cell shows a marking or a foreign thing.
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
    if random.chance(REPAINTING_CHANCE) {
        repaint(&mut levels, random);
    }
    if random.chance(MARKING_CHANCE) {
        let is_inked = mark(&mut levels, random);
        for pixel in (0..PIXELS.cells()).filter(|&pixel| is_inked[pixel]) {
            foreign[fine_cell(pixel, PIXELS)] += 0.15;
        }
    }
    if random.chance(GRAIN_CHANCE) {
        let grain = random.between(3.0, 16.0);
        // A renderer's noise is mostly in a pixel's brightness, and a camera's in each channel.
        let own = random.between(0.0, 1.0);
        for pixel in levels.as_chunks_mut::<3>().0 {
            let shared = random.jitter(grain) * (1.0 - own);
            *pixel = pixel.map(|level| level + shared + random.jitter(grain) * own);
        }
    }
    Ok((
        levels.into_iter().map(normalize).collect(),
        foreign.iter().map(|it| it.min(1.0)).collect(),
    ))
}

/// Turns every hue, too little to change its name, and makes it paler or deeper. Grays stay as they are.
fn repaint(levels: &mut [f32], random: &mut Random) {
    let turn =
        Quat::from_axis_angle(Vec3A::ONE.normalize().into(), random.jitter(13_f32.to_radians()));
    let (saturation, lightening) = (random.between(0.55, 1.3), random.between(-0.2, 0.6));
    for pixel in levels.as_chunks_mut().0 {
        let color = Vec3A::from(*pixel);
        let gray = color.element_sum() / 3.0;
        let tint = turn * (color - gray);
        let repainted = gray + tint * saturation + lightening * tint.length();
        *pixel = repainted.clamp(Vec3A::ZERO, Vec3A::splat(255.0)).into();
    }
}
