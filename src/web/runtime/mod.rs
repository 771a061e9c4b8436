//! What the page does, apart from drawing itself. Views change the signals in `page`. Two tasks do
//! the work: `session` runs the models, and `file_queue` reads files. Slow jobs go to the `worker`.

pub mod address;
pub mod encoder_status;
pub mod export;
pub mod file_queue;
mod history;
mod image_cache;
pub mod images;
mod inspection;
mod jobs;
pub mod keyboard_focus;
pub mod laboratory;
mod loaded_models;
pub mod network;
pub mod outcome;
mod own_weights;
pub mod page;
pub mod painting;
pub mod photo_reading;
pub mod photo_transfer;
#[cfg(feature = "probes")]
mod probe;
mod replies;
mod runner;
pub mod service_worker;
pub mod session;
pub mod steps;
pub mod storage;
mod stored_downloads;
mod tab_storage;
mod worker;
