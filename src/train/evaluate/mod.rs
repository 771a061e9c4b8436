//! Measures a model through the same engine that users get.

pub mod answers;
pub mod calibration;
pub mod candidate;
pub mod capsules;
mod grounding;
pub mod perception;
mod photo_benchmark;
pub mod photos;
pub mod prediction;
pub mod referring;
pub mod report;
