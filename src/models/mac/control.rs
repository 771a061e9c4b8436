//! MAC's control unit: which words each step is about.

use burn::nn::Linear;
use burn::prelude::*;

use crate::nn::dense::Dense;
use crate::nn::layers::{Initializer, tanh, unit_rms};
use crate::nn::question::EncodedQuestions;
use crate::stepwise::config::Config;

/// The gate that lets a step act. While it is shut, the selection and the memory stay as they are.
pub const ACTS: usize = 0;
/// The gate that keeps only the cell that fits best: "leftmost".
pub const SUPERLATIVE: usize = 1;
pub const GATES: usize = 2;

#[derive(Module, Debug)]
pub struct ControlUnit {
    pub shared: Linear,
    /// Each step's own view of the question, side by side.
    pub per_step: Linear,
    pub control: Linear,
    pub gates: Linear,
}

pub struct Plan {
    /// `[questions, steps, context]`: what each step compares the words with.
    pub intents: Tensor<3>,
    /// `[questions, steps, words]`
    pub word_attention: Tensor<3>,
    /// `[questions, steps, read]`
    pub controls: Tensor<3>,
    /// `[questions, steps, GATES]`
    pub gate_logits: Tensor<3>,
}

impl ControlUnit {
    pub fn new(config: &Config, init: &mut Initializer) -> Self {
        let (context, word) = (config.context(), config.embedding + config.context());
        Self {
            shared: init.linear(context, context, 2.0),
            per_step: init.linear(context, config.steps * context, 1.0),
            control: init.linear(word, config.read, 1.0),
            gates: init.biased_linear(word + context, vec![2.0, -3.0], 0.1),
        }
    }

    /// No step's control depends on another's, so all are worked out at once.
    pub fn forward(&self, questions: &EncodedQuestions) -> Plan {
        let [count, context] = questions.summary.dims();
        let intents = self.per_step.apply(tanh(self.shared.apply(questions.summary.clone())));
        let intents = intents.reshape([count as isize, -1, context as isize]);
        let word_attention = questions.attend(intents.clone());
        let words = Tensor::cat(vec![questions.embeddings.clone(), questions.states.clone()], 2);
        let attended = word_attention.clone().matmul(words);
        Plan {
            intents: intents.clone(),
            word_attention,
            controls: unit_rms(self.control.apply(attended.clone())),
            gate_logits: self.gates.apply(Tensor::cat(vec![attended, intents], 2)),
        }
    }
}
