//! The networks in burn: what is trained, what runs without a GPU, and what the shaders must match.

pub mod capsules;
pub mod cells;
pub mod config;
pub mod encoder;
pub mod forcing;
pub mod generator;
pub mod grid;
pub mod layers;
pub mod lg_nmn;
pub mod mac;
pub mod masking;
#[cfg(test)]
mod paper_sizes;
pub mod photo;
pub mod phrases;
pub mod question;
pub mod reasoner;
pub mod snmn;
pub mod vision;
pub mod weights;
