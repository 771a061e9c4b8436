//! Layers that several models share, each in burn and in WGSL.

pub mod blocks;
pub mod capsules;
pub mod convolution;
pub mod dense;
pub mod forcing;
pub mod fused;
pub mod layers;
pub mod lstm;
pub mod masking;
pub mod phrases;
pub mod question;
pub mod selection;
pub mod shaders;
pub mod tally;
