//! An object's geometry. Each shape is a core (a point, a cube or a cylinder) grown by a bevel.

use glam::{Vec2, Vec3A, Vec3Swizzles};

use crate::clevr::attributes::{Attribute, Value};
use crate::clevr::foreign::{ForeignThing, Form};
use crate::clevr::look::{Look, PAINTS};
use crate::clevr::scene::Object;

pub struct Solid {
    pub center: Vec3A,
    pub radius: f32,
    /// The radius of a sphere that holds the whole solid.
    pub reach: f32,
    pub color: Vec3A,
    pub is_metal: bool,
    shape: Value,
    /// Overrules the shape.
    form: Option<Form>,
    /// (cos, sin) of the rotation.
    turn: Vec2,
    bevel: f32,
}

impl Solid {
    pub fn new(object: &Object, look: &Look) -> Self {
        let (radius, shape) = (object.radius(), object.value(Attribute::Shape));
        let (bevel, reach) = match shape {
            Value::Cube => (look.cube_bevel, 3_f32.sqrt()),
            Value::Cylinder => (look.cylinder_bevel, 2_f32.sqrt()),
            _ => (1.0, 1.0),
        };
        Self {
            center: object.center(),
            radius,
            reach: reach * radius,
            color: Vec3A::from(PAINTS[object.value(Attribute::Color).rank()].map(f32::from))
                / 255.0,
            is_metal: object.value(Attribute::Material) == Value::Metal,
            shape,
            form: None,
            turn: Vec2::from_angle(object.rotation),
            bevel: bevel * radius,
        }
    }

    pub fn foreign(thing: &ForeignThing) -> Self {
        let &ForeignThing { form, position, radius, rotation, color, is_metal } = thing;
        Self {
            center: position.extend(radius).into(),
            radius,
            reach: form.reach() * radius,
            color,
            is_metal,
            shape: Value::Sphere,
            form: Some(form),
            turn: Vec2::from_angle(rotation),
            bevel: 0.0,
        }
    }

    fn distance_to_form(&self, form: Form, point: Vec3A) -> f32 {
        let offset = (point - self.center) / self.radius;
        let local = Vec2::new(self.turn.x, -self.turn.y).rotate(offset.xy()).extend(offset.z);
        form.distance(local.into()) * self.radius
    }

    /// The signed distance from `point` to the surface, and the outward normal there.
    pub fn distance(&self, point: Vec3A) -> (f32, Vec3A) {
        if let Some(form) = self.form {
            let distance = self.distance_to_form(form, point);
            let slope =
                Vec3A::AXES.map(|axis| self.distance_to_form(form, point + axis * 1e-3) - distance);
            return (distance, Vec3A::from(slope).normalize_or(Vec3A::Z));
        }
        let offset = point - self.center;
        let core = self.radius - self.bevel;
        let past_core = |coordinate: f32| coordinate - coordinate.clamp(-core, core);
        let (sideways, widest) = match self.shape {
            Value::Cube => {
                let local = Vec2::new(self.turn.x, -self.turn.y).rotate(offset.xy());
                (self.turn.rotate(local.map(past_core)), local.abs().max_element())
            }
            _ => {
                let length = offset.xy().length().max(1e-9);
                (offset.xy() * (past_core(length) / length), length)
            }
        };
        let outward = Vec3A::new(sideways.x, sideways.y, past_core(offset.z));
        let length = outward.length();
        let depth_in_core = (core - widest.max(offset.z.abs())).max(0.0);
        (length - depth_in_core - self.bevel, outward / length.max(1e-9))
    }

    /// How far along a ray the surface is met, and the normal there. A convex solid lies wholly
    /// behind its nearest tangent plane, so the ray can jump to that plane: a few jumps converge.
    pub fn hit(&self, origin: Vec3A, direction: Vec3A) -> Option<(f32, Vec3A)> {
        let (along, aside_squared) = self.passing(origin, direction);
        if aside_squared > self.reach * self.reach {
            return None;
        }
        let mut travelled = (along - self.reach - 0.01).max(0.0);
        if let Some(form) = self.form {
            // It may be hollow, so the ray can only step as far as the nearest surface.
            for _ in 0..64 {
                let point = origin + direction * travelled;
                match self.distance_to_form(form, point) {
                    ..5e-4 => return Some((travelled, self.distance(point).1)),
                    distance if travelled < along + self.reach => travelled += distance,
                    _ => break,
                }
            }
            return None;
        }
        for _ in 0..16 {
            let (distance, normal) = self.distance(origin + direction * travelled);
            let approach = -normal.dot(direction);
            if approach <= 0.0 {
                return None;
            }
            if distance < 5e-4 {
                return Some((travelled, normal));
            }
            travelled += distance / approach;
        }
        None
    }

    /// How much of a light of angular radius `softness` gets past this solid to `point`.
    pub fn light_let_past(&self, point: Vec3A, toward_light: Vec3A, softness: f32) -> f32 {
        let (mut along, aside_squared) = self.passing(point, toward_light);
        let clear = self.reach + (along + self.reach) * softness;
        if along < -self.radius || aside_squared > clear * clear {
            return 1.0;
        }
        // Slide along the ray to where it comes closest to the surface.
        let mut closest = (0.0, 0.0);
        for _ in 0..2 {
            along = along.max(0.02);
            let (distance, normal) = self.distance(point + toward_light * along);
            closest = (distance, along);
            along -= distance.max(0.0) * normal.dot(toward_light);
        }
        let penumbra = closest.1 * softness;
        // A light wider than the solid is never wholly hidden.
        let most_hidden = (self.radius * self.reach / (penumbra * penumbra)).min(1.0);
        1.0 - most_hidden * smoothstep(penumbra, -penumbra.min(self.radius), closest.0)
    }

    /// Where a ray passes the centre: the distance along it, and the squared distance aside.
    fn passing(&self, origin: Vec3A, direction: Vec3A) -> (f32, f32) {
        let to_center = self.center - origin;
        let along = to_center.dot(direction);
        (along, to_center.length_squared() - along * along)
    }
}

/// Rises smoothly from 0 at `start` to 1 at `end`.
pub fn smoothstep(start: f32, end: f32, value: f32) -> f32 {
    let t = ((value - start) / (end - start)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
