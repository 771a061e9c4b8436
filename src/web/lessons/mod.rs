//! Lesson files: their format, and the figures that they quote from a live run.

pub mod fact;
pub mod format;
pub mod markdown;
pub mod phrase;
pub mod subject;
