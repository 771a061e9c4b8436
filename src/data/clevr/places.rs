//! What words of place mean in a scene. CLEVR defines "left of", but not "next to" or "between",
//! so each of those has a strict, a usual and a loose sense. Distances are in floor units: a large sphere is
//! 1.4 across.

use glam::{Vec2, Vec3Swizzles};

use crate::clevr::attributes::{Attribute, Value};
use crate::clevr::camera::{FOCAL_LENGTH, HEIGHT, WIDTH};
use crate::clevr::render::hidden_share;
use crate::clevr::scene::{Direction, Scene};

const PICTURE: Vec2 = Vec2::new(WIDTH as f32, HEIGHT as f32);
/// "The nearest" is clear only if the runner-up is this much farther away.
pub const NEAREST_MARGIN: f32 = 0.3;
/// CLEVR-Ref+ calls an object partially visible when this much of its box is hidden. It says
/// nothing of one that is hidden less.
pub const PARTIALLY_HIDDEN: f32 = 0.2;

/// A vague word covers at least its strict sense, and at most its loose one. A verdict needs those
/// two to agree. Programs, and so the models, go by the usual sense.
#[derive(Clone, Copy, PartialEq)]
pub enum Sense {
    Strict,
    Usual,
    Loose,
}

#[derive(Clone, Copy)]
pub struct Places<'a> {
    pub scene: &'a Scene,
    pub sense: Sense,
}

/// Where an object's middle is seen, as shares of the picture's width and height.
pub fn share_of_picture(scene: &Scene, object: usize) -> Vec2 {
    scene.camera.project(scene.objects[object].center()).xy() / PICTURE
}

/// Ordinals go by what the camera sees: the column in the image, or the depth.
pub fn distance_from_side(scene: &Scene, object: usize, side: Direction) -> f32 {
    let seen = scene.camera.project(scene.objects[object].center());
    match side {
        Direction::Left => seen.x,
        Direction::Right => -seen.x,
        Direction::Front => seen.z,
        Direction::Behind => -seen.z,
    }
}

