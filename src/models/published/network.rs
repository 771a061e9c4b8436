//! What the reasoner needs of an as-published SNMN or MAC.

use burn::prelude::*;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_core::trace::Step;

use super::config::Config;
use super::kernels::{Outputs, QuestionGraph};
use super::stem::Stem;
use crate::explanation::Explanation;
use crate::nn::question::QuestionEncoder;
use crate::stepwise::replay::StepReplay;

pub trait Network: Send + Sync {
    fn config(&self) -> &Config;

    fn stem(&self) -> &Stem;

    fn question(&self) -> &QuestionEncoder;

    /// Answers one question about `[N, D]` cells, in burn.
    fn activations(&self, cells: Tensor<2>, tokens: &[Token]) -> Activations;

    /// Appends the dispatches that do the same.
    fn dispatch(&self, graph: &mut QuestionGraph) -> Outputs;

    /// What it holds after one step, in burn.
    fn replay(&self, cells: Tensor<2>, tokens: &[Token], step: usize) -> StepReplay;

    /// What kind of step this was.
    fn role(&self, step: &StepActivations) -> Role;

    fn explain(&self, step: &Step, is_last: bool) -> Explanation;
}

pub struct Activations {
    pub steps: Vec<StepActivations>,
    pub answer_logits: Vec<f32>,
}

pub struct StepActivations {
    /// Empty for MAC, which has no modules.
    pub module_weights: Vec<f32>,
    pub word_attention: Vec<f32>,
    /// `[mask layers, C]`. Empty without capsules.
    pub masks: Vec<f32>,
    /// `[N]`: the logits of the step's attention.
    pub map: Vec<f32>,
}

pub struct Role {
    pub module: &'static str,
    pub weight: f32,
    /// Which of the masks it used. None for a step that reads no words.
    pub mask: Option<usize>,
}
