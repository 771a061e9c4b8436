//! The laboratory's ties to the browser and to the page around it.

pub mod files;
pub mod host;
pub mod worker;
