//! The types that every crate shares: traces, boxes, feature maps, and image and text input.

pub mod boxes;
pub mod extent;
pub mod feature_map;
pub mod figure;
pub mod input;
pub mod math;
pub mod prediction;
pub mod random;
pub mod trace;
pub mod wording;
pub mod yield_now;
