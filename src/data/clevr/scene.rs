//! Objects on a floor, and the camera and lights that show them. The floor is z = 0, z is up.

use anyhow::{Result, ensure};
use glam::{Vec2, Vec3A};
use strum::{IntoStaticStr, VariantArray};

use super::attributes::{Attribute, Value};
use super::camera::Camera;
use super::foreign::ForeignThing;
use super::look::Look;
use super::objects::Objects;

/// CLEVR's objects stand within this distance of the middle of the floor, along both axes.
pub const FLOOR_HALF_WIDTH: f32 = 3.0;
pub const MIN_GAP: f32 = 0.25;

#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// Indexed by [`Attribute`].
    pub values: [Value; 4],
    pub position: Vec2,
    /// About the vertical axis, in radians. CLEVR draws it from 0 to 360 and applies radians.
    pub rotation: f32,
}

impl Object {
    pub fn value(&self, attribute: Attribute) -> Value {
        self.values[attribute as usize]
    }

    /// A sphere's or cylinder's radius, and half a cube's edge.
    pub fn radius(&self) -> f32 {
        if self.value(Attribute::Size) == Value::Large { 0.7 } else { 0.35 }
    }

    /// Whether there is floor between the two.
    pub fn is_clear_of(&self, other: &Self) -> bool {
        self.position.distance(other.position) - self.radius() - other.radius() >= MIN_GAP
    }

    pub fn center(&self) -> Vec3A {
        Vec3A::new(self.position.x, self.position.y, self.radius())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Direction {
    Left,
    Right,
    Front,
    Behind,
}

impl Direction {
    pub const ALL: [Self; 4] = *Self::VARIANTS.as_array().unwrap();

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn opposite(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
            Self::Front => Self::Behind,
            Self::Behind => Self::Front,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    pub objects: Vec<Object>,
    pub foreign: Vec<ForeignThing>,
    /// What "right" means on the floor. CLEVR takes it from the camera before jittering it.
    pub right: Vec2,
    pub camera: Camera,
    pub look: Look,
}

impl Scene {
    pub const CLEVR_RIGHT: Vec2 = Vec2::new(0.656_311_3, 0.754_490_3);

    /// An object must be this far along a direction to count as lying in it.
    const RELATION_MARGIN: f32 = 0.2;

    /// For a scene from a file or a link. The renderer can draw whatever passes.
    pub fn checked(self) -> Result<Self> {
        const FARTHEST: f32 = 100.0;
        let limit = Objects::CAPACITY;
        ensure!(
            self.objects.len() + self.foreign.len() <= limit,
            "it has over {limit} objects, which is the limit"
        );
        ensure!(
            self.objects.iter().all(|o| o.position.length() <= FARTHEST && o.rotation.is_finite()),
            "an object stands over {FARTHEST} units from the middle of the floor"
        );
        let bevels = [self.look.cube_bevel, self.look.cylinder_bevel];
        ensure!(bevels.iter().all(|b| (0.0..=1.0).contains(b)), "a bevel is not from 0 to 1");
        // Only NaN differs from itself.
        ensure!(self == self.clone(), "its camera or its look is not made of numbers");
        Ok(self)
    }

    pub fn axis(&self, direction: Direction) -> Vec2 {
        match direction {
            Direction::Left => -self.right,
            Direction::Right => self.right,
            Direction::Front => -self.right.perp(),
            Direction::Behind => self.right.perp(),
        }
    }

    /// Whether `object` lies in `direction` from `anchor`.
    pub fn lies(&self, object: usize, direction: Direction, anchor: usize) -> bool {
        let offset = self.objects[object].position - self.objects[anchor].position;
        offset.dot(self.axis(direction)) > Self::RELATION_MARGIN
    }
}
