//! The CLEVR world: scenes, their pictures, and questions with known answers.

pub mod attributes;
pub mod camera;
pub mod executor;
mod film;
#[cfg(not(target_arch = "wasm32"))]
pub mod folder;
pub mod foreign;
pub mod formats;
pub mod function;
pub mod grammar;
mod look;
mod objects;
pub mod parsed_query;
mod places;
pub mod program;
pub mod reading;
pub mod render;
pub mod report;
pub mod sampler;
pub mod scene;
pub mod scene_code;
pub mod syllabus;
pub mod symbols;
pub mod testing;
pub mod truth;
pub mod variety;
