//! Weights that are another project's. This crate is small, so that building the page can copy them
//! to the site without first building the command line.

pub mod download;
pub mod owl_vit;
pub mod quantized;
pub mod resnet;
pub mod tensors;
