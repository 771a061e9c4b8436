//! LG-NMN and IEP as published: modules on maps of ImageNet features. `model.rs` has the execution
//! engine, and `convolution.rs` LG-Conv. They share the coached models' program generator.

mod config;
mod convolution;
mod diagram;
mod execution;
mod explain;
mod gpu;
mod guidance;
mod heads;
mod inventory;
mod model;
mod modules;
mod parity;
mod reasoner;
mod regions;
mod summary;
#[cfg(all(test, feature = "train"))]
mod tests;
mod trace;
#[cfg(feature = "train")]
mod training;
mod worked;

use super::config::Variant;
use super::{AKULA, NEEDS};
use crate::architecture::{Architecture, Capabilities, WeightsFile};
use crate::encoders::resnet::{RESNET_18, RESNET_18_LARGE, RESNET_50};
#[cfg(feature = "train")]
use crate::training::recipe::{Flag, Recipe};

pub static LG_COSATT: Architecture = published(
    &super::LG_COSATT,
    "paper-lg-cosatt",
    "LG-NMN (CoSAtt, as published)",
    Variant::LgCosatt,
);
pub static LG_BISATT: Architecture = published(
    &super::LG_BISATT,
    "paper-lg-bisatt",
    "LG-NMN (BiSAtt, as published)",
    Variant::LgBisatt,
);
pub static IEP: Architecture =
    published(&super::IEP, "paper-iep", "IEP (as published)", Variant::Iep);

const ABOUT: &str = "As published, LG-NMN and its baseline IEP write a program, and assemble a network of \
3 × 3 convolutions from it. They read a grid of ImageNet features, and know of no objects. Training told them \
the program, and then only its result: the answer, or the pixels that an expression refers to.";

const fn published(
    coached: &Architecture,
    name: &'static str,
    title: &'static str,
    variant: Variant,
) -> Architecture {
    Architecture {
        weights: WeightsFile {
            name,
            targets: &["answers", "programs", "the pixels that an expression refers to"],
            hints: &[],
            #[cfg(feature = "train")]
            recipe: Recipe {
                steps: 4_000,
                rate: 0.003,
                flags: match variant {
                    Variant::LgCosatt => {
                        &[Flag::ResNet, Flag::PaperSize, Flag::Controls, Flag::Ablation]
                    }
                    Variant::LgBisatt => &[Flag::ResNet, Flag::PaperSize, Flag::Controls],
                    Variant::Iep => &[Flag::ResNet, Flag::PaperSize],
                },
                start: training::objective::start,
            },
        },
        title,
        summary: coached.summary,
        paper: &AKULA,
        about: ABOUT,
        encoder: &RESNET_18,
        other_encoders: const { &[&RESNET_50, &RESNET_18_LARGE] },
        needs: &NEEDS,
        capabilities: Capabilities {
            refers: true,
            runs_programs: true,
            is_guided: !matches!(variant, Variant::Iep),
            as_published: true,
            ..Capabilities::PLAIN
        },
        load: reasoner::load,
    }
}
