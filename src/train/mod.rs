//! Training: data, losses and the loop.

pub mod augment;
pub mod batch;
pub mod dataset;
pub mod encoder_task;
pub mod examples;
mod garble;
pub mod generator_task;
pub mod grids;
mod layout;
mod lg_image;
mod lg_losses;
pub mod lg_task;
mod losses;
mod mac_layout;
pub mod mac_task;
mod photo_batch;
pub mod photo_course;
mod photo_glimpse;
pub mod photo_task;
pub mod progress;
pub mod snmn_task;
pub mod trainer;
mod transcript;
mod utterances;
