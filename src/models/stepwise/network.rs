//! What SNMN and MAC each provide, and what they hand back.

use reasonscope_core::input::vocabulary::Token;
use reasonscope_core::trace::Step;
use reasonscope_gpu::kernels::Kernels;
use reasonscope_gpu::runtime::Gpu;

use super::cells::Cells;
use super::config::Config;
use super::cues::{CueTables, Cues};
use super::replay::StepReplay;
use super::vision::Vision;
use crate::explanation::Explanation;
use crate::nn::forcing::Forced;
use crate::nn::question::QuestionEncoder;

pub trait Network: Send + Sync {
    fn config(&self) -> &Config;

    fn vision(&self) -> &Vision;

    fn question(&self) -> &QuestionEncoder;

    /// Answers one question, in burn.
    fn activations(&self, cells: &Cells, tokens: &[Token]) -> Activations;

    /// The same, as dispatches. The LSTM's is the first.
    fn kernels(&self, gpu: &Gpu) -> Kernels;

    /// How many capsule masks a step has.
    fn masks_per_step(&self) -> usize;

    fn step(&self, activations: &Activations, index: usize) -> StepReading;

    fn explain(&self, step: &Step, is_last: bool) -> Explanation;

    /// What it holds after one step, in burn.
    fn replay(&self, cells: &Cells, tokens: &[Token], step: usize) -> StepReplay;

    /// What its kernels should write on the way to those activations.
    fn expected(&self, cells: &Cells, tokens: &[Token]) -> Expected;

    /// The least work that those after the LSTM must do.
    #[cfg(not(target_arch = "wasm32"))]
    fn workload(&self) -> reasonscope_gpu::work::Workload;
}

/// What burn says of the kernels after the LSTM.
pub struct Expected {
    /// For each dispatch in turn: its kernel, the buffers that it writes, and the step whose row it
    /// writes if it does not write them all.
    pub schedule: Vec<(&'static str, Vec<&'static str>, Option<usize>)>,
    /// What the buffers that are not among the [`Activations`] should hold.
    pub buffers: Vec<(&'static str, Vec<f32>)>,
}

/// What either backend is given besides a question's tokens. See [`Cells`].
#[derive(Clone, Copy, Default)]
pub struct Inputs<'a> {
    pub cells: &'a [f32],
    pub shares: &'a [f32],
    pub forced: Option<&'a Forced>,
    pub cues: Option<&'a CueTables<'a>>,
}

impl Inputs<'_> {
    pub fn to_cells(self) -> Cells {
        Cells {
            forced: self.forced.cloned(),
            cues: self.cues.map(|tables| Cues::of_question(tables, self.shares.len())),
            ..Cells::of_image(self.cells, self.shares)
        }
    }
}

/// What either backend hands back for one question.
pub struct Activations {
    /// `[T, _]`: SNMN's weight on each module, or MAC's gates.
    pub choices: Vec<f32>,
    /// `[T, words]`
    pub word_attention: Vec<f32>,
    /// `[T, masks, C]`: SNMN has a mask for each of its text projections, and MAC has one.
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
