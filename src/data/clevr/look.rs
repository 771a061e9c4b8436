//! Everything about a picture that no question asks about: lights and surface finishes.

use glam::Vec3A;
use reasonscope_core::random::Random;
use serde::{Deserialize, Serialize};

/// CLEVR's colours, in the order of their values.
pub const PAINTS: [[u8; 3]; 8] = [
    [87, 87, 87],
    [173, 35, 35],
    [42, 75, 215],
    [29, 105, 20],
    [129, 74, 25],
    [129, 38, 192],
    [41, 208, 208],
    [255, 238, 51],
];

/// The default is tuned by eye against CLEVR's images. Training scenes jitter every field, so that
/// the encoder cannot lean on whatever differences remain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Look {
    /// The key, fill and back lamps.
    pub lamps: [Vec3A; 3],
    pub sun_strength: f32,
    /// The sun's angular radius, in radians.
    pub sun_softness: f32,
    pub floor_albedo: f32,
    /// How far up the backdrop reaches, as the sine of its elevation. Only metal shows it.
    pub backdrop_height: f32,
    /// Edge radii, as fractions of the object's radius.
    pub cube_bevel: f32,
    pub cylinder_bevel: f32,
    /// Metal mixes a mirror with a rough reflection.
    pub mirror_share: f32,
    pub metal_albedo: f32,
    pub metal_roughness: f32,
    pub metal_anisotropy: f32,
    pub rubber_albedo: f32,
    pub rubber_gloss: f32,
    /// How much of the light that an object takes from its neighbours it gives back, tinted.
    pub color_bleed: f32,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            lamps: [
                Vec3A::new(6.44671, -2.90517, 4.2584),
                Vec3A::new(-4.67112, -4.0136, 3.01122),
                Vec3A::new(-1.1685, 2.64602, 5.81574),
            ],
            sun_strength: 0.45,
            sun_softness: 0.75,
            floor_albedo: 0.83,
            backdrop_height: 0.6,
            cube_bevel: 0.2,
            cylinder_bevel: 0.075,
            mirror_share: 0.6,
            metal_albedo: 0.94,
            metal_roughness: 0.2,
            metal_anisotropy: 0.25,
            rubber_albedo: 0.85,
            rubber_gloss: 0.027,
            color_bleed: 0.15,
        }
    }
}

impl Look {
    pub fn jittered(random: &mut Random) -> Self {
        let usual = Self::default();
        let lamps = usual.lamps.map(|lamp| jitter_point(lamp, 1.0, random));
        let mut vary = |value: f32, spread: f32| value * (1.0 + random.jitter(spread));
        Self {
            lamps,
            sun_strength: vary(usual.sun_strength, 0.15),
            sun_softness: vary(usual.sun_softness, 0.4),
            floor_albedo: vary(usual.floor_albedo, 0.06),
            backdrop_height: vary(usual.backdrop_height, 0.25),
            cube_bevel: vary(usual.cube_bevel, 0.4),
            cylinder_bevel: vary(usual.cylinder_bevel, 0.5),
            mirror_share: vary(usual.mirror_share, 0.3),
            metal_albedo: vary(usual.metal_albedo, 0.15),
            metal_roughness: vary(usual.metal_roughness, 0.3),
            metal_anisotropy: vary(usual.metal_anisotropy, 1.0),
            rubber_albedo: vary(usual.rubber_albedo, 0.12),
            rubber_gloss: vary(usual.rubber_gloss, 0.7),
            color_bleed: vary(usual.color_bleed, 0.8),
        }
    }
}

pub fn jitter_point(point: Vec3A, spread: f32, random: &mut Random) -> Vec3A {
    point + Vec3A::new(random.jitter(spread), random.jitter(spread), random.jitter(spread))
}
