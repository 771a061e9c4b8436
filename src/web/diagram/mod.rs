//! Draws what a model says of its insides: its diagram as SVG, and its worked examples as HTML.

pub mod capsules;
mod layout;
mod pictures;
mod program;
mod raster;
pub mod svg;
pub mod tables;
