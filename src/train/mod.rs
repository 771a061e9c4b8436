//! Training: data, losses and the loop.

pub mod augment;
pub mod dataset;
pub mod encoder_task;
mod layout;
pub mod progress;
mod snmn_batch;
pub mod snmn_task;
pub mod trainer;
