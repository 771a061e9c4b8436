//! CLEVR's file formats.

mod answer_boxes;
mod questions;
mod scenes;

pub use answer_boxes::AnswerBoxes;
pub use questions::{QuestionFile, QuestionRecord, program_records};
pub use scenes::{SceneFile, SceneRecord};
