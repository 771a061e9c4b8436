//! Where the blocks and the arrows go. The lanes run from left to right, or on a phone downwards.

use glam::Vec2;
use reasonscope_models::inspection::diagram::{BlockSpec, COLUMNS, Lane};

const COLUMN_GAP: f32 = 22.0;
const LANE_GAP: f32 = 26.0;

#[derive(Clone, Copy)]
pub struct Rectangle {
    pub corner: Vec2,
    pub size: Vec2,
}

impl Rectangle {
    /// As SVG's attributes.
    pub fn attributes(self) -> String {
        let [x, y, width, height] = [self.corner.x, self.corner.y, self.size.x, self.size.y];
        format!(r#"x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}""#)
    }

    pub fn end(self) -> Vec2 {
        self.corner + self.size
    }

    /// The largest rectangle of this shape in its middle.
    pub fn fitting(self, shape: Vec2) -> Self {
        let size = shape * (self.size / shape).min_element();
        Self { corner: self.corner + (self.size - size) / 2.0, size }
    }
}

/// Inside it, x runs along the lanes and y across them.
pub struct Layout {
    is_upright: bool,
    column: f32,
    lanes: [f32; 2],
}

impl Layout {
    pub fn new(is_upright: bool) -> Self {
        match is_upright {
            true => Self { is_upright, column: 164.0, lanes: [160.0, 160.0] },
            false => Self { is_upright, column: 120.0, lanes: [128.0, 166.0] },
        }
    }

    pub fn size(&self) -> Vec2 {
        self.turned(Vec2::new(self.length(COLUMNS), self.breadth()))
    }

    pub fn block(&self, spec: &BlockSpec) -> Rectangle {
        let Rectangle { corner, size } = self.in_lanes(spec);
        Rectangle { corner: self.turned(corner), size: self.turned(size) }
    }

    /// An SVG path. Blocks that face each other get a straight one, and others go by way of the gap
    /// between the lanes.
    pub fn arrow(&self, from: &BlockSpec, to: &BlockSpec) -> String {
        let [from, to] = [from, to].map(|spec| self.in_lanes(spec));
        let shared = [from.corner.max(to.corner), from.end().min(to.end())];
        let (middle, faces) = ((shared[0] + shared[1]) / 2.0, shared[0].cmplt(shared[1]));
        let is_onward = from.corner.cmplt(to.corner);
        let start = Vec2::select(is_onward, from.end(), from.corner);
        let end = Vec2::select(is_onward, to.corner, to.end());
        let at = |x: f32, y: f32| {
            let point = self.turned(Vec2::new(x, y));
            format!("{:.0} {:.0}", point.x, point.y)
        };
        if faces.y {
            return format!("M{}L{}", at(start.x, middle.y), at(end.x, middle.y));
        }
        if faces.x {
            return format!("M{}L{}", at(middle.x, start.y), at(middle.x, end.y));
        }
        let (left, right) = (from.end().x - self.column / 4.0, to.corner.x + self.column / 4.0);
        let gap = start.y + 0.4 * (end.y - start.y);
        let [leaving, arriving] = [at(left, gap), at(right, gap)];
        let [out, back] = [at(left + 10.0, gap), at(right - 10.0, gap)];
        let [first, turned, last] =
            [at(left, start.y), at(right, (gap + end.y) / 2.0), at(right, end.y)];
        format!("M{first}Q{leaving} {out}L{back}Q{arriving} {turned}L{last}")
    }

    fn in_lanes(&self, spec: &BlockSpec) -> Rectangle {
        let ([first, last], [upper, lower]) = (spec.columns, self.lanes);
        let (y, breadth) = match spec.lane {
            Lane::Upper => (0.0, upper),
            Lane::Lower => (upper + LANE_GAP, lower),
            Lane::Between => ((self.breadth() - lower) / 2.0, lower),
        };
        Rectangle {
            corner: Vec2::new(first as f32 * (self.column + COLUMN_GAP), y),
            size: Vec2::new(self.length(last + 1 - first), breadth),
        }
    }

    fn length(&self, columns: usize) -> f32 {
        columns as f32 * (self.column + COLUMN_GAP) - COLUMN_GAP
    }

    fn breadth(&self) -> f32 {
        self.lanes[0] + LANE_GAP + self.lanes[1]
    }

    fn turned(&self, point: Vec2) -> Vec2 {
        if self.is_upright { Vec2::new(point.y, point.x) } else { point }
    }
}
