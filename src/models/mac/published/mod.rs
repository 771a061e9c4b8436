//! MAC and MAC-Caps as published. `model.rs` and `read.rs` have their equations.

mod explain;
mod fused_read;
mod gpu;
#[cfg(feature = "train")]
mod loss;
mod model;
mod network;
mod read;
mod replay;
#[cfg(feature = "train")]
mod sizes;
#[cfg(all(test, feature = "train"))]
mod tests;

use self::model::Mac;
use crate::architecture::{Architecture, Capabilities, WeightsFile};
use crate::encoders::resnet::{RESNET_18, RESNET_50};
use crate::published::explain::ABOUT;
use crate::published::reasoner::PublishedReasoner;
use crate::stepwise::explain::KHAN;

pub static MAC_CAPS: Architecture = mac::<true>("paper-mac-caps", "MAC-Caps (as published)");
pub static MAC: Architecture = mac::<false>("paper-mac", "MAC (as published)");

/// Each twin's best on generated scenes. The paper has 1.
const ALPHA: f32 = 7.0;

const fn mac<const HAS_CAPSULES: bool>(name: &'static str, title: &'static str) -> Architecture {
    Architecture {
        weights: WeightsFile {
            name,
            targets: &["answers"],
            hints: &[],
            #[cfg(feature = "train")]
            recipe: crate::published::training::start::recipe(10_000, loss::start::<HAS_CAPSULES>),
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
        load: |parts| PublishedReasoner::load(parts, Mac::new, ALPHA),
    }
}
