//! A run of SNMN or MAC, coached or as published, made again in burn for the values that the shaders
//! never store.

use anyhow::Result;
use reasonscope_gpu::source::Source;

use crate::inspection::diagram::Block;
use crate::nn::capsules::model::Capsules;
use crate::reasoner::Run;

/// A type that has this is an [`Inspector`](crate::reasoner::Inspector).
pub trait Replays: Send + Sync {
    fn replay<'a>(&self, run: &Run<'a>) -> Result<Replay<'a>>;

    /// The capsule layer, and the `[P, C × CAPSULE]` primary capsules that it makes of `features`.
    fn primary_capsules(&self, features: &[f32]) -> Option<(&Capsules, Vec<f32>)>;
}

/// P is the number of places that the network reads: the grid's cells, or a photo's sites.
pub struct Replay<'a> {
    /// `[P, features]` and `[P, D]`, as the run had them before any experiment.
    pub features: &'a [f32],
    pub cells: &'a [f32],
    /// The place that each cell of the grid shows.
    pub places: Vec<usize>,
    /// `[words, H]`
    pub word_states: Vec<f32>,
    pub lstm_shader: &'static Source,
    pub step: StepReplay,
}

pub struct StepReplay {
    /// `[H]`: what the step compares each word's state with.
    pub intent: Vec<f32>,
    /// `[P]`
    pub logits: Vec<f32>,
    /// If the step's module is Find.
    pub matching: Option<Matching>,
    /// The query, the part that reads the cells, and what carries over to the next step.
    pub blocks: [Block; 3],
}

/// How Find scores a masked cell x: `gain × readout · unit(x ⊙ probe) + offset`, within any `bound`.
pub struct Matching {
    pub probe: Vec<f32>,
    pub readout: Vec<f32>,
    pub gain: f32,
    pub offset: f32,
    pub bound: Option<f32>,
}

impl Replay<'_> {
    /// One place's row of a `[P, _]` table.
    pub fn at<'a>(&self, table: &'a [f32], place: usize) -> &'a [f32] {
        reasonscope_core::math::row(table, place, self.step.logits.len())
    }
}
