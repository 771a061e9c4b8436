//! What SNMN's and MAC's training share: questions with a target for each step, and batches of them.

pub mod examples;
pub mod layout;
pub mod losses;
mod relabelling;
pub mod sampler;
pub mod start;
