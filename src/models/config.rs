//! Which reasoners there are, and the sizes and options that one is built with.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::capsules::CAPSULE;
use super::grid::FEATURES;
use super::{encoder, generator};
use crate::input::vocabulary::QUESTION_TOKENS;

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
}

impl Model {
    pub const ALL: [Self; 7] = [
        Self::SnmnCaps,
        Self::Snmn,
        Self::MacCaps,
        Self::Mac,
        Self::LgCosatt,
        Self::LgBisatt,
        Self::Iep,
    ];

    pub fn name(self) -> &'static str {
        ["snmn-caps", "snmn", "mac-caps", "mac", "lg-cosatt", "lg-bisatt", "iep"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["SNMN-Caps", "SNMN", "MAC-Caps", "MAC", "LG-NMN (CoSAtt)", "LG-NMN (BiSAtt)", "IEP"]
            [self as usize]
    }

    pub fn from_name(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|model| model.name().eq_ignore_ascii_case(name)).with_context(
            || {
                let known = Self::ALL.map(Self::name).join(", ");
                format!("there is no model called {name:?}; the models are: {known}")
            },
        )
    }

    /// Whether it writes a program and assembles a network from it. Only these models refer.
    pub fn runs_programs(self) -> bool {
        matches!(self, Self::LgCosatt | Self::LgBisatt | Self::Iep)
    }

    /// The names of the weights that it needs, the encoder's first.
    pub fn files(self) -> Vec<&'static str> {
        let generator = self.runs_programs().then_some(generator::NAME);
        [encoder::NAME, self.name()].into_iter().chain(generator).collect()
    }

    pub fn is_mac(self) -> bool {
        matches!(self, Self::MacCaps | Self::Mac)
    }

    pub fn has_capsules(self) -> bool {
        matches!(self, Self::SnmnCaps | Self::MacCaps)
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
        Self {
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
        ensure!(
            self.features == FEATURES
                && matches!((self.stem_window, self.stem.len()), (1 | 3, 1 | 2)),
            "a model's stem is one or two 1 × 1 or 3 × 3 layers over {FEATURES} features"
        );
        let widths =
            [self.tokens, self.embedding, self.hidden, self.read, self.memory, self.classifier];
        ensure!(
            widths.iter().chain(&self.stem).all(|width| (1..=1024).contains(width)),
            "a model's layers are 1 to 1,024 wide"
        );
        Ok(())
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
