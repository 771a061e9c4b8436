//! Images and sentences, as users bring them.

pub mod border;
pub mod framing;
pub mod lexicon;
pub mod limits;
pub mod picture;
pub mod sentence;
pub mod spelling;
pub mod square;
pub mod vocabulary;
