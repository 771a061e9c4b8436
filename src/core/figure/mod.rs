//! A trace's steps as SVG, for the page's overlays, its exports and `ask --figure`.

mod overlay;
mod strip;

pub use self::overlay::Overlay;
pub use self::strip::{Strip, is_svg_figure, svg};

/// A PNG has this many pixels to each of the SVG's, which is enough for a slide.
pub const PNG_SCALE: f32 = 2.0;
