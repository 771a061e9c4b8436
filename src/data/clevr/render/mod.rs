//! Draws a scene so that it passes for one of CLEVR's Blender renders.

#[cfg(test)]
mod border_tests;
mod shading;
mod solid;

use glam::{UVec2, Vec2, Vec3A, Vec3Swizzles};
use image::{Rgb, RgbImage};
use reasonscope_core::boxes::bounds::Bounds;

use self::shading::Stage;
use super::camera::{HEIGHT, WIDTH};
pub use super::look::{Look, jitter_point};
use super::scene::Scene;

const MIRROR_BOUNCES: u32 = 2;
/// A pixel that differs from a neighbour by more than this, in linear light, is on an edge.
const EDGE_CONTRAST: f32 = 0.02;
/// Extra samples for edge pixels: a rotated grid, a little wider than the pixel, like Blender's filter.
const EDGE_SAMPLES: [[f32; 2]; 4] = [[-0.16, -0.46], [0.46, -0.16], [0.16, 0.46], [-0.46, 0.16]];

/// The floor's light changes slowly, so it is shaded every few pixels and interpolated.
const FLOOR_SPACING: u32 = 3;

/// Renders the whole 3:2 frame at any `width`.
pub fn render(scene: &Scene, width: u32) -> RgbImage {
    draw(scene, width, MIRROR_BOUNCES, EDGE_CONTRAST)
}

/// Quicker, for following a drag: edges are not smoothed, and mirrors show no second mirror.
pub fn sketch(scene: &Scene, width: u32) -> RgbImage {
    draw(scene, width, 1, f32::INFINITY)
}

fn draw(scene: &Scene, width: u32, bounces: u32, edge_contrast: f32) -> RgbImage {
    let height = width * HEIGHT / WIDTH;
    let (stage, camera) = (Stage::new(scene), scene.camera);
    let ray = |pixel: Vec2| camera.ray((pixel + 0.5) * (WIDTH as f32 / width as f32));

    let (columns, rows) = (width / FLOOR_SPACING + 2, height / FLOOR_SPACING + 2);
    let floor: Vec<Vec3A> = (0..columns * rows)
        .map(|i| (UVec2::new(i % columns, i / columns) * FLOOR_SPACING).as_vec2())
        .map(|pixel| stage.background(camera.position, ray(pixel)))
        .collect();
    let floor_at = |pixel: Vec2| {
        let place = pixel.max(Vec2::ZERO) / FLOOR_SPACING as f32;
        let corner = (place.y as u32 * columns + place.x as u32) as usize;
        let across = |start: usize| floor[start].lerp(floor[start + 1], place.x.fract());
        across(corner).lerp(across(corner + columns as usize), place.y.fract())
    };

    let sample = |x: u32, y: u32, offset: [f32; 2]| {
        let pixel = Vec2::new(x as f32, y as f32) + Vec2::from(offset);
        let light = stage.foreground(camera.position, ray(pixel), bounces);
        // Capped, so that one ray into a lamp does not whiten a whole pixel.
        light.unwrap_or_else(|| floor_at(pixel)).min(Vec3A::splat(5.0))
    };
    let centers: Vec<Vec3A> =
        (0..width * height).map(|i| sample(i % width, i / width, [0.0; 2])).collect();
    let center = |x: u32, y: u32| centers[(y.min(height - 1) * width + x.min(width - 1)) as usize];

    RgbImage::from_fn(width, height, |x, y| {
        let mut light = center(x, y);
        let around = [(x.saturating_sub(1), y), (x + 1, y), (x, y.saturating_sub(1)), (x, y + 1)];
        if around.iter().any(|&(x, y)| !center(x, y).abs_diff_eq(light, edge_contrast)) {
            let extra: Vec3A = EDGE_SAMPLES.iter().map(|&offset| sample(x, y, offset)).sum();
            light = (light + extra) / 5.0;
        }
        Rgb(light.to_array().map(to_srgb))
    })
}

fn to_srgb(linear: f32) -> u8 {
    let encoded =
        if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (encoded * 255.0).round() as u8
}

