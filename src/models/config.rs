//! Which reasoners there are, and the sizes and options that one is built with.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::capsules::CAPSULE;
use super::grid::{FEATURES, GRID};
use super::layers::Extent;
use super::photo::{answers, cues, sites, words};
use super::{encoder, generator};
use crate::input::lexicon::terms;
use crate::input::sentence::Task;
use crate::input::vocabulary::QUESTION_TOKENS;
use crate::world::program::ANSWERS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Model {
    #[default]
    SnmnCaps,
    Snmn,
    MacCaps,
    Mac,
    LgCosatt,
    LgBisatt,
    Iep,
    Photo,
}

impl Model {
    /// The models of CLEVR's world, which are all but [`Self::Photo`].
    pub const CLEVR: [Self; 7] = [
        Self::SnmnCaps,
        Self::Snmn,
        Self::MacCaps,
        Self::Mac,
        Self::LgCosatt,
        Self::LgBisatt,
        Self::Iep,
    ];

    pub fn all() -> impl Iterator<Item = Self> {
        Self::CLEVR.into_iter().chain([Self::Photo])
    }

    pub fn name(self) -> &'static str {
        ["snmn-caps", "snmn", "mac-caps", "mac", "lg-cosatt", "lg-bisatt", "iep", "photo"]
            [self as usize]
    }

    pub fn title(self) -> &'static str {
        [
            "SNMN-Caps",
            "SNMN",
            "MAC-Caps",
            "MAC",
            "LG-NMN (CoSAtt)",
            "LG-NMN (BiSAtt)",
            "IEP",
            "Photo model",
        ][self as usize]
    }

    pub fn from_name(name: &str) -> Result<Self> {
        Self::all().find(|model| model.name().eq_ignore_ascii_case(name)).with_context(|| {
            let known = Vec::from_iter(Self::all().map(Self::name)).join(", ");
            format!("there is no model called {name:?}; the models are: {known}")
        })
    }

    /// Whether it writes a program and assembles a network from it.
    pub fn runs_programs(self) -> bool {
        matches!(self, Self::LgCosatt | Self::LgBisatt | Self::Iep)
    }

    pub fn can_refer(self) -> bool {
        self.runs_programs() || self == Self::Photo
    }

    pub fn task_of(self, text: &str) -> Task {
        if self == Self::Photo { terms::task_of(text) } else { Task::of(text) }
    }

    /// The names of the weights that it needs, the encoder's first.
    pub fn files(self) -> Vec<&'static str> {
        let generator = self.runs_programs().then_some(generator::NAME);
        let words = (self == Self::Photo).then_some(words::NAME);
        [encoder::NAME, self.name()].into_iter().chain(generator).chain(words).collect()
    }

    pub fn is_mac(self) -> bool {
        matches!(self, Self::MacCaps | Self::Mac | Self::Photo)
    }

    pub fn has_capsules(self) -> bool {
        matches!(self, Self::SnmnCaps | Self::MacCaps | Self::Photo)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Config {
    /// T
    pub steps: usize,
    /// How much of the vocabulary the model knows.
    pub tokens: usize,
    pub embedding: usize,
    /// The width of each direction of the LSTM.
    pub hidden: usize,
    /// How many features a cell of the encoder's grid has.
    pub features: usize,
    /// The side of the stem's convolutions.
    pub stem_window: usize,
    /// The widths of the stem's layers.
    pub stem: Vec<usize>,
    pub capsules: Option<CapsuleConfig>,
    /// The width of MAC's read unit.
    pub read: usize,
    pub memory: usize,
    pub classifier: usize,
    /// Whether its cells are a photo's sites, which come with cues.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_photo: bool,
}

/// The three switches are the paper's ablations.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CapsuleConfig {
    /// C
    pub types: usize,
    /// A convolution with as many channels stands in for the capsules, and is masked like them.
    pub masked_convolution: bool,
    /// The mask keeps one type alone.
    pub hard_mask: bool,
    /// All of SNMN's modules use one mask layer. MAC only ever has one.
    pub shared_mask: bool,
}

