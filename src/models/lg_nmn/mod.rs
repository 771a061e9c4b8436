//! LG-NMN, and its baseline IEP. `generator/` writes a program, and `model.rs` has the network that is
//! assembled from it.

mod assembly;
mod config;
mod convolution;
mod diagram;
mod explain;
pub mod generator;
mod gpu;
mod guidance;
mod model;
mod modules;
mod parity;
pub mod published;
mod reasoner;
mod sites;
#[cfg(test)]
mod tests;
mod trace;
#[cfg(feature = "train")]
mod training;
#[cfg(not(target_arch = "wasm32"))]
mod work;
mod worked;

use self::config::Variant;
use crate::architecture::{Architecture, Capabilities, Paper, WeightsFile};
use crate::encoders::objects::OBJECTS;
#[cfg(feature = "train")]
use crate::training::recipe::{Flag, Recipe, USUAL_RATE};

pub static LG_COSATT: Architecture = lg_nmn(
    Variant::LgCosatt,
    "lg-cosatt",
    "LG-NMN (CoSAtt)",
    "A language-guided neural module network with co-salient attention. It runs a program, guided by the words and the image together.",
);
pub static LG_BISATT: Architecture = lg_nmn(
    Variant::LgBisatt,
    "lg-bisatt",
    "LG-NMN (BiSAtt)",
    "A language-guided neural module network with bi-salient attention. It runs a program, guided by the words and then the image.",
);
pub static IEP: Architecture = lg_nmn(
    Variant::Iep,
    "iep",
    "IEP",
    "Inferring and executing programs. It runs a program, with a plain module for each function.",
);

pub static NEEDS: [&WeightsFile; 1] = [&generator::WEIGHTS];

const AKULA: Paper = Paper {
    citation: "Akula et al., 2021",
    summary: "let the words guide the convolutions",
    url: "https://proceedings.neurips.cc/paper/2021/hash/5bd53571b97884635d13910db49626bc-Abstract.html",
};

const ABOUT: &str = "LG-NMN and its baseline IEP write a program, and assemble a network from it. They are coached too: \
they read the same detected objects, and were told which objects each module should select, and in what order objects stand.";

const fn lg_nmn(
    variant: Variant,
    name: &'static str,
    title: &'static str,
    summary: &'static str,
) -> Architecture {
    Architecture {
        weights: WeightsFile {
            name,
            targets: &[
                "answers",
                "programs",
                "the objects that each module selects",
                "the values that a module compares",
                "the order in which objects stand",
            ],
            hints: &[],
            #[cfg(feature = "train")]
            recipe: Recipe {
                steps: 5_000,
                rate: USUAL_RATE,
                flags: if matches!(variant, Variant::LgCosatt) {
                    &[Flag::Encoder, Flag::Ablation]
                } else {
                    &[Flag::Encoder]
                },
                start: training::objective::start,
            },
        },
        title,
        summary,
        paper: &AKULA,
        about: ABOUT,
        encoder: &OBJECTS,
        other_encoders: &[],
        needs: &NEEDS,
        capabilities: Capabilities {
            refers: true,
            runs_programs: true,
            is_guided: !matches!(variant, Variant::Iep),
            ..Capabilities::PLAIN
        },
        load: reasoner::load,
    }
}
