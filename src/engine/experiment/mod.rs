//! Runs a network a second time, with something changed.

mod changes;
mod covers;
mod link;
mod run;

pub use self::changes::{Edit, Experiment, Force, MAX_BOXES, Misfit, edited};
pub use self::covers::{cover, covered_crop};
pub use self::run::Asked;
