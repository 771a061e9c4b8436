//! The light that comes back along a ray: Whitted-style, with analytic soft shadows and one
//! estimated diffuse bounce. There is no random sampling, so there is no noise to average away.

use std::f32::consts::PI;

use glam::{Vec3A, Vec3Swizzles};

use super::solid::{Solid, smoothstep};
use crate::clevr::look::Look;
use crate::clevr::scene::Scene;

const TOWARD_SUN: Vec3A = Vec3A::new(0.4145, -0.1946, 0.889);
/// Colour times strength, and half-width, of the key, fill and back lamps.
const LAMPS: [(Vec3A, f32); 3] = [
    (Vec3A::new(100.0, 93.2, 81.7), 0.3),
    (Vec3A::new(22.9, 24.5, 30.0), 0.3),
    (Vec3A::new(50.0, 50.0, 50.0), 0.6),
];
/// Typical radiances, for reflections too blurred to be worth tracing.
const FLOOR_GLOW: Vec3A = Vec3A::new(0.225, 0.22, 0.212);
const BACKDROP_GLOW: f32 = 0.1;
/// The sun is softer than this, and CLEVR's mirrors do not show it.
const WIDEST_MIRRORED_LIGHT: f32 = 0.3;
/// Spreads a lamp's mirror image, so that a few rays a pixel cannot miss it.
const MIRROR_HAZE: f32 = 0.035;

pub struct Stage<'a> {
    pub solids: Vec<Solid>,
    look: &'a Look,
    lamp_axes: [Vec3A; 3],
}

/// A point being shaded.
struct Surface {
    point: Vec3A,
    normal: Vec3A,
    /// The solid it lies on; none for the floor.
    solid: Option<usize>,
}

/// One light as seen from a surface point.
struct Beam {
    toward: Vec3A,
    /// On a surface that faces it.
    irradiance: Vec3A,
    softness: f32,
}

