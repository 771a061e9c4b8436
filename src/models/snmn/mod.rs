//! The stack neural module network, with capsules and without. `model.rs` has its equations.

#[cfg(feature = "train")]
mod config;
mod controller;
mod diagram;
mod explain;
mod gpu;
#[cfg(feature = "train")]
mod loss;
mod model;
mod modules;
mod network;
mod parity;
pub mod published;
mod replay;
mod stack;
#[cfg(all(test, feature = "train"))]
mod tests;
#[cfg(not(target_arch = "wasm32"))]
mod work;

use self::explain::summary;
use self::model::Snmn;
use crate::architecture::{Architecture, Capabilities, WeightsFile};
use crate::encoders::objects::OBJECTS;
use crate::stepwise::explain::{ABOUT, KHAN};
use crate::stepwise::reasoner::{StepwiseReasoner, task_of};

pub static SNMN_CAPS: Architecture = snmn::<true>("snmn-caps", "SNMN-Caps");
pub static SNMN: Architecture = snmn::<false>("snmn", "SNMN");

const fn snmn<const HAS_CAPSULES: bool>(name: &'static str, title: &'static str) -> Architecture {
    Architecture {
        weights: WeightsFile {
            name,
            targets: &["answers", "layouts"],
            hints: &["each step's words", "how many objects each step selects"],
            #[cfg(feature = "train")]
            recipe: crate::stepwise::training::start::recipe(loss::start::<HAS_CAPSULES>),
        },
        title,
        summary: summary(HAS_CAPSULES),
        paper: &KHAN,
        about: ABOUT,
        encoder: &OBJECTS,
        other_encoders: &[],
        needs: &[],
        capabilities: Capabilities { has_capsules: HAS_CAPSULES, task_of, ..Capabilities::PLAIN },
        load: |parts| StepwiseReasoner::load(parts, Snmn::new),
    }
}
