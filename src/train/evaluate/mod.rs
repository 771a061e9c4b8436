//! Measures a model through the same engine that users get. A browser has only the measures of answers,
//! and takes one image at a time, because its engines cannot be shared between threads.

pub mod answers;
#[cfg(not(target_arch = "wasm32"))]
pub mod calibration;
pub mod candidate;
#[cfg(not(target_arch = "wasm32"))]
pub mod capsules;
mod grounding;
#[cfg(not(target_arch = "wasm32"))]
pub mod perception;
#[cfg(not(target_arch = "wasm32"))]
mod photo_benchmark;
#[cfg(not(target_arch = "wasm32"))]
pub mod photos;
pub mod prediction;
#[cfg(not(target_arch = "wasm32"))]
pub mod referring;
pub mod report;
