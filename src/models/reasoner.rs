//! Any of the reasoners, on the CPU, and what they all hand back.

use anyhow::{Context, Result, ensure};
use burn::prelude::*;

use super::capsules::Iteration;
use super::cells::Cells;
use super::config::{Config, Model};
use super::forcing::Forced;
use super::layers::{Initializer, tensor, values};
use super::mac::Mac;
use super::photo::cues::{CueTables, Cues};
use super::question::QuestionEncoder;
use super::snmn::Snmn;
use super::vision::{Seen, Vision};
use super::weights::Weights;
use crate::input::vocabulary::Token;

pub enum Reasoner {
    Snmn(Box<Snmn>),
    Mac(Box<Mac>),
}

/// What either backend is given besides a question's tokens. See [`Cells`].
#[derive(Clone, Copy, Default)]
pub struct Given<'a> {
    pub seen: &'a [f32],
    pub shares: &'a [f32],
    pub forced: Option<&'a Forced>,
    pub cues: Option<&'a CueTables<'a>>,
}

/// What either backend hands back for one question.
pub struct Activations {
    /// `[T, _]`: SNMN's weight on each module, or MAC's gates.
    pub choices: Vec<f32>,
    /// `[T, words]`
    pub word_attention: Vec<f32>,
    /// `[T, masks, C]`: SNMN has a mask for each of its lenses, and MAC has one.
    pub capsule_masks: Vec<f32>,
    /// `[T, N]` logits. SNMN adds a row for the other side of a comparison.
    pub maps: Vec<f32>,
    /// `[answers]`
    pub answer_logits: Vec<f32>,
}

/// One step of some [`Activations`], in terms that all reasoners share.
pub struct StepReading {
    pub module: &'static str,
    pub module_weight: f32,
    /// None for a step that reads no words.
    pub capsule_mask: Option<Vec<f32>>,
    /// `[N]` logits.
    pub map: Vec<f32>,
}

impl Reasoner {
    pub fn new(model: Model, config: Config, init: &mut Initializer) -> Self {
        match model.is_mac() {
            true => Self::Mac(Mac::new(config, init).into()),
            false => Self::Snmn(Snmn::new(config, init).into()),
        }
    }

    pub fn load(model: Model, weights: &Weights) -> Result<Self> {
        weights.expect_model(model.name())?;
        let config: Config = serde_json::from_value(weights.provenance.config.clone())
            .context("the weights file is damaged: the model's sizes cannot be read")?;
        config.check()?;
        ensure!(
            config.is_photo == (model == Model::Photo),
            "the weights file is damaged: its sizes are another model's"
        );
        Ok(match Self::new(model, config, &mut Initializer::new(0, &Device::flex())) {
            Self::Snmn(blank) => Self::Snmn(weights.load_into(*blank)?.into()),
            Self::Mac(blank) => Self::Mac(weights.load_into(*blank)?.into()),
        })
    }

    /// The parts that both architectures have.
    pub fn parts(&self) -> (&Config, &Vision, &QuestionEncoder) {
        match self {
            Self::Snmn(snmn) => (&snmn.config, &snmn.vision, &snmn.question),
            Self::Mac(mac) => (&mac.config, &mac.vision, &mac.question),
        }
    }

    pub fn config(&self) -> &Config {
        self.parts().0
    }

    /// From `[N, features]`.
    pub fn see(&self, grid: &[f32]) -> Seen {
        let grid = tensor(
            grid.into(),
            [1, self.config().cells().cells(), self.config().features],
            &Device::flex(),
        );
        let (cells, routing) = self.parts().1.forward(grid);
        Seen { cells: values(cells), routing: Iteration::record(routing) }
    }

    pub fn reason(
        &self,
        &Given { seen, shares, forced, cues }: &Given,
        tokens: &[Token],
    ) -> Activations {
        let cues = cues.map(|tables| Cues::of_question(tables, shares.len()));
        let cells = Cells { forced: forced.cloned(), cues, ..Cells::of_image(seen, shares) };
        match self {
            Self::Snmn(snmn) => snmn.activations(&cells, tokens),
            Self::Mac(mac) => mac.activations(&cells, tokens),
        }
    }

    pub fn step(&self, activations: &Activations, index: usize) -> StepReading {
        match self {
            Self::Snmn(snmn) => snmn.step(activations, index),
            Self::Mac(mac) => mac.step(activations, index),
        }
    }
}

pub fn row(table: &[f32], index: usize, rows: usize) -> &[f32] {
    let width = table.len() / rows;
    &table[index * width..][..width]
}

/// (index, value)
pub fn largest(values: &[f32]) -> (usize, f32) {
    values.iter().copied().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}
