//! The steps as a picture. The page's overlays, its exports and `ask --figure` all come from here.

#[cfg(feature = "cli")]
mod file;
mod overlay;
mod strip;

#[cfg(feature = "cli")]
pub use file::save;
#[cfg(feature = "web")]
pub use overlay::Overlay;
pub use strip::{Strip, svg};

/// A PNG has this many pixels to each of the SVG's, which is enough for a slide.
pub const PNG_SCALE: f32 = 2.0;
