//! A trace's steps as SVG, for the page's overlays, its exports and `ask --figure`.

mod overlay;
mod strip;

pub use self::overlay::{OVERLAY_STYLE, Overlay, outlines};
pub use self::strip::{Strip, escaped, is_svg_figure, shortened, svg};

/// A PNG has this many pixels to each of the SVG's, which is enough for a slide.
pub const PNG_SCALE: f32 = 2.0;
