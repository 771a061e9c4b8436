//! The sizes and options that SNMN or MAC is built with.

use anyhow::{Result, ensure};
use reasonscope_core::extent::Extent;
use reasonscope_data::clevr::program::{ANSWERS, Answer};
use reasonscope_data::clevr::syllabus::Syllabus;
use reasonscope_simd::capsules::CAPSULE;
use serde::{Deserialize, Serialize};

use crate::encoders::objects::grid::{FEATURES, GRID};
use crate::nn::layers::Initializer;
use crate::nn::tally::{TALLY_CODE, Tally};
use crate::weights::Weights;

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
    #[serde(default, skip_serializing_if = "Syllabus::is_clevr")]
    pub syllabus: Syllabus,
    #[serde(skip)]
    pub domain: Domain,
}

/// What a network reads, and how many answers it has. The model decides this, and not its checkpoint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Domain {
    pub cells: Extent,
    pub features: usize,
    /// How many numbers MAC reads of a cell besides its channels.
    pub cues: usize,
    pub answers: usize,
}

impl Default for Domain {
    /// The object encoder's grid, and CLEVR's answers.
    fn default() -> Self {
        Self { cells: GRID, features: FEATURES, cues: 0, answers: ANSWERS }
    }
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

#[cfg(feature = "train")]
impl CapsuleConfig {
    pub fn plain(types: usize) -> Self {
        Self { types, masked_convolution: false, hard_mask: false, shared_mask: false }
    }
}

impl Config {
    pub fn read(weights: &Weights, domain: Domain) -> Result<Self> {
        let config = Self { domain, ..weights.config()? };
        ensure!(
            config.is_photo == (domain.cues > 0),
            "the weights file is damaged: its sizes are another model's"
        );
        config.check()?;
        Ok(config)
    }

    pub fn check(&self) -> Result<()> {
        ensure!((4..=12).contains(&self.steps), "a model takes 4 to 12 steps");
        ensure!(
            self.capsules.is_none_or(|capsules| (2..=32).contains(&capsules.types)),
            "a model has 2 to 32 capsule types"
        );
        let features = self.domain.features;
        ensure!(
            self.features == features
                && matches!((self.stem_window, self.stem.len()), (1 | 3, 1 | 2)),
            "a model's stem is one or two 1 × 1 or 3 × 3 layers over {features} features"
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
        self.domain.cells
    }

    pub fn cues(&self) -> usize {
        self.domain.cues
    }

    pub fn answers(&self) -> usize {
        if self.syllabus.is_clevr() { self.domain.answers } else { Answer::count(self.syllabus) }
    }

    /// Only a model of the everyday syllabus has a tally.
    pub fn tally(&self, init: &mut Initializer) -> Option<Tally> {
        (!self.syllabus.is_clevr()).then(|| Tally::new(self.channels(), init))
    }

    pub fn tally_code(&self) -> usize {
        if self.syllabus.is_clevr() { 0 } else { TALLY_CODE }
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
