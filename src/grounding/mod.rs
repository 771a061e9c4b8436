//! From attention to boxes, and how good the boxes are.

pub mod evidence;
pub mod objects;
pub mod score;
