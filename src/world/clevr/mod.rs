//! CLEVR's file formats.

mod questions;
mod scenes;

pub use questions::{QuestionFile, QuestionRecord, program_records};
pub use scenes::{SceneFile, SceneRecord};
