//! The encoders and the reasoners. Each has a folder, which is private to this crate: everything else
//! finds them in [`registry`], and uses them through [`encoder`] and [`reasoner`].

pub mod architecture;
pub mod download;
pub mod encoder;
pub mod explanation;
pub mod image_state;
pub mod inspection;
pub mod pending;
#[cfg(feature = "probes")]
pub mod probe;
pub mod reasoner;
pub mod recording;
pub mod registry;
pub mod stored_features;
#[cfg(feature = "train")]
pub mod training;
pub mod weights;

mod answers;
mod encoders;
mod lg_nmn;
mod mac;
mod nn;
mod photo;
mod published;
mod snmn;
mod stepwise;
pub mod warnings;

pub use lg_nmn::generator::ProgramGenerator;
