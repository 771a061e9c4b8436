//! Things that are none of CLEVR's solids. The encoder is taught to flag them, and no question is
//! about them.

use glam::{Vec2, Vec3A, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use strum::VariantArray;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForeignThing {
    pub form: Form,
    pub position: Vec2,
    /// Half of its height, and about half of its width.
    pub radius: f32,
    pub rotation: f32,
    /// Red, green and blue, from 0 to 1.
    pub color: Vec3A,
    pub is_metal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, VariantArray)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    Cone,
    Pyramid,
    Wedge,
    /// Lying on the floor.
    Torus,
    /// A torus on its edge.
    Wheel,
    /// Long, with a row of windows.
    Bus,
    Plane,
    Pawn,
    Table,
}

impl Form {
    /// The radius of a sphere that holds it, where its own radius is 1.
    pub fn reach(self) -> f32 {
        if matches!(self, Self::Bus | Self::Plane) { 2.5 } else { 1.8 }
    }

    /// The signed distance to its surface, or a little less. The floor is at z = -1.
    pub fn distance(self, point: Vec3A) -> f32 {
        let [x, y, z] = point.to_array();
        let tapering = |width: f32| ((2.0 * width + z - 1.0) / 5_f32.sqrt()).max(-z - 1.0);
        let ring = |across: Vec2, along: f32, radius: f32| {
            Vec2::new(across.length() - radius, along).length()
        };
        let block = |at: Vec3A, middle: [f32; 3], half: [f32; 3]| {
            let past = (at - Vec3A::from(middle)).abs() - Vec3A::from(half);
            past.max(Vec3A::ZERO).length() + past.max_element().min(0.0) - 0.06
        };
        match self {
            Self::Cone => tapering(point.xy().length()),
            Self::Pyramid => tapering(x.abs().max(y.abs())),
            Self::Wedge => tapering(x.abs()).max(y.abs() - 0.9),
            Self::Torus => ring(point.xy(), z + 0.62, 0.95) - 0.38,
            Self::Wheel => ring(point.xz(), y, 0.72) - 0.28,
            Self::Bus => {
                let pane = Vec3A::new(x.rem_euclid(0.6), y.abs(), z);
                let window = block(pane, [0.3, 0.55, -0.3], [0.14, 0.2, 0.12]);
                block(point, [0.0, 0.0, -0.45], [2.1, 0.48, 0.49]).max(-window)
            }
            Self::Plane => block(point, [0.0, 0.0, -0.6], [1.8, 0.14, 0.14])
                .min(block(point, [0.3, 0.0, -0.6], [0.3, 1.6, 0.01]))
                .min(block(point, [-1.6, 0.0, -0.2], [0.15, 0.01, 0.4])),
            Self::Pawn => {
                tapering(point.xy().length() * 1.3).min((point - Vec3A::Z * 0.55).length() - 0.45)
            }
            Self::Table => {
                let leg =
                    block(Vec3A::new(x.abs(), y.abs(), z), [0.8, 0.5, -0.3], [0.05, 0.05, 0.65]);
                leg.min(block(point, [0.0, 0.0, 0.35], [1.0, 0.7, 0.03]))
            }
        }
    }
}
