//! A box in an image.

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// `[x, y, width, height]` in pixels, from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bounds(pub [u32; 4]);

impl Bounds {
    pub(crate) fn area(self) -> u64 {
        u64::from(self.0[2]) * u64::from(self.0[3])
    }

    /// The smallest box that holds every (column, row).
    pub(crate) fn around(pixels: impl Iterator<Item = (u32, u32)>) -> Self {
        pixels.fold(Self::default(), Self::including)
    }

    fn including(self, (column, row): (u32, u32)) -> Self {
        if self.area() == 0 {
            return Self([column, row, 1, 1]);
        }
        let [x, y, width, height] = self.0;
        let (left, top) = (x.min(column), y.min(row));
        Self([left, top, (x + width).max(column + 1) - left, (y + height).max(row + 1) - top])
    }

    /// The same box in an image that was resized `from` one size `to` another. It keeps a pixel.
    pub(crate) fn scaled(self, from: [u32; 2], to: [u32; 2]) -> Self {
        let [[x, width], [y, height]] = [0, 1].map(|axis| {
            let scale =
                |edge: u32| (edge as f32 * to[axis] as f32 / from[axis] as f32).round() as u32;
            let start = scale(self.0[axis]).min(to[axis].saturating_sub(1));
            [start, (scale(self.0[axis].saturating_add(self.0[axis + 2])) - start).max(1)]
        });
        Self([x, y, width, height])
    }

    fn shared_area(self, other: Self) -> u64 {
        let overlap = |axis: usize| {
            let end = |bounds: Self| u64::from(bounds.0[axis]) + u64::from(bounds.0[axis + 2]);
            end(self).min(end(other)).saturating_sub(self.0[axis].max(other.0[axis]).into())
        };
        overlap(0) * overlap(1)
    }

    /// The top left, and the bottom right.
    pub(crate) fn corners(self) -> [Vec2; 2] {
        let [x, y, width, height] = self.0.map(|pixels| pixels as f32);
        [Vec2::new(x, y), Vec2::new(x + width, y + height)]
    }

    pub(crate) fn middle(self) -> Vec2 {
        let [from, to] = self.corners();
        from.midpoint(to)
    }

    /// Intersection over union.
    pub(crate) fn iou(self, other: Self) -> f32 {
        let shared = self.shared_area(other);
        shared as f32 / (self.area() + other.area() - shared).max(1) as f32
    }

    pub(crate) fn share_covered_by(self, other: Self) -> f32 {
        self.shared_area(other) as f32 / self.area().max(1) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn iou_of_half_overlapping_squares_is_a_third() {
        assert_eq!(Bounds([0, 0, 10, 10]).iou(Bounds([5, 0, 10, 10])), 1.0 / 3.0);
        assert_eq!(Bounds([0, 0, 10, 10]).iou(Bounds([10, 0, 10, 10])), 0.0);
    }

    #[test]
    fn grows_to_include_pixels() {
        assert_eq!(Bounds::around([(4, 7), (2, 9)].into_iter()), Bounds([2, 7, 3, 3]));
    }
}
