//! Training the photo model, and computing its word vectors.

mod augmentation;
mod batch;
mod fitting;
pub mod objective;
mod readout;
mod sampler;
pub mod word_table;
