//! The geometry of boxes: sizes, intersections and IoU.

use glam::Vec2;

/// A box by its corners, in shares of a photo's width and height unless it is said to be in pixels.
#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub from: Vec2,
    pub to: Vec2,
}

impl Area {
    pub fn sides(self) -> Vec2 {
        self.to - self.from
    }

    pub fn middle(self) -> Vec2 {
        self.from.midpoint(self.to)
    }

    /// Width times height. It is never zero, so that it can be divided by.
    pub fn size(self) -> f32 {
        self.sides().element_product().max(1e-6)
    }

    /// The size of the intersection.
    pub fn shared(self, other: Self) -> f32 {
        (self.to.min(other.to) - self.from.max(other.from)).max(Vec2::ZERO).element_product()
    }

    /// Intersection over union.
    pub fn iou(self, other: Self) -> f32 {
        self.shared(other) / (self.size() + other.size() - self.shared(other))
    }

    /// The intersection, as a share of the smaller of the two.
    pub fn overlap(self, other: Self) -> f32 {
        self.shared(other) / self.size().min(other.size())
    }

    /// The same box in a photo that is flipped left to right.
    pub fn mirrored(self) -> Self {
        Self { from: self.from.with_x(1.0 - self.to.x), to: self.to.with_x(1.0 - self.from.x) }
    }
}
