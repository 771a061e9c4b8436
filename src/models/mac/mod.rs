//! The MAC network, with capsules and without. `model.rs` has its equations.

#[cfg(feature = "train")]
pub mod config;
pub mod control;
mod diagram;
mod explain;
mod gpu;
#[cfg(feature = "train")]
mod layout;
#[cfg(feature = "train")]
pub mod loss;
pub mod model;
mod network;
mod parity;
pub mod published;
mod read;
mod replay;
#[cfg(all(test, feature = "train"))]
mod tests;
#[cfg(not(target_arch = "wasm32"))]
mod work;

use self::explain::summary;
use self::model::Mac;
use crate::architecture::{Architecture, Capabilities, WeightsFile};
use crate::encoders::objects::OBJECTS;
use crate::stepwise::explain::{ABOUT, KHAN};
use crate::stepwise::reasoner::{StepwiseReasoner, task_of};

pub static MAC_CAPS: Architecture = mac::<true>("mac-caps", "MAC-Caps");
pub static MAC: Architecture = mac::<false>("mac", "MAC");

/// The paper's opacity for MAC's attention.
pub const ALPHA: f32 = 1.0;

const fn mac<const HAS_CAPSULES: bool>(name: &'static str, title: &'static str) -> Architecture {
    Architecture {
        weights: WeightsFile {
            name,
            targets: &["answers"],
            hints: &[
                "each step's words",
                "each step's gates",
                "how many objects with each attribute each step selects",
            ],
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
        capabilities: Capabilities {
            has_capsules: HAS_CAPSULES,
            alpha: ALPHA,
            task_of,
            ..Capabilities::PLAIN
        },
        load: |parts| StepwiseReasoner::load(parts, Mac::new),
    }
}
