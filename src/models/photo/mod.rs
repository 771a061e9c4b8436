//! The photo model: MAC-Caps over the objects that OWL-ViT proposes. docs/models.md explains it.

mod answers;
mod colors;
mod conclusion;
mod config;
mod cues;
mod features;
mod first_release;
mod parity;
mod readout;
mod reasoner;
mod sites;
#[cfg(feature = "train")]
mod training;
mod view;
mod warnings;
mod words;

use reasonscope_data::photos::lexicon::terms;

use crate::architecture::{Architecture, Capabilities, Paper, WeightsFile};
use crate::encoders::owl_vit::{EXACT_OWL_VIT, OWL_VIT};
use crate::mac;

pub static PHOTO: Architecture = Architecture {
    weights: WeightsFile {
        name: "photo",
        targets: &["answers"],
        hints: &["each step's words", "each step's gates", "the boxes that each step selects"],
        #[cfg(feature = "train")]
        recipe: training::objective::RECIPE,
    },
    title: "Photo model",
    summary: "Memory, attention and composition with capsules (MAC-Caps), over a detector of everyday things.",
    paper: &Paper {
        citation: "Minderer et al., 2022",
        summary: "find anything in a photograph",
        url: "https://arxiv.org/abs/2205.06230",
    },
    about: "The photo model is MAC-Caps over OWL-ViT. That encoder was pre-trained with boxes, and the reasoner was shown \
        boxes too, so it does not test Khan et al.’s claim either.",
    encoder: &OWL_VIT,
    other_encoders: &[&EXACT_OWL_VIT],
    needs: &[&WeightsFile {
        name: words::NAME,
        targets: &["how often the training photos use each word"],
        hints: &[],
        #[cfg(feature = "train")]
        recipe: training::word_table::RECIPE,
    }],
    capabilities: Capabilities {
        refers: true,
        runs_programs: false,
        has_capsules: true,
        reads_photos: true,
        is_guided: false,
        as_published: false,
        alpha: mac::ALPHA,
        task_of: terms::task_of,
    },
    load: reasoner::load,
};
