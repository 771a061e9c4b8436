//! Scenes small enough to reason about in a test.

use super::attributes::Value;
use super::camera::Camera;
use super::scene::{Object, Scene};

/// Each object is its values and its place: [to the right, behind].
pub fn scene_of(objects: &[([Value; 4], [f32; 2])]) -> Scene {
    let place = |&(values, at): &([Value; 4], [f32; 2])| Object {
        values,
        position: Scene::CLEVR_RIGHT.rotate(at.into()),
        rotation: 0.3,
    };
    Scene {
        objects: objects.iter().map(place).collect(),
        foreign: Vec::new(),
        right: Scene::CLEVR_RIGHT,
        camera: Camera::at(Camera::HOME),
        look: Default::default(),
    }
}
