//! An augmentation that makes many scenes of one, with no need to draw or encode them: it swaps the
//! values of each attribute, so that all red things become blue, say, and all cubes spheres.

use reasonscope_core::random::Random;
use reasonscope_data::clevr::attributes::{Attribute, Value};
use reasonscope_data::clevr::scene::Scene;

use crate::encoders::objects::grid::{ATTRIBUTES, FEATURES, LOCAL_COLORS};

/// Changes `[cells, FEATURES]` of a scene's grid, and gives the scene that they then describe.
pub fn relabel(scene: &Scene, cells: &mut [f32], random: &mut Random) -> Scene {
    let mut renamed = Value::ALL;
    for range in Attribute::ALL.map(Attribute::range) {
        for last in range.clone() {
            renamed.swap(last, range.start + random.below(last - range.start + 1));
        }
    }
    for cell in cells.as_chunks_mut::<FEATURES>().0 {
        let before = *cell;
        for (old, new) in Value::ALL.into_iter().zip(renamed) {
            cell[ATTRIBUTES + new as usize] = before[ATTRIBUTES + old as usize];
            if old.attribute() == Attribute::Color {
                cell[LOCAL_COLORS + new.rank()] = before[LOCAL_COLORS + old.rank()];
            }
        }
    }
    let mut scene = scene.clone();
    scene
        .objects
        .iter_mut()
        .for_each(|object| object.values = object.values.map(|value| renamed[value as usize]));
    scene
}

#[cfg(test)]
mod tests {
    use reasonscope_data::clevr::sampler::sample_scene;

    use super::*;

    fn cells_of(scene: &Scene) -> Vec<f32> {
        let mut cells = vec![0.0; scene.objects.len() * FEATURES];
        for (cell, object) in cells.chunks_mut(FEATURES).zip(&scene.objects) {
            object.values.iter().for_each(|&value| cell[ATTRIBUTES + value as usize] = 1.0);
            cell[LOCAL_COLORS + object.value(Attribute::Color).rank()] = 0.5;
        }
        cells
    }

    #[test]
    fn the_features_still_describe_the_scene() {
        let random = &mut Random::new(0, 0);
        let scene = sample_scene(8, random);
        let mut cells = cells_of(&scene);
        let relabelled = relabel(&scene, &mut cells, random);
        assert_ne!(relabelled, scene);
        assert_eq!(cells, cells_of(&relabelled));
    }
}
