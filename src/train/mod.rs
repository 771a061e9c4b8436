//! Training: data, losses and the loop.

pub mod augment;
pub mod batch;
pub mod dataset;
pub mod encoder_task;
pub mod examples;
pub mod grids;
mod layout;
mod losses;
mod mac_layout;
pub mod mac_task;
pub mod progress;
pub mod snmn_task;
pub mod trainer;
