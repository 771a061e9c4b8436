//! The photo model: OWL-ViT's frozen image tower (Minderer et al., 2022), and MAC-Caps over the
//! objects that it proposes. docs/photos.md explains it.

pub mod answers;
pub mod checkpoint;
pub mod colors;
pub mod cues;
pub mod sites;
#[cfg(feature = "cli")]
pub mod text_tower;
pub mod tower;
pub mod transformer;
pub mod words;