impl Places<'_> {
    /// Of a value for each sense, in their order.
    fn pick<T: Copy>(self, senses: [T; 3]) -> T {
        senses[self.sense as usize]
    }

    fn position(self, object: usize) -> Vec2 {
        self.scene.objects[object].position
    }

    /// From the middle of the picture, in pixels of 480 × 320.
    pub fn seen_at(self, object: usize) -> Vec2 {
        (share_of_picture(self.scene, object) - 0.5) * PICTURE
    }

    /// In pixels, of a disc that looks as large. A cube's corners stick out the most.
    pub fn seen_radius(self, object: usize) -> f32 {
        let bulk = match self.scene.objects[object].value(Attribute::Shape) {
            Value::Cube => 1.35,
            Value::Cylinder => 1.2,
            _ => 1.0,
        };
        let depth = distance_from_side(self.scene, object, Direction::Front);
        FOCAL_LENGTH * bulk * self.scene.objects[object].radius() / depth
    }

    pub fn distance(self, a: usize, b: usize) -> f32 {
        self.position(a).distance(self.position(b))
    }

    fn gap(self, a: usize, b: usize) -> f32 {
        self.distance(a, b) - self.scene.objects[a].radius() - self.scene.objects[b].radius()
    }

    /// Left and right are halves of the picture, and front and back are halves of the floor.
    pub fn is_in_part(self, object: usize, side: Direction) -> bool {
        match side {
            Direction::Left => -self.seen_at(object).x > self.pick([12.0, 0.0, -5.0]),
            Direction::Right => self.seen_at(object).x > self.pick([12.0, 0.0, -5.0]),
            _ => self.position(object).dot(self.scene.axis(side)) > self.pick([1.5, 0.0, -0.5]),
        }
    }

    /// Strictly, both on the floor and as the camera sees them.
    pub fn is_further(self, object: usize, side: Direction, anchor: usize) -> bool {
        let from_side = |index| distance_from_side(self.scene, index, side);
        let (lies, looks) =
            (self.scene.lies(object, side, anchor), from_side(object) < from_side(anchor));
        self.pick([lies && looks, lies, lies || looks])
    }

    pub fn is_directly(self, object: usize, side: Direction, anchor: usize) -> bool {
        let offset = self.position(object) - self.position(anchor);
        let is_in_line = offset.perp_dot(self.scene.axis(side)).abs() < 0.7;
        self.scene.lies(object, side, anchor)
            && self.pick([is_in_line && self.gap(object, anchor) < 1.5, true, true])
    }

    /// Strictly, the anchor's nearest neighbour, if it is near. Loosely, whatever is near, and the
    /// nearest of `candidates` however far.
    pub fn is_beside(self, object: usize, anchor: usize, candidates: &[usize]) -> bool {
        let is_nearest_of = |others: &[usize]| {
            let is_nearer = |&o: &usize| self.distance(o, anchor) < self.distance(object, anchor);
            !others.iter().filter(|&&other| other != anchor).any(is_nearer)
        };
        let gap = self.gap(object, anchor);
        match self.sense {
            Sense::Strict => {
                gap < 1.0 && is_nearest_of(&Vec::from_iter(0..self.scene.objects.len()))
            }
            Sense::Usual => self.distance(object, anchor) < 2.4,
            Sense::Loose => gap < 2.0 || is_nearest_of(candidates),
        }
    }

    /// Strictly, near the line from one to the other. Loosely, also whatever is between them from
    /// left to right.
    pub fn is_between(self, object: usize, ends: [usize; 2]) -> bool {
        let [from, to] = ends.map(|end| self.position(end));
        let (line, offset) = (to - from, self.position(object) - from);
        let along = offset.dot(line) / line.length_squared();
        let aside = offset.perp_dot(line).abs() / line.length();
        let [a, b] = ends.map(|end| self.seen_at(end).x - self.seen_at(object).x);
        self.pick([
            (0.15..0.85).contains(&along) && aside < 0.8,
            (0.0..1.0).contains(&along) && aside < 1.4,
            (0.0..1.0).contains(&along) && aside < 2.0 || a * b < 0.0,
        ])
    }

    /// Loosely, a cube may reach as far as its corners do.
    pub fn is_touching(self, a: usize, b: usize) -> bool {
        let corner = |index: usize| {
            let object = &self.scene.objects[index];
            let is_cube = object.value(Attribute::Shape) == Value::Cube;
            f32::from(is_cube) * object.radius() * (std::f32::consts::SQRT_2 - 1.0)
        };
        self.gap(a, b) <= self.pick([0.0, 0.0, corner(a) + corner(b)])
    }

    pub fn is_hidden(self, object: usize) -> bool {
        self.is_hidden_by(object, 0..self.scene.objects.len())
    }

    /// The usual sense takes objects for discs, because training cannot wait for rays.
    pub fn is_hidden_by(self, object: usize, mut others: impl Iterator<Item = usize>) -> bool {
        let depth = |index| distance_from_side(self.scene, index, Direction::Front);
        let covers = |other: usize| {
            let apart = self.seen_at(object).distance(self.seen_at(other));
            depth(other) < depth(object)
                && apart < self.seen_radius(other) + 0.7 * self.seen_radius(object)
        };
        match self.sense {
            Sense::Strict => hidden_share(self.scene, object, others) >= PARTIALLY_HIDDEN,
            Sense::Usual => others.any(covers),
            Sense::Loose => hidden_share(self.scene, object, others) > 0.0,
        }
    }

    /// Compares distances, which the eye cannot do to within 0.3.
    pub fn is_less(self, a: f32, b: f32) -> bool {
        a < b + self.pick([-0.3, 0.0, 0.3])
    }
}
