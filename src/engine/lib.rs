//! Checkpoints + an image + a question -> a trace. Front ends need nothing else to run a model.

#[cfg(not(target_arch = "wasm32"))]
pub mod built_in;
#[cfg(not(target_arch = "wasm32"))]
pub mod cache;
pub mod checkpoint;
pub mod encoder;
pub mod engine;
pub mod experiment;
pub mod parameters;
#[cfg(not(target_arch = "wasm32"))]
pub mod profile;
pub mod runtime;
#[cfg(test)]
mod tests;

pub use reasonscope_gpu::parity::{Differences, TOLERANCE};

pub use self::checkpoint::Checkpoint;
pub use self::encoder::Encoder;
pub use self::engine::{EncodedImage, Engine};
pub use self::runtime::{Backend, Runtime};
