//! What a model tells the trainer. Its own losses and sampler are in its folder.

pub mod data;
pub mod learner;
pub(crate) mod losses;
pub(crate) mod objective;
pub mod recipe;
mod scaled_steps;
pub(crate) mod word_dropout;
