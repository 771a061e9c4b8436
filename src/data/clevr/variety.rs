//! Scenes for the encoder that go beyond CLEVR's, as the pictures that people bring do.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3A, Vec3Swizzles};
use reasonscope_core::random::Random;
use strum::VariantArray;

use super::camera::Camera;
use super::foreign::{ForeignThing, Form};
use super::look::{Look, PAINTS};
use super::sampler::{crowd_size, empty_scene, filled};
use super::scene::{FLOOR_HALF_WIDTH, Scene};

const OTHER_VIEW_CHANCE: f32 = 0.5;
const FOREIGN_CHANCE: f32 = 0.35;
/// Of the rest, which are CLEVR's own. Most of the encoder's errors there are on small, partly hidden objects.
const PACKED_CHANCE: f32 = 0.6;
const PACKED_OBJECTS: usize = 12;

pub fn sample_varied(random: &mut Random) -> Scene {
    let mut scene = empty_scene(random);
    let (has_other_view, has_foreign) =
        (random.chance(OTHER_VIEW_CHANCE), random.chance(FOREIGN_CHANCE));
    if has_other_view {
        scene.camera = other_camera(random);
        relight(&mut scene.look, random);
    }
    let count = match (has_other_view, has_foreign) {
        (_, true) => random.below(7),
        (true, _) => 1 + random.below(9),
        _ if random.chance(PACKED_CHANCE) => PACKED_OBJECTS,
        _ => crowd_size(random),
    };
    if has_foreign {
        scene.foreign = (0..=random.below(3)).map(|_| foreign_thing(random)).collect();
    }
    filled(scene, count, random)
}

/// Much nearer or farther, a small object would look like a large one of CLEVR's, or the reverse.
fn other_camera(random: &mut Random) -> Camera {
    let distance = Camera::HOME.length() * random.between(-0.36, 0.42).exp();
    let elevation = Vec2::from_angle(random.between(13.0, 58.0).to_radians());
    let position = (Camera::HOME.xy().normalize() * elevation.x).extend(elevation.y);
    Camera::at(Vec3A::from(position) * distance)
}

fn relight(look: &mut Look, random: &mut Random) {
    let turn = Vec2::from_angle(random.jitter(PI) * f32::from(random.chance(0.5)));
    look.lamps = look
        .lamps
        .map(|lamp| Vec3A::from(turn.rotate(lamp.xy()).extend(lamp.z)) * random.between(0.8, 1.35));
    look.sun_strength *= random.between(-0.7, 0.8).exp();
    look.sun_softness *= random.between(0.15, 1.0);
    look.floor_albedo *= random.between(0.6, 1.3);
    look.cube_bevel *= random.between(0.1, 1.0);
}

fn foreign_thing(random: &mut Random) -> ForeignThing {
    let any_color = [(); 3].map(|()| random.between(0.05, 1.0));
    let paint = random.pick(&PAINTS).map(|level| f32::from(level) / 255.0);
    ForeignThing {
        // The commonest addition to CLEVR.
        form: if random.chance(0.25) { Form::Cone } else { random.pick(Form::VARIANTS) },
        position: Vec2::new(random.jitter(FLOOR_HALF_WIDTH), random.jitter(FLOOR_HALF_WIDTH)),
        radius: random.between(0.35, 0.85),
        rotation: random.between(0.0, TAU),
        color: Vec3A::from(if random.chance(0.75) { paint } else { any_color }),
        is_metal: random.chance(0.5),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clevr::formats::SceneRecord;
    use crate::clevr::render::objects_seen;

    #[test]
    fn a_varied_scene_reads_back_with_its_camera_and_its_foreign_things() {
        let scenes = Vec::from_iter((0..12).map(|index| sample_varied(&mut Random::new(5, index))));
        assert!(scenes.iter().any(|it| it.camera.position.distance(Camera::HOME) > 2.0));
        assert!(scenes.iter().any(|it| !it.foreign.is_empty()));
        for scene in scenes {
            let json = serde_json::to_string(&SceneRecord::new(&scene, 0, "a.png".into())).unwrap();
            let read = serde_json::from_str::<SceneRecord>(&json).unwrap().scene().unwrap();
            assert_eq!(read.foreign, scene.foreign);
            assert!(read.camera.position.distance(scene.camera.position) < 0.05);
        }
    }

    #[test]
    fn every_form_shows() {
        let random = &mut Random::new(0, 0);
        for &form in Form::VARIANTS {
            let thing =
                ForeignThing { form, position: Vec2::ZERO, radius: 0.7, ..foreign_thing(random) };
            let scene = Scene { foreign: vec![thing], ..empty_scene(random) };
            let places =
                (0..10_000).map(|at| Vec2::new((at % 100) as f32, (at / 100) as f32) / 100.0);
            let seen = objects_seen(&scene, places).into_iter().flatten().count();
            assert!((40..600).contains(&seen), "{form:?}: {seen}");
        }
    }
}