/// The (column, row) of each pixel of the 480 × 320 image in which an object shows.
pub fn visible_pixels(scene: &Scene, object: usize) -> impl Iterator<Item = (u32, u32)> {
    sightings(scene, object, 1).filter(move |(_, seen)| *seen == object).map(|(pixel, _)| pixel)
}

/// Which object shows at each of some places, given as shares of the image's width and height.
/// Foreign things are numbered after the objects.
pub fn objects_seen(scene: &Scene, places: impl Iterator<Item = Vec2>) -> Vec<Option<usize>> {
    let (stage, camera) = (Stage::new(scene), scene.camera);
    let size = UVec2::new(WIDTH, HEIGHT).as_vec2();
    let seen = |place: Vec2| stage.first_hit(camera.position, camera.ray(place * size));
    places.map(|place| seen(place).map(|(object, ..)| object)).collect()
}

/// The largest share of an object's box that one of `others` covers from in front, judged on every
/// third pixel.
pub fn hidden_share(scene: &Scene, object: usize, others: impl Iterator<Item = usize>) -> f32 {
    let seen: Vec<_> = sightings(scene, object, 3).collect();
    let pixels_of = |wanted: usize| seen.iter().filter(move |s| s.1 == wanted).map(|s| s.0);
    let Bounds([x, y, width, height]) = Bounds::around(pixels_of(object));
    let is_in_box = |(u, v): &(u32, u32)| (x..x + width).contains(u) && (y..y + height).contains(v);
    let depth = |index: usize| scene.camera.project(scene.objects[index].center()).z;
    let nearer = others.filter(|&other| depth(other) < depth(object));
    let covered = nearer.map(|other| pixels_of(other).filter(is_in_box).count()).max();
    covered.unwrap_or(0) as f32 / (width.div_ceil(3) * height.div_ceil(3)).max(1) as f32
}

/// Which object shows at every `stride`-th pixel around one object.
fn sightings(
    scene: &Scene,
    object: usize,
    stride: usize,
) -> impl Iterator<Item = ((u32, u32), usize)> {
    let (stage, camera) = (Stage::new(scene), scene.camera);
    let center = camera.project(stage.solids[object].center);
    // The focal length, and a margin for perspective's stretching at the image's edges.
    let reach = 620.0 * stage.solids[object].reach / center.z;
    let [from, to] = [-reach, reach].map(|by| (center.xy() + by).as_uvec2());
    let nearby = (from.y..to.y.min(HEIGHT)).step_by(stride);
    let nearby =
        nearby.flat_map(move |y| (from.x..to.x.min(WIDTH)).step_by(stride).map(move |x| (x, y)));
    nearby.filter_map(move |(x, y)| {
        let ray = camera.ray(Vec2::new(x as f32, y as f32) + 0.5);
        Some(((x, y), stage.first_hit(camera.position, ray)?.0))
    })
}

/// The exact box around what shows of each object.
pub fn boxes(scene: &Scene) -> Vec<Bounds> {
    (0..scene.objects.len()).map(|object| Bounds::around(visible_pixels(scene, object))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clevr::attributes::Value::*;
    use crate::clevr::testing::scene_of;

    #[test]
    fn a_box_holds_exactly_the_pixels_painted_in_its_objects_color() {
        for shape in [Cube, Sphere, Cylinder] {
            let scene = scene_of(&[([Large, Red, Rubber, shape], [1.0, -0.5])]);
            let image = render(&scene, WIDTH);
            let red = image.enumerate_pixels().filter(|(_, _, p)| p[0] as f32 > 1.5 * p[1] as f32);
            let painted = Bounds::around(red.map(|(x, y, _)| (x, y)));
            assert!(boxes(&scene)[0].iou(painted) > 0.93, "{shape:?}");
        }
    }

    #[test]
    fn a_hidden_part_is_not_visible() {
        let small = ([Small, Blue, Metal, Sphere], [0.5, 1.5]);
        let alone = visible_pixels(&scene_of(&[small]), 0).count();
        let hidden = scene_of(&[small, ([Large, Red, Rubber, Cube], [0.0, 0.0])]);
        assert!(visible_pixels(&hidden, 0).count() < alone * 3 / 4);
    }
}