impl CapsuleConfig {
    fn of(model: Model, types: usize) -> Option<Self> {
        let plain = Self { types, masked_convolution: false, hard_mask: false, shared_mask: false };
        model.has_capsules().then_some(plain)
    }
}

impl Config {
    /// The sizes of the weights in `weights/`. A baseline has as many channels as its capsule twin.
    pub fn shipped(model: Model) -> Self {
        let types = 8;
        let clevr = Self {
            steps: if model.is_mac() { 5 } else { 9 },
            tokens: QUESTION_TOKENS,
            embedding: 64,
            hidden: 64,
            features: FEATURES,
            stem_window: 1,
            stem: if model.has_capsules() { vec![96] } else { vec![96, types * CAPSULE] },
            capsules: CapsuleConfig::of(model, types),
            read: 64,
            memory: 128,
            classifier: 128,
            is_photo: false,
        };
        if model != Model::Photo {
            return clevr;
        }
        Self {
            steps: 4,
            tokens: terms::token_count(),
            features: sites::FEATURES,
            read: 32,
            memory: 64,
            is_photo: true,
            ..clevr
        }
    }

    /// The paper's sizes for a model of `steps` steps, over our encoder and vocabulary.
    pub fn paper(model: Model, steps: usize) -> Result<Self> {
        let types = match (model.is_mac(), steps) {
            (true, 4 | 12) => 32,
            (true, 6) | (false, 9) => 24,
            _ => bail!("the paper has MAC with 4, 6 or 12 steps, and SNMN with 9"),
        };
        Ok(Self {
            steps,
            embedding: 300,
            hidden: 256,
            stem_window: if model.is_mac() { 3 } else { 1 },
            stem: vec![512, 512],
            capsules: CapsuleConfig::of(model, types),
            read: 512,
            memory: if model.has_capsules() { types * CAPSULE } else { 512 },
            classifier: 512,
            ..Self::shipped(model)
        })
    }

    pub fn check(&self) -> Result<()> {
        ensure!((4..=12).contains(&self.steps), "a model takes 4 to 12 steps");
        ensure!(
            self.capsules.is_none_or(|capsules| (2..=32).contains(&capsules.types)),
            "a model has 2 to 32 capsule types"
        );
        let features = if self.is_photo { sites::FEATURES } else { FEATURES };
        ensure!(
            self.features == features
                && matches!((self.stem_window, self.stem.len()), (1 | 3, 1 | 2)),
            "a model's stem is one or two 1 × 1 or 3 × 3 layers over {features} features"
        );
        ensure!(
            !self.is_photo || self.tokens == terms::token_count(),
            "the model has another vocabulary"
        );
        let widths =
            [self.tokens, self.embedding, self.hidden, self.read, self.memory, self.classifier];
        ensure!(
            widths.iter().chain(&self.stem).all(|width| (1..=1024).contains(width)),
            "a model's layers are 1 to 1,024 wide"
        );
        Ok(())
    }

    /// N
    pub fn cells(&self) -> Extent {
        if self.is_photo { sites::SITES } else { GRID }
    }

    /// How many numbers MAC reads of a cell besides its channels.
    pub fn cues(&self) -> usize {
        if self.is_photo { cues::CUES } else { 0 }
    }

    pub fn answers(&self) -> usize {
        if self.is_photo { answers::CLASSES } else { ANSWERS }
    }

    /// C. A model without capsules counts as having one type, whose mask is always 1.
    pub fn types(&self) -> usize {
        self.capsules.map_or(1, |capsules| capsules.types)
    }

    /// D: how many channels a cell has when the reasoner reads it.
    pub fn channels(&self) -> usize {
        self.capsules.map_or(self.stem[self.stem.len() - 1], |capsules| capsules.types * CAPSULE)
    }

    /// The width of a word in its context: both directions of the LSTM.
    pub fn context(&self) -> usize {
        2 * self.hidden
    }

    pub fn has_hard_mask(&self) -> bool {
        self.capsules.is_some_and(|capsules| capsules.hard_mask)
    }

    /// Whether each cell is read alone, and so may be moved, copied or left out.
    pub fn reads_cells_alone(&self) -> bool {
        self.stem_window == 1
    }
}
