//! Batches of features, questions and answers, and how a run starts.

pub mod batch;
pub mod curriculum;
pub mod drill;
pub mod features;
pub mod sampler;
mod sizes;
pub mod start;