impl<'a> Stage<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let objects = scene.objects.iter().map(|object| Solid::new(object, &scene.look));
        Self {
            solids: objects.chain(scene.foreign.iter().map(Solid::foreign)).collect(),
            look: &scene.look,
            lamp_axes: scene.look.lamps.map(Vec3A::normalize),
        }
    }

    /// The nearest solid along a ray: (index, distance, normal).
    pub fn first_hit(&self, origin: Vec3A, direction: Vec3A) -> Option<(usize, f32, Vec3A)> {
        let hits = self.solids.iter().enumerate().filter_map(|(index, solid)| {
            solid.hit(origin, direction).map(|(distance, normal)| (index, distance, normal))
        });
        hits.min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The light from the solid that a ray meets, if it meets one.
    pub fn foreground(&self, origin: Vec3A, direction: Vec3A, bounces: u32) -> Option<Vec3A> {
        let (index, distance, normal) = self.first_hit(origin, direction)?;
        let point = origin + direction * distance + normal * 2e-3;
        let (surface, solid) = (Surface { point, normal, solid: Some(index) }, &self.solids[index]);
        Some(if solid.is_metal {
            self.metal(&surface, solid, direction, bounces)
        } else {
            self.rubber(&surface, solid, direction)
        })
    }

    /// The light from the floor or sky behind all solids.
    pub fn background(&self, origin: Vec3A, direction: Vec3A) -> Vec3A {
        if direction.z >= -1e-3 {
            return self.sky(direction, 0.03);
        }
        self.floor(origin - direction * (origin.z / direction.z))
    }

    fn floor(&self, point: Vec3A) -> Vec3A {
        let surface = Surface { point, normal: Vec3A::Z, solid: None };
        let direct: Vec3A = self.beams(&surface).map(|beam| beam.irradiance * beam.toward.z).sum();
        // Behind the objects the floor curves up into the backdrop and catches more light.
        let behind = point.xy().dot(Scene::CLEVR_RIGHT.perp());
        let curve = 0.04 * smoothstep(-2.0, 11.0, behind);
        let (open, bled) = self.neighbors(&surface);
        self.look.floor_albedo * ((direct / PI + curve) * (0.68 + 0.33 * open) + bled)
    }

    fn rubber(&self, surface: &Surface, solid: &Solid, view: Vec3A) -> Vec3A {
        let (open, bled) = self.neighbors(surface);
        let normal = surface.normal;
        let sees_floor = (1.0 - normal.z) / 2.0;
        // The floor right under an object is in that object's shadow.
        let floor_lit = 1.0 - 0.75 * smoothstep(0.0, 1.0, -normal.z);
        let mut diffuse = FLOOR_GLOW * (sees_floor * floor_lit * open) + bled + 0.012;
        let mut gloss = self.blurred_surroundings(view.reflect(normal), 0.6);
        for beam in self.beams(surface) {
            diffuse += beam.irradiance * (beam.toward.dot(normal) / PI);
            gloss += beam.irradiance * highlight(surface, view, &beam, Vec3A::ZERO, [0.35; 2]);
        }
        let sheen = 0.35 * (1.0 + view.dot(normal)).powi(3);
        solid.color * diffuse * (self.look.rubber_albedo + sheen) + gloss * self.look.rubber_gloss
    }

    fn metal(&self, surface: &Surface, solid: &Solid, view: Vec3A, bounces: u32) -> Vec3A {
        let look = self.look;
        let reflected = view.reflect(surface.normal);
        let (open, bled) = self.neighbors(surface);
        let mut rough = self.blurred_surroundings(reflected, 0.55) * open + bled;
        let mut mirror = bounces.checked_sub(1).map_or(rough, |left| {
            let solid_seen = self.foreground(surface.point, reflected, left);
            solid_seen.unwrap_or_else(|| self.background(surface.point, reflected))
        });

        // The metal is brushed in circles about its vertical axis.
        let around = Vec3A::Z.cross(surface.point - solid.center);
        let grain = around.reject_from_normalized(surface.normal).normalize_or_zero();
        let stretch = 1.0 + look.metal_anisotropy;
        let brushed = [look.metal_roughness / stretch, look.metal_roughness * stretch];
        for beam in self.beams(surface) {
            rough += beam.irradiance * highlight(surface, view, &beam, grain, brushed);
            if beam.softness < WIDEST_MIRRORED_LIGHT {
                mirror +=
                    beam.irradiance * highlight(surface, view, &beam, grain, [MIRROR_HAZE; 2]);
            }
        }
        solid.color * look.metal_albedo * rough.lerp(mirror, look.mirror_share)
    }

    /// The lights that face a surface, dimmed by whatever shadows it.
    fn beams(&self, surface: &Surface) -> impl Iterator<Item = Beam> {
        let lamps = LAMPS.iter().enumerate().map(|(index, &(power, half_width))| {
            let (toward, distance) =
                (self.look.lamps[index] - surface.point).normalize_and_length();
            let facing = toward.dot(self.lamp_axes[index]).max(0.0);
            let irradiance = power * (0.25 * facing / (distance * distance));
            Beam { toward, irradiance, softness: half_width / distance }
        });
        let sun = Beam {
            toward: TOWARD_SUN,
            irradiance: Vec3A::splat(self.look.sun_strength),
            softness: self.look.sun_softness,
        };
        let facing = lamps.chain([sun]).filter(|beam| beam.toward.dot(surface.normal) > 0.0);
        facing.map(|mut beam| {
            for solid in self.solids_besides(surface) {
                beam.irradiance *= solid.light_let_past(surface.point, beam.toward, beam.softness);
            }
            beam
        })
    }

    /// The share of a surface's view that other solids leave open, and the light they send it.
    fn neighbors(&self, surface: &Surface) -> (f32, Vec3A) {
        let (mut open, mut bled) = (1.0, Vec3A::ZERO);
        for solid in self.solids_besides(surface) {
            let (toward, distance) = (solid.center - surface.point).normalize_and_length();
            let solid_angle = solid.radius * solid.reach / (distance * distance);
            let covered = (solid_angle * toward.dot(surface.normal)).clamp(0.0, 0.6);
            open *= 1.0 - covered;
            bled += solid.color * (covered * self.look.color_bleed);
        }
        (open, bled)
    }

    fn solids_besides(&self, surface: &Surface) -> impl Iterator<Item = &Solid> {
        let others = self.solids.iter().enumerate().filter(|(i, _)| Some(*i) != surface.solid);
        others.map(|(_, solid)| solid)
    }

    /// The sky is black, except for the backdrop behind the scene.
    fn sky(&self, direction: Vec3A, blur: f32) -> Vec3A {
        let backward = direction.xy().normalize_or_zero().dot(Scene::CLEVR_RIGHT.perp());
        let top = self.look.backdrop_height * backward;
        Vec3A::splat(BACKDROP_GLOW * smoothstep(top + blur, top - blur, direction.z))
    }

    fn blurred_surroundings(&self, direction: Vec3A, blur: f32) -> Vec3A {
        let floor = FLOOR_GLOW * (1.0 - 0.5 * smoothstep(0.6, 1.0, -direction.z));
        self.sky(direction, blur).lerp(floor, smoothstep(blur * 0.7, -blur, direction.z))
    }
}

/// A GGX highlight, with `roughness` along and across the `grain`, widened by the light's size.
fn highlight(
    surface: &Surface,
    view: Vec3A,
    beam: &Beam,
    grain: Vec3A,
    roughness: [f32; 2],
) -> f32 {
    let [along, across] = roughness.map(|r| (r * r + beam.softness * beam.softness / 4.0).sqrt());
    let halfway = (beam.toward - view).normalize();
    let (upright, with_grain) = (halfway.dot(surface.normal).powi(2), halfway.dot(grain).powi(2));
    let tilt = with_grain / (along * along) + (1.0 - upright - with_grain) / (across * across);
    let facets = 1.0 / (PI * along * across * (tilt + upright).powi(2));
    let unshadowed = smoothstep(0.0, 0.25, beam.toward.dot(surface.normal));
    facets * unshadowed / (4.0 * (-view.dot(surface.normal)).max(0.15))
}
