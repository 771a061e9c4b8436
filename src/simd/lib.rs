//! The CPU's inner loops, on plain slices. `nn/fused` in the models makes burn operations of them.
//!
//! They are a crate of their own because the page compiles this one for speed, and the rest for size,
//! which leaves loops unvectorised. So nothing public here is generic: it would be compiled by its caller.

pub mod activation;
pub mod capsules;
pub mod guided;
mod lanes;
pub mod lstm;
pub mod matrix;
pub mod operation;
mod panels;
pub mod quantized;
pub mod routing;
pub mod running_count;
pub mod vector;
pub mod windows;
pub mod winograd;
