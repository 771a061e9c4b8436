//! A box, in shares of a photo's width and height.

use glam::Vec2;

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

    pub fn size(self) -> f32 {
        self.sides().element_product().max(1e-6)
    }

    pub fn shared(self, other: Self) -> f32 {
        (self.to.min(other.to) - self.from.max(other.from)).max(Vec2::ZERO).element_product()
    }

    pub fn iou(self, other: Self) -> f32 {
        self.shared(other) / (self.size() + other.size() - self.shared(other))
    }

    pub fn mirrored(self) -> Self {
        Self { from: self.from.with_x(1.0 - self.to.x), to: self.to.with_x(1.0 - self.from.x) }
    }
}
