//! SNMN and SNMN-Caps as published. `model.rs` and `modules.rs` have their equations.

mod explain;
mod gpu;
#[cfg(feature = "train")]
mod loss;
mod model;
mod modules;
mod network;
mod replay;
#[cfg(feature = "train")]
mod sizes;
mod stack;
#[cfg(all(test, feature = "train"))]
mod tests;

use self::model::Snmn;
use crate::architecture::{Architecture, Capabilities, WeightsFile};
use crate::encoders::resnet::{RESNET_18, RESNET_50};
use crate::published::explain::ABOUT;
use crate::published::reasoner::PublishedReasoner;
use crate::stepwise::explain::KHAN;

pub static SNMN_CAPS: Architecture = snmn::<true>("paper-snmn-caps", "SNMN-Caps (as published)");
pub static SNMN: Architecture = snmn::<false>("paper-snmn", "SNMN (as published)");

/// The best for both twins on generated scenes. The paper has 7.
const ALPHA: f32 = 10.0;

const fn snmn<const HAS_CAPSULES: bool>(name: &'static str, title: &'static str) -> Architecture {
    Architecture {
        weights: WeightsFile {
            name,
            targets: &["answers", "layouts"],
            hints: &[],
            #[cfg(feature = "train")]
            recipe: crate::published::training::start::recipe(7_000, loss::start::<HAS_CAPSULES>),
        },
        title,
        summary: super::explain::summary(HAS_CAPSULES),
        paper: &KHAN,
        about: ABOUT,
        encoder: &RESNET_18,
        other_encoders: const { &[&RESNET_50] },
        needs: &crate::lg_nmn::NEEDS,
        capabilities: Capabilities {
            has_capsules: HAS_CAPSULES,
            as_published: true,
            alpha: ALPHA,
            ..Capabilities::PLAIN
        },
        load: |parts| PublishedReasoner::load(parts, Snmn::new, ALPHA),
    }
}
