//! The size at which a scene was rendered, which CLEVR's files do not record.
//!
//! Blender keeps the angle of view across the image. So at another size, everything is scaled with the
//! width, and the height only shows more or less floor.

use glam::{Vec2, Vec3A, Vec3Swizzles};
use reasonscope_core::boxes::bounds::Bounds;

use super::camera::{Camera, HEIGHT, WIDTH};

/// A point, and its `pixel_coords`.
pub type Sighting = (Vec3A, Vec3A);

/// In pixels. The files round to whole ones.
const TOLERANCE: f32 = 2.0;
const ROUNDS: usize = 30;

/// A width and a height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Film(Vec2);

impl Film {
    pub const CLEVR: Self = Self(Vec2::new(WIDTH as f32, HEIGHT as f32));

    /// The size and the camera that explain the sightings. CLEVR's size, unless only another one does.
    pub fn fit(sightings: &[Sighting]) -> (Self, Camera) {
        let usual = Camera::fit(sightings);
        if Self::CLEVR.explains(sightings, usual) {
            return (Self::CLEVR, usual);
        }
        // Each is estimated from the other, in turns.
        let (mut film, mut camera) = (Self::CLEVR, Camera::at(Camera::HOME));
        for _ in 0..ROUNDS {
            film = Self::given(camera, sightings);
            let resized =
                sightings.iter().map(|&(point, seen)| (point, film.in_clevrs_pixels(seen)));
            camera = Camera::fit(&Vec::from_iter(resized));
        }
        if film.explains(sightings, camera) { (film, camera) } else { (Self::CLEVR, usual) }
    }

    /// By least squares.
    fn given(camera: Camera, sightings: &[Sighting]) -> Self {
        let pairs = || sightings.iter().map(|&(point, seen)| (camera.project(point), seen));
        let scale = pairs().map(|(own, seen)| own.x * seen.x).sum::<f32>()
            / pairs().map(|(own, _)| own.x * own.x).sum::<f32>();
        let middles = pairs().map(|(own, seen)| seen.y - scale * (own.y - Self::CLEVR.0.y / 2.0));
        Self(Vec2::new(
            scale * Self::CLEVR.0.x,
            2.0 * middles.sum::<f32>() / sightings.len() as f32,
        ))
    }

    fn in_clevrs_pixels(self, seen: Vec3A) -> Vec3A {
        let pixel = (seen.xy() - self.0 / 2.0) * Self::CLEVR.0.x / self.0.x + Self::CLEVR.0 / 2.0;
        pixel.extend(seen.z).into()
    }

    fn explains(self, sightings: &[Sighting], camera: Camera) -> bool {
        let tolerance = TOLERANCE * (Self::CLEVR.0.x / self.0.x).max(1.0);
        let is_near = |&(point, seen): &Sighting| {
            camera.project(point).abs_diff_eq(self.in_clevrs_pixels(seen), tolerance)
        };
        self.0.cmpge(Vec2::ONE).all() && sightings.iter().all(is_near)
    }

    pub fn size(self) -> [u32; 2] {
        self.0.round().as_uvec2().into()
    }

    /// From a box in our 480 × 320 render to one in this film's image, once that is resized to `size`.
    pub fn place(self, Bounds([x, y, width, height]): Bounds, size: [u32; 2]) -> Bounds {
        let rows = (self.0.y * Self::CLEVR.0.x / self.0.x).round().max(1.0) as u32;
        let [top, bottom] = [y, y + height]
            .map(|edge| edge.saturating_add(rows / 2).saturating_sub(HEIGHT / 2).min(rows));
        Bounds([x, top, width, bottom - top]).scaled([WIDTH, rows], size)
    }
}

#[cfg(test)]
mod tests {
    use reasonscope_core::random::Random;

    use super::*;
    use crate::clevr::sampler::sample_scene;

    #[test]
    fn a_box_lands_on_its_object_at_any_size() {
        let sizes = [[480, 320], [320, 240], [640, 480], [512, 512], [1280, 720], [960, 640]];
        for (seed, size) in (0..60).zip(sizes.into_iter().cycle()) {
            let scene = sample_scene(3 + seed % 8, &mut Random::new(seed as u64, 0));
            let film = glam::UVec2::from(size).as_vec2();
            let on_film =
                |pixel: Vec2| (pixel - Vec2::new(240.0, 160.0)) * film.x / 480.0 + film / 2.0;
            let sightings = Vec::from_iter(scene.objects.iter().map(|object| {
                let seen = scene.camera.project(object.center());
                (object.center(), on_film(seen.xy()).round().extend(seen.z).into())
            }));
            let (fitted, camera) = Film::fit(&sightings);
            for (point, seen) in sightings {
                let [x, y] = camera.project(point).xy().round().as_uvec2().into();
                let middle = fitted.place(Bounds([x - 5, y - 5, 10, 10]), size).middle();
                assert!(
                    middle.distance(seen.xy()) < film.x / 120.0,
                    "{size:?}, {seed}: {fitted:?}"
                );
            }
        }
    }
}
