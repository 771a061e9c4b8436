//! Images and sentences, as users bring them.

pub mod border;
mod color_profile;
pub mod crop;
pub mod framing;
pub mod limits;
pub mod picture;
pub mod sentence;
pub mod spelling;
pub mod typos;
pub mod vocabulary;
mod word_counts;
