//! A box in an image.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::area::Area;
use crate::extent::Extent;

/// `[x, y, width, height]` in pixels, from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bounds(pub [u32; 4]);

impl Bounds {
    #[doc(hidden)]
    pub fn area(self) -> u64 {
        u64::from(self.0[2]) * u64::from(self.0[3])
    }

    /// The smallest box that holds every (column, row).
    #[doc(hidden)]
    pub fn around(pixels: impl Iterator<Item = (u32, u32)>) -> Self {
        pixels.fold(Self::default(), Self::including)
    }

    /// The same for cells of a grid.
    #[doc(hidden)]
    pub fn around_cells(cells: &[usize], Extent { columns, .. }: Extent) -> Self {
        Self::around(cells.iter().map(|cell| ((cell % columns) as u32, (cell / columns) as u32)))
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
    #[doc(hidden)]
    pub fn scaled(self, from: [u32; 2], to: [u32; 2]) -> Self {
        let [[x, width], [y, height]] = [0, 1].map(|axis| {
            let scale =
                |edge: u32| (edge as f32 * to[axis] as f32 / from[axis] as f32).round() as u32;
            let start = scale(self.0[axis]).min(to[axis].saturating_sub(1));
            [start, (scale(self.0[axis].saturating_add(self.0[axis + 2])) - start).max(1)]
        });
        Self([x, y, width, height])
    }

    /// The top left, and the bottom right.
    #[doc(hidden)]
    pub fn corners(self) -> [Vec2; 2] {
        let [x, y, width, height] = self.0.map(|pixels| pixels as f32);
        [Vec2::new(x, y), Vec2::new(x + width, y + height)]
    }

    #[doc(hidden)]
    pub fn middle(self) -> Vec2 {
        Area::from(self).middle()
    }

    /// Intersection over union.
    #[doc(hidden)]
    pub fn iou(self, other: Self) -> f32 {
        Area::from(self).iou(other.into())
    }

    pub(crate) fn share_covered_by(self, other: Self) -> f32 {
        let own = Area::from(self);
        own.shared(other.into()) / own.size()
    }
}

/// In pixels.
impl From<Bounds> for Area {
    fn from(bounds: Bounds) -> Self {
        let [from, to] = bounds.corners();
        Self { from, to }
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
    fn an_empty_box_overlaps_nothing() {
        let empty = Bounds([3, 3, 0, 0]);
        assert_eq!(empty.iou(empty), 0.0);
        assert_eq!(empty.share_covered_by(Bounds([0, 0, 10, 10])), 0.0);
    }

    #[test]
    fn grows_to_include_pixels() {
        assert_eq!(Bounds::around([(4, 7), (2, 9)].into_iter()), Bounds([2, 7, 3, 3]));
    }
}
