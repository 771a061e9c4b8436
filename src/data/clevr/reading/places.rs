//! What words of place mean in a scene. CLEVR defines "left of", but not "next to" or "between",
//! so each of those has a strict and a loose sense. Distances are in floor units: a large sphere is
//! 1.4 across.

use glam::{Vec2, Vec3Swizzles};

use crate::clevr::attributes::{Attribute, Value};
use crate::clevr::camera::{HEIGHT, WIDTH};
use crate::clevr::executor::{PARTIALLY_HIDDEN, distance_from_side};
use crate::clevr::render::hidden_share;
use crate::clevr::scene::{Direction, Scene};

/// A vague word covers at least its strict sense, and at most its loose one.
#[derive(Clone, Copy, PartialEq)]
pub enum Sense {
    Strict,
    Loose,
}

#[derive(Clone, Copy)]
pub struct Places<'a> {
    pub scene: &'a Scene,
    pub sense: Sense,
}

impl Places<'_> {
    fn pick<T>(self, strict: T, loose: T) -> T {
        if self.sense == Sense::Strict { strict } else { loose }
    }

    fn position(self, object: usize) -> Vec2 {
        self.scene.objects[object].position
    }

    /// From the middle of the picture, in pixels of 480 × 320.
    pub fn seen_at(self, object: usize) -> Vec2 {
        let middle = Vec2::new(WIDTH as f32, HEIGHT as f32) / 2.0;
        self.scene.camera.project(self.scene.objects[object].center()).xy() - middle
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
            Direction::Left => -self.seen_at(object).x > self.pick(12.0, -5.0),
            Direction::Right => self.seen_at(object).x > self.pick(12.0, -5.0),
            _ => self.position(object).dot(self.scene.axis(side)) > self.pick(1.5, -0.5),
        }
    }

    /// Strictly, both on the floor and as the camera sees them.
    pub fn is_further(self, object: usize, side: Direction, anchor: usize) -> bool {
        let from_side = |index| distance_from_side(self.scene, index, side);
        let (lies, looks) =
            (self.scene.lies(object, side, anchor), from_side(object) < from_side(anchor));
        self.pick(lies && looks, lies || looks)
    }

    pub fn is_directly(self, object: usize, side: Direction, anchor: usize) -> bool {
        let offset = self.position(object) - self.position(anchor);
        let is_in_line = offset.perp_dot(self.scene.axis(side)).abs() < 0.7;
        self.scene.lies(object, side, anchor)
            && self.pick(is_in_line && self.gap(object, anchor) < 1.5, true)
    }

    /// Strictly, the anchor's nearest neighbour, if it is near. Loosely, whatever is near, and the
    /// nearest of `candidates` however far.
    pub fn is_beside(self, object: usize, anchor: usize, candidates: &[usize]) -> bool {
        let is_nearest_of = |others: &[usize]| {
            let is_nearer = |&o: &usize| self.distance(o, anchor) < self.distance(object, anchor);
            !others.iter().filter(|&&other| other != anchor).any(is_nearer)
        };
        let gap = self.gap(object, anchor);
        self.pick(
            gap < 1.0 && is_nearest_of(&Vec::from_iter(0..self.scene.objects.len())),
            gap < 2.0 || is_nearest_of(candidates),
        )
    }

    /// Strictly, near the line from one to the other. Loosely, also whatever is between them from
    /// left to right.
    pub fn is_between(self, object: usize, ends: [usize; 2]) -> bool {
        let [from, to] = ends.map(|end| self.position(end));
        let (line, offset) = (to - from, self.position(object) - from);
        let along = offset.dot(line) / line.length_squared();
        let aside = offset.perp_dot(line).abs() / line.length();
        let [a, b] = ends.map(|end| self.seen_at(end).x - self.seen_at(object).x);
        self.pick(
            (0.15..0.85).contains(&along) && aside < 0.8,
            (0.0..1.0).contains(&along) && aside < 2.0 || a * b < 0.0,
        )
    }

    /// Loosely, a cube may reach as far as its corners do.
    pub fn is_touching(self, a: usize, b: usize) -> bool {
        let corner = |index: usize| {
            let object = &self.scene.objects[index];
            let is_cube = object.value(Attribute::Shape) == Value::Cube;
            f32::from(is_cube) * object.radius() * (std::f32::consts::SQRT_2 - 1.0)
        };
        self.gap(a, b) <= self.pick(0.0, corner(a) + corner(b))
    }

    pub fn is_hidden(self, object: usize) -> bool {
        self.is_hidden_by(object, 0..self.scene.objects.len())
    }

    pub fn is_hidden_by(self, object: usize, others: impl Iterator<Item = usize>) -> bool {
        let share = hidden_share(self.scene, object, others);
        self.pick(share >= PARTIALLY_HIDDEN, share > 0.0)
    }

    /// Compares distances, which the eye cannot do to within 0.3.
    pub fn is_less(self, a: f32, b: f32) -> bool {
        a < b + self.pick(-0.3, 0.3)
    }
}
