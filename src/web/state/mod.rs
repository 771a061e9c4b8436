//! What the page shows, as plain data that needs no browser: the image, the question, the models,
//! the experiment, and the link that records them.

pub mod arranging;
pub mod gallery;
pub mod image_source;
pub mod layout;
pub mod link;
pub mod models;
pub mod own_models;
#[cfg(test)]
mod properties;
pub mod run_config;
pub mod samples;
pub mod scenes_file;
pub mod stored_image;
pub mod text;
