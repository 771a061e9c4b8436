//! CLEVR's pinhole camera, which always aims at the origin.

use glam::{Mat3A, Vec2, Vec3A};

/// The size of a CLEVR image. Pixel coordinates in `world` refer to it.
pub const WIDTH: u32 = 480;
pub const HEIGHT: u32 = 320;

pub const FOCAL_LENGTH: f32 = 525.0;
const IMAGE_CENTER: Vec2 = Vec2::new(WIDTH as f32 / 2.0, HEIGHT as f32 / 2.0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub position: Vec3A,
    forward: Vec3A,
    right: Vec3A,
    up: Vec3A,
}

impl Camera {
    /// Where CLEVR's camera stands before it is jittered.
    pub const HOME: Vec3A = Vec3A::new(7.48113, -6.50764, 5.34367);

    pub fn at(position: Vec3A) -> Self {
        let forward = -position.normalize();
        let right = forward.cross(Vec3A::Z).normalize();
        Self { position, forward, right, up: right.cross(forward) }
    }

    /// Whether CLEVR's jitter could have put it here.
    pub(super) fn is_clevrs(&self) -> bool {
        self.position.distance(Self::HOME) < 0.9
    }

    /// (column, row, depth), as in CLEVR's `pixel_coords`.
    pub fn project(&self, point: Vec3A) -> Vec3A {
        let offset = point - self.position;
        let depth = offset.dot(self.forward);
        let on_film = Vec2::new(offset.dot(self.right), -offset.dot(self.up)) / depth;
        (IMAGE_CENTER + FOCAL_LENGTH * on_film).extend(depth).into()
    }

    /// The unit direction in which `pixel` looks.
    pub fn ray(&self, pixel: Vec2) -> Vec3A {
        let on_film = (pixel - IMAGE_CENTER) / FOCAL_LENGTH;
        (self.forward + on_film.x * self.right - on_film.y * self.up).normalize()
    }

    /// Recovers a jittered camera, which CLEVR's files do not record, from (point, projection)
    /// pairs by damped Gauss-Newton steps. Pairs that no camera near home explains give home.
    pub fn fit(sightings: &[(Vec3A, Vec3A)]) -> Self {
        const NUDGE: f32 = 0.01;
        // Columns and rows are rounded to whole pixels; depths are exact.
        const TRUST: Vec3A = Vec3A::new(1.0, 1.0, 50.0);

        let mut position = Self::HOME;
        for _ in 0..8 {
            let (mut curvature, mut slope) = (Mat3A::IDENTITY, Vec3A::ZERO);
            for &(point, seen) in sightings {
                let error = |at: Vec3A| (Self::at(at).project(point) - seen) * TRUST;
                let [x, y, z] = Vec3A::AXES
                    .map(|axis| (error(position + axis * NUDGE) - error(position)) / NUDGE);
                let jacobian = Mat3A::from_cols(x, y, z);
                curvature += jacobian.transpose() * jacobian;
                slope += jacobian.transpose() * error(position);
            }
            position -= curvature.inverse() * slope;
        }
        Self::at(if position.distance(Self::HOME) < 2.0 { position } else { Self::HOME })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn projects_as_clevr_does() {
        let camera = Camera::at(Vec3A::new(7.8453, -6.2186, 4.9652));
        let seen = camera.project(Vec3A::new(-1.49372, -1.9936, 0.7));
        assert!(seen.abs_diff_eq(Vec3A::new(119.0, 131.0, 10.8), 0.6), "{seen}");
    }

    #[test]
    fn fitting_recovers_a_jittered_camera() {
        let camera = Camera::at(Camera::HOME + Vec3A::new(0.4, -0.3, 0.45));
        let points = [[-2.0, 1.0, 0.7], [2.5, 0.0, 0.35], [0.0, -2.5, 0.35]].map(Vec3A::from);
        let fitted = Camera::fit(&points.map(|point| (point, camera.project(point))));
        assert!(fitted.position.distance(camera.position) < 0.01);
    }
}
