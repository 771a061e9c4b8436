//! Which part of an image fills the encoder's 3:2 input, and the way back to the image's pixels.

use glam::{IVec2, Vec2};
use image::RgbImage;
use image::imageops::{FilterType, crop_imm, resize};
use serde::{Deserialize, Serialize};

use super::border::scene_in;
use super::picture::{INPUT_HEIGHT, INPUT_WIDTH, Picture, normalize};
use crate::boxes::bounds::Bounds;
use crate::extent::Extent;

const ASPECT: f32 = INPUT_WIDTH as f32 / INPUT_HEIGHT as f32;
/// Of the images that CLEVR's generator makes by default.
const GENERATOR_ASPECT: f32 = 4.0 / 3.0;
/// Training stretches its images by about this share.
const HARMLESS_STRETCH: f32 = 0.04;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Framing {
    /// The image's width and height.
    pub size: [u32; 2],
    /// The image without its border.
    pub scene: Bounds,
    /// `[x, y, width, height]` of what the encoder reads. Where it overhangs the scene, the
    /// scene's edge is repeated.
    pub window: [i32; 4],
}

impl Framing {
    pub const fn whole(size @ [width, height]: [u32; 2]) -> Self {
        Self {
            size,
            scene: Bounds([0, 0, width, height]),
            window: [0, 0, width as i32, height as i32],
        }
    }

    /// A scene that is not 3:2 may have been stretched, cropped or given more floor. So there are
    /// three ways to read it: stretched back, padded, and cropped. A square may also have been 4:3.
    pub fn candidates(picture: &Picture) -> Vec<Self> {
        Self::of_scene(picture, scene_in(&picture.0))
    }

    /// The same for a scene that lies roughly at `part`. Its border says where exactly.
    pub fn of_part(picture: &Picture, part: Bounds) -> Vec<Self> {
        let (whole, [from, to]) = (Self::whole(picture.size()), part.corners());
        let margin = (to - from) / 12.0;
        let padded = whole.place([from - margin, to + margin].map(|corner| whole.share_of(corner)));
        let Bounds([x, y, width, height]) = scene_in(&picture.part(padded).0);
        let exact = Bounds([padded.0[0] + x, padded.0[1] + y, width, height]);
        Self::of_scene(picture, if exact.iou(part) > padded.iou(part) { exact } else { part })
    }

    /// The middle of the scene, at 3:2 and enlarged.
    pub fn zoomed(self, zoom: f32) -> Self {
        let extent = (Vec2::new(1.0, 1.0 / ASPECT) * self.scene.0[2] as f32 / zoom).max(Vec2::ONE);
        let corner = self.scene.middle() - extent / 2.0;
        Self {
            window: [corner.x, corner.y, extent.x, extent.y].map(|it| it.round() as i32),
            ..self
        }
    }

    fn of_scene(picture: &Picture, scene: Bounds) -> Vec<Self> {
        let [width, height] = [scene.0[2], scene.0[3]].map(|side| side as f32);
        let centered = |extent: [f32; 2]| {
            let extent = Vec2::from(extent).round().max(Vec2::ONE);
            let corner = (scene.middle() - extent / 2.0).round();
            let window = [corner.x, corner.y, extent.x, extent.y].map(|pixels| pixels as i32);
            Self { size: picture.size(), scene, window }
        };
        let has_aspect = |aspect: f32| (width / height / aspect - 1.0).abs() < HARMLESS_STRETCH;
        let mut extents = vec![[width, height]];
        if !has_aspect(ASPECT) {
            extents.extend([[width, width / ASPECT], [height * ASPECT, height]]);
        }
        extents.extend(has_aspect(1.0).then_some([width, height * GENERATOR_ASPECT / ASPECT]));
        extents.into_iter().map(centered).collect()
    }

    /// The same part of the same image at another size.
    pub fn resized(self, size: [u32; 2]) -> Self {
        let scaled = |axis: usize, at: f64| {
            (at * f64::from(size[axis % 2]) / f64::from(self.size[axis % 2])).round()
        };
        let scene =
            Bounds(std::array::from_fn(|axis| scaled(axis, self.scene.0[axis].into()) as u32));
        Self {
            size,
            scene,
            window: std::array::from_fn(|axis| scaled(axis, self.window[axis].into()) as i32),
        }
    }

    /// The window's corner and extent.
    pub fn rectangle(self) -> [Vec2; 2] {
        [0, 2].map(|start| IVec2::from_slice(&self.window[start..]).as_vec2())
    }

    /// The box between two points, given as shares of the window. It keeps a pixel of the scene.
    pub fn place(self, [from, to]: [Vec2; 2]) -> Bounds {
        let ([corner, extent], [first, end]) = (self.rectangle(), self.scene.corners());
        let from = (corner + from * extent).round().clamp(first, end - 1.0);
        let sides = (corner + to * extent).round().clamp(from + 1.0, end) - from;
        Bounds([from.x, from.y, sides.x, sides.y].map(|pixels| pixels as u32))
    }

    /// The same for a box of cells, on a grid that covers the window.
    pub fn place_cells(self, cells: Bounds, Extent { rows, columns }: Extent) -> Bounds {
        self.place(cells.corners().map(|corner| corner / Vec2::new(columns as f32, rows as f32)))
    }

    /// The opposite: a point of the image, as shares of the window.
    pub fn share_of(self, pixel: Vec2) -> Vec2 {
        let [corner, extent] = self.rectangle();
        (pixel - corner) / extent
    }

    pub fn cut_out(self, picture: &Picture) -> RgbImage {
        let seen @ Bounds([x, y, width, height]) = self.place([Vec2::ZERO, Vec2::ONE]);
        let input = Vec2::new(INPUT_WIDTH as f32, INPUT_HEIGHT as f32);
        let [from, to] =
            seen.corners().map(|corner| (self.share_of(corner) * input).round().as_uvec2());
        let [columns, rows] = (to - from).to_array().map(|side| side.max(1));
        // Shrinking matches training. A thumbnail is enlarged as sharply as it can be.
        let filter = if width < columns { FilterType::Lanczos3 } else { FilterType::Triangle };
        let small = resize(&*crop_imm(&picture.0, x, y, width, height), columns, rows, filter);
        RgbImage::from_fn(INPUT_WIDTH, INPUT_HEIGHT, |x, y| {
            small[(
                x.saturating_sub(from.x).min(columns - 1),
                y.saturating_sub(from.y).min(rows - 1),
            )]
        })
    }
}

/// `[INPUT_HEIGHT, INPUT_WIDTH, 3]`, from [`Framing::cut_out`].
pub fn encoder_input(cut_out: &[u8]) -> Vec<f32> {
    cut_out.iter().map(|&level| normalize(level.into())).collect()
}
