//! Images and sentences, as users bring them.

pub mod picture;
pub mod sentence;
pub mod vocabulary;
