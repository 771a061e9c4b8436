//! The CLEVR world: scenes, their pictures, and questions with known answers.

pub mod area;
pub mod attributes;
pub mod bounds;
pub mod camera;
pub mod clevr;
pub mod executor;
pub mod function;
pub mod grammar;
pub mod program;
pub mod random;
pub mod render;
pub mod sampler;
pub mod scene;
#[cfg(test)]
pub mod testing;
