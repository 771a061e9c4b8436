//! Draws scenes by CLEVR's rules.

use std::f32::consts::TAU;

use glam::Vec2;
use reasonscope_core::random::Random;

use super::attributes::Attribute;
use super::camera::Camera;
use super::foreign::ForeignThing;
use super::render::{Look, jitter_point, visible_pixels};
use super::scene::{Direction, FLOOR_HALF_WIDTH, Object, Scene};

/// Keeps every "left of" and "behind" clear of doubt.
const MIN_DIRECTION_OFFSET: f32 = 0.4;
pub const MIN_VISIBLE_PIXELS: usize = 200;
const PLACEMENT_TRIES: usize = 50;

pub fn sample_scene(count: usize, random: &mut Random) -> Scene {
    filled(empty_scene(random), count, random)
}

/// From 1 to 10, more often many.
pub fn crowd_size(random: &mut Random) -> usize {
    1 + random.below(10).max(random.below(10))
}

pub(super) fn empty_scene(random: &mut Random) -> Scene {
    Scene {
        objects: Vec::new(),
        foreign: Vec::new(),
        right: Scene::CLEVR_RIGHT,
        camera: Camera::at(jitter_point(Camera::HOME, 0.5, random)),
        look: Look::jittered(random),
    }
}

pub(super) fn filled(mut scene: Scene, count: usize, random: &mut Random) -> Scene {
    loop {
        scene.objects.clear();
        let placed = (0..count).all(|_| add_object(&mut scene, random));
        let shows = |object| visible_pixels(&scene, object).nth(MIN_VISIBLE_PIXELS - 1).is_some();
        if placed && (0..count).all(shows) {
            return scene;
        }
    }
}

/// False if there was no room.
pub fn add_object(scene: &mut Scene, random: &mut Random) -> bool {
    let mut object = Object {
        values: Attribute::ALL.map(|attribute| random.pick(attribute.values())),
        position: Vec2::ZERO,
        rotation: random.between(0.0, TAU),
    };
    for _ in 0..PLACEMENT_TRIES {
        object.position =
            Vec2::new(random.jitter(FLOOR_HALF_WIDTH), random.jitter(FLOOR_HALF_WIDTH));
        let is_clear = |thing: &ForeignThing| {
            let gap = thing.position.distance(object.position) - object.radius();
            gap > 0.8 * thing.form.reach() * thing.radius
        };
        if scene.objects.iter().all(|other| are_apart(scene, &object, other))
            && scene.foreign.iter().all(is_clear)
        {
            scene.objects.push(object);
            return true;
        }
    }
    false
}

fn are_apart(scene: &Scene, first: &Object, second: &Object) -> bool {
    let offset = first.position - second.position;
    let clear_along = |direction| offset.dot(scene.axis(direction)).abs() >= MIN_DIRECTION_OFFSET;
    first.is_clear_of(second) && clear_along(Direction::Right) && clear_along(Direction::Behind)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_gives_one_scene_and_every_relation_in_it_is_decided() {
        for index in 0..20 {
            let scene = sample_scene(8, &mut Random::new(1, index));
            assert_eq!(scene, sample_scene(8, &mut Random::new(1, index)));
            assert_eq!(scene.objects.len(), 8);
            for other in 1..scene.objects.len() {
                let holding = Direction::ALL.iter().filter(|&&way| scene.lies(other, way, 0));
                assert_eq!(holding.count(), 2);
            }
        }
    }
}
