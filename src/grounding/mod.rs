//! From attention to boxes, and how good the boxes are.

pub mod evidence;
pub mod familiarity;
#[cfg(feature = "cli")]
pub mod metrics;
pub mod objects;
pub mod score;
pub mod spread;
pub mod threshold;
