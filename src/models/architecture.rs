//! What the registry says of a model, an encoder and a weights file, before any is loaded.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use anyhow::Result;
use reasonscope_core::input::crop::Crop;
use reasonscope_core::input::picture::Picture;
use reasonscope_core::input::sentence::Task;
use reasonscope_gpu::runtime::Gpu;

use crate::download::{Download, Downloads};
use crate::encoder::ImageEncoder;
use crate::reasoner::Reasoner;
use crate::weights::{WeightFiles, Weights};

/// The first release's photo model does not record its encoder, which was this one.
pub(crate) const UNNAMED_ENCODER: &str = "owl-vit";

/// One line of the registry. Its sizes and options are not here, but in each of its checkpoints.
#[derive(Clone, Copy)]
pub struct Architecture {
    /// Its name is the model's, in links and on the command line.
    pub weights: WeightsFile,
    pub title: &'static str,
    /// What kind of network it is, in one line.
    pub summary: &'static str,
    pub paper: &'static Paper,
    /// What it is and how it was trained, for visitors. Relatives share one text.
    pub about: &'static str,
    /// The one that its shipped weights read through.
    pub encoder: &'static EncoderArchitecture,
    /// Those that its other checkpoints may.
    pub other_encoders: &'static [&'static EncoderArchitecture],
    /// The weights that it needs besides its own and its encoder's.
    pub needs: &'static [&'static WeightsFile],
    pub capabilities: Capabilities,
    pub load: fn(&Parts) -> Result<Box<dyn Reasoner>>,
}

pub struct Paper {
    /// Such as "Khan et al., 2021".
    pub citation: &'static str,
    /// What it asks or offers, in one line.
    pub summary: &'static str,
    pub url: &'static str,
}

#[derive(Clone, Copy)]
pub struct Capabilities {
    /// Whether it resolves referring expressions.
    pub refers: bool,
    /// Whether it writes a program, and assembles a network from it.
    pub runs_programs: bool,
    /// Whether its convolutions are guided by the sentence.
    pub is_guided: bool,
    pub has_capsules: bool,
    /// Whether its world is that of photographs, and not CLEVR's.
    pub reads_photos: bool,
    /// Whether it was trained as its paper says, with no coaching. It then knows of no objects.
    pub as_published: bool,
    /// The opacity α at which its attention is thresholded, unless the user gives another.
    pub alpha: f32,
    /// Tells a question from a referring expression.
    pub task_of: fn(&str) -> Task,
}

impl Capabilities {
    /// Of a model that only answers questions about CLEVR's world.
    pub const PLAIN: Self = Self {
        refers: false,
        runs_programs: false,
        is_guided: false,
        has_capsules: false,
        reads_photos: false,
        as_published: false,
        alpha: 7.0,
        task_of: Task::of,
    };

    /// Whether thresholding its attention is its only way to boxes: it has neither objects nor a mask.
    pub fn only_thresholds(self) -> bool {
        self.as_published && !self.refers
    }
}

/// What a reasoner is loaded from.
pub struct Parts<'a> {
    pub weights: &'a Weights,
    /// It has every file that the architecture [needs](Architecture::needs).
    pub files: &'a WeightFiles,
    /// None on the CPU.
    pub gpu: Option<&'a Gpu>,
}

#[derive(Clone, Copy)]
pub struct EncoderArchitecture {
    pub name: &'static str,
    /// If this repository trains it.
    pub weights: Option<&'static WeightsFile>,
    /// If its weights are another project's.
    pub download: Option<&'static Download>,
    /// As [`ImageEncoder::crops`], for a thread that has loaded no encoder.
    pub crops: fn(&Picture) -> Vec<Crop>,
    pub load: fn(&EncoderParts) -> Result<Box<dyn ImageEncoder>>,
}

/// What an encoder is loaded from.
pub struct EncoderParts<'a> {
    /// It has the encoder's [weights](EncoderArchitecture::weights).
    pub files: &'a WeightFiles,
    pub downloads: Arc<dyn Downloads>,
    pub gpu: Option<&'a Gpu>,
}

/// A file in `weights/`, which `reasonscope train NAME` makes.
#[derive(Clone, Copy)]
pub struct WeightsFile {
    pub name: &'static str,
    /// What its training is always told.
    pub targets: &'static [&'static str],
    /// What it is also told, unless it is run with `--no-hints`.
    pub hints: &'static [&'static str],
    #[cfg(feature = "train")]
    pub recipe: crate::training::recipe::Recipe,
}

impl WeightsFile {
    /// What a run with these training options is told.
    pub fn supervision(&self, recipe: &serde_json::Value) -> Vec<String> {
        let hints = if recipe["hints"] == false { &[] } else { self.hints };
        self.targets.iter().chain(hints).map(|&target| target.to_owned()).collect()
    }
}

impl Architecture {
    pub fn name(&self) -> &'static str {
        self.weights.name
    }

    /// The encoder that a checkpoint of it was trained on.
    pub fn encoder_of(&self, weights: &Weights) -> &'static EncoderArchitecture {
        let name = weights.provenance.recipe["features"].as_str().unwrap_or(UNNAMED_ENCODER);
        self.other_encoders.iter().copied().find(|it| it.name == name).unwrap_or(self.encoder)
    }

    /// All the weights that it is loaded from, its encoder's first.
    pub fn files(&'static self) -> impl Iterator<Item = &'static WeightsFile> {
        self.encoder.weights.into_iter().chain([&self.weights]).chain(self.needs.iter().copied())
    }

    /// The names of those, and of its encoder's download if the page's site has a copy.
    pub fn site_files(&'static self) -> impl Iterator<Item = &'static str> {
        let copy = self.encoder.download.filter(|download| download.quantized.is_none());
        self.files().map(|file| file.name).chain(copy.map(|download| download.name))
    }
}

impl PartialEq for Architecture {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Architecture {}

impl Hash for Architecture {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name().hash(state);
    }
}

impl std::fmt::Debug for Architecture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}
