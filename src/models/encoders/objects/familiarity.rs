//! How much an image looks like the world that the models learned: small solids of known sizes, on
//! a smooth gray floor that is unevenly lit.

use glam::{Vec2, Vec3A};
use reasonscope_core::input::framing::Framing;
use reasonscope_core::math::sort_by_number;

use super::grid::{MASK, PIXELS};
use super::regions::FoundObject;

// The limits below leave a margin around our own renders, however they were compressed or shrunk.
/// A floor's channels differ by less than this many levels, and so do its neighbouring patches.
const FLOOR_TINT: f32 = 20.0;
const FLOOR_STEP: f32 = 10.0;
const FLOOR_LEVELS: std::ops::Range<f32> = 45.0..200.0;
/// The least share of floor in a whole image, and among the patches that no object explains.
const LEAST_FLOOR: f32 = 0.5;
const LEAST_BARE_FLOOR: f32 = 0.85;
/// The least difference between a floor's brightest tenth and its darkest.
const LEAST_SHADING: f32 = 7.0;

/// The encoder's input as `[MASK.cells()]` mean colours.
pub struct Patches(Vec<Vec3A>);

impl Patches {
    /// From `[PIXELS.cells(), 3]`.
    pub fn of(levels: &[u8]) -> Self {
        let pixels = levels.as_chunks().0;
        let pixel = |x: usize, y: usize| Vec3A::from(pixels[y * PIXELS.columns + x].map(f32::from));
        let mean = |cell: usize| {
            let (x, y) = (cell % MASK.columns * 2, cell / MASK.columns * 2);
            (pixel(x, y) + pixel(x + 1, y) + pixel(x, y + 1) + pixel(x + 1, y + 1)) / 4.0
        };
        Self((0..MASK.cells()).map(mean).collect())
    }

    pub fn is_floor(&self, cell: usize) -> bool {
        let color = self.0[cell];
        let right = cell + usize::from(cell % MASK.columns + 1 < MASK.columns);
        let is_level_with = |other: usize| {
            self.0
                .get(other)
                .is_none_or(|other| (color - other).element_sum().abs() < 3.0 * FLOOR_STEP)
        };
        color.max_element() - color.min_element() < FLOOR_TINT
            && FLOOR_LEVELS.contains(&color.y)
            && [right, cell + MASK.columns].into_iter().all(is_level_with)
    }

    /// Each cell with its middle, as shares of the input.
    fn cells() -> impl Iterator<Item = (usize, Vec2)> + Clone {
        (0..MASK.cells()).map(|cell| (cell, (Vec2::from(MASK.center(cell)) + 1.0) / 2.0))
    }

    fn floor_share(&self, cells: impl Iterator<Item = (usize, Vec2)> + Clone) -> f32 {
        cells.clone().filter(|(cell, _)| self.is_floor(*cell)).count() as f32
            / cells.count().max(1) as f32
    }

    pub fn is_colorless(&self) -> bool {
        self.0.iter().all(|color| color.max_element() - color.min_element() < 1.0)
    }

    pub fn is_familiar(&self, objects: Option<&[FoundObject]>) -> bool {
        let is_bare_elsewhere = |objects: &[FoundObject]| {
            let bare = Self::cells()
                .filter(|(_, middle)| !objects.iter().any(|object| object.is_near(*middle)));
            self.floor_share(bare) >= LEAST_BARE_FLOOR
        };
        let floor = (0..MASK.cells()).filter(|&cell| self.is_floor(cell));
        self.floor_share(Self::cells()) >= LEAST_FLOOR
            && objects.is_none_or(is_bare_elsewhere)
            && self.is_shaded(floor)
    }

    /// A lit floor is, and a painted background is not. There must be some cells.
    pub fn is_shaded(&self, cells: impl Iterator<Item = usize>) -> bool {
        let mut levels = Vec::from_iter(cells.map(|cell| self.0[cell].y));
        sort_by_number(&mut levels, |level| *level);
        levels[levels.len() * 9 / 10] - levels[levels.len() / 10] >= LEAST_SHADING
    }

    /// Whether `narrower` leaves out nothing but floor. These patches were cut with `own`.
    pub fn loses_only_floor(&self, own: Framing, narrower: Framing) -> bool {
        let [corner, extent] = own.rectangle();
        let is_lost = |middle: Vec2| {
            (narrower.share_of(corner + middle * extent) - 0.5).abs().max_element() > 0.5
        };
        let lost_objects =
            Self::cells().filter(|&(cell, middle)| is_lost(middle) && !self.is_floor(cell));
        // A small, distant object covers more than this.
        lost_objects.count() < 20
    }
}
