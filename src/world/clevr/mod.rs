//! CLEVR's file formats.

mod answer_boxes;
mod expressions;
mod programs;
mod questions;
mod scenes;

pub use answer_boxes::AnswerBoxes;
pub use expressions::{ExpressionFile, ExpressionRecord};
pub use programs::program_records;
pub use questions::{QuestionFile, QuestionRecord};
pub use scenes::{SceneFile, SceneRecord};
