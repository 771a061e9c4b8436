//! Training an as-published execution engine on true programs.

mod curriculum;
pub mod objective;
mod sampler;
