//! MAC (Hudson & Manning 2018), and MAC-Caps (Khan et al. 2021) where it has capsules.
//! docs/models.md lists our departures.
//!
//! One cell runs T times. Its control unit picks words, its read unit selects cells by those words
//! and the memory, and its write unit puts what was selected into the memory.
//!
//! Shapes: I images, Q questions on each, T steps, N cells, D channels, C capsule types.

use burn::module::Param;
use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::sigmoid;
use reasonscope_core::input::vocabulary::Token;

use super::control::{ACTS, ControlUnit, Plan, SUPERLATIVE};
use super::read::ReadUnit;
use crate::nn::dense::Dense;
use crate::nn::layers::{Initializer, elu, unit_rms};
use crate::nn::masking::masked;
use crate::nn::question::QuestionEncoder;
use crate::nn::selection::{COUNT_CODE, count_code, superlative};
use crate::nn::tally::{Tally, tally_code};
use crate::stepwise::cells::Cells;
use crate::stepwise::config::Config;
use crate::stepwise::vision::Vision;

/// The logit of every cell before the first step.
pub const UNSELECTED: f32 = -12.0;

#[derive(Module, Debug)]
pub struct Mac {
    #[module(skip)]
    pub config: Config,
    pub vision: Vision,
    pub question: QuestionEncoder,
    pub control: ControlUnit,
    pub read: ReadUnit,
    /// m₀, `[1, 1, memory]`
    pub first_memory_bias: Param<Tensor<3>>,
    pub write: Linear,
    pub tally: Option<Tally>,
    pub output: OutputUnit,
}

#[derive(Module, Debug)]
pub struct OutputUnit {
    pub question: Linear,
    pub classifier: Linear,
    pub scores: Linear,
}

/// Everything that the network did.
pub struct Reasoning {
    pub plan: Plan,
    /// `[I, Q, T, C]`
    pub capsule_masks: Tensor<4>,
    /// `[I, Q, T, N]`: the read unit's logits, before the gates.
    pub scores: Tensor<4>,
    /// `[I, Q, T, N]`: what is selected after each step.
    pub maps: Tensor<4>,
    /// `[I, Q, T, memory]`
    pub memories: Tensor<4>,
    /// `[I, Q, VALUES]`, of the last selection.
    pub tally: Option<Tensor<3>>,
    /// `[I, Q, answers]`
    pub answer_logits: Tensor<3>,
}

impl Mac {
    pub fn new(config: Config, init: &mut Initializer) -> Self {
        let Config { steps, memory, classifier, .. } = config;
        Self {
            vision: Vision::new(&config, init),
            question: QuestionEncoder::new(config.tokens, config.embedding, config.hidden, init),
            control: ControlUnit::new(&config, init),
            read: ReadUnit::new(&config, init),
            first_memory_bias: init.noise([1, 1, memory], 1.0),
            write: init.linear(memory + config.channels() + config.cues(), memory, 1.0),
            tally: config.tally(init),
            output: OutputUnit {
                question: init.linear(config.context(), memory, 2.0),
                classifier: init.linear(
                    4 * memory + COUNT_CODE + steps + config.tally_code(),
                    classifier,
                    1.0,
                ),
                scores: init.linear(classifier, config.answers(), 0.3),
            },
            config,
        }
    }

    /// Answers `questions`, the first Q of which are about the first image, and so on. Training
    /// passes the true `gates`, `[I × Q, T, GATES]`, to be used in place of the predicted ones.
    pub fn reason(
        &self,
        cells: &Cells,
        questions: &[Vec<Token>],
        gates: Option<Tensor<3>>,
    ) -> Reasoning {
        let ([images, cell_count, _], device) = (cells.dims(), cells.features.device());
        let (per_image, steps) = (questions.len() / images, self.config.steps);
        let by_image = |rows: Tensor<2>| rows.reshape([images as isize, per_image as isize, -1]);
        let at = |all: &Tensor<3>, step| by_image(all.clone().narrow(1, step, 1).squeeze_dim(1));

        let encoded = self.question.forward(questions);
        let plan = self.control.forward(&encoded);
        let gates = gates.unwrap_or_else(|| sigmoid(plan.gate_logits.clone()));
        let capsule_masks = self.read.capsule_mask(plan.controls.clone(), &self.config);
        let projected = self.read.project(cells, self.config.types());

        let mut memory =
            self.first_memory_bias.val().expand([images, per_image, self.config.memory]);
        let mut map = Tensor::full([images, per_image, cell_count], UNSELECTED, &device);
        let mut attention = map.zeros_like();
        // What the steps before selected, latest first.
        let mut history = vec![map.zeros_like(); steps - 1];
        let (mut scores, mut maps, mut memories, mut counts) = (vec![], vec![], vec![], vec![]);
        for step in 0..steps {
            let [control, mask, gates] =
                [&plan.controls, &capsule_masks, &gates].map(|all| at(all, step));
            let [acts, wants_best] =
                [ACTS, SUPERLATIVE].map(|gate| gates.clone().narrow(2, gate, 1));
            let words = || plan.word_attention.clone().narrow(1, step, 1);
            let cues = cells.cues.as_ref().map(|cues| cues.at_step(words(), attention));
            let read = self.read.masked_cells(&projected, mask.clone(), cues.clone());
            let score = self.read.forward(read, &history, memory.clone(), control);
            let chosen = mix(score.clone(), superlative(score.clone()), wants_best);
            map = cells.forced_map(step).unwrap_or_else(|| mix(map, chosen, acts.clone()));

            let selection = cells.select(map.clone());
            let mut retrieved = vec![memory.clone(), masked(cells.pool(&selection), mask)];
            attention = selection.attention;
            retrieved.extend(
                cues.map(|cues| {
                    attention.clone().unsqueeze_dim::<4>(2).matmul(cues).squeeze_dim(2)
                }),
            );
            let written = self.write.apply(Tensor::cat(retrieved, 2));
            memory = mix(memory, unit_rms(written), acts);

            history.rotate_right(1);
            history[0] = sigmoid(map.clone());
            scores.push(score);
            maps.push(map.clone());
            memories.push(memory.clone());
            counts.push(selection.count);
        }
        let tally = self.tally.as_ref().map(|tally| {
            let selection = cells.select(map);
            tally.forward(cells.pool(&selection), selection.count)
        });
        Reasoning {
            answer_logits: self.output.forward(
                memory,
                by_image(encoded.summary),
                counts,
                tally.clone(),
            ),
            tally,
            capsule_masks: capsule_masks.reshape([images, per_image, steps, self.config.types()]),
            scores: Tensor::stack(scores, 2),
            maps: Tensor::stack(maps, 2),
            memories: Tensor::stack(memories, 2),
            plan,
        }
    }
}

impl OutputUnit {
    /// The product lets the question pick an attribute out of the memory. The square tells whether
    /// the objects that were averaged into the memory agree in it.
    fn forward(
        &self,
        memory: Tensor<3>,
        summary: Tensor<3>,
        counts: Vec<Tensor<3>>,
        tally: Option<Tensor<3>>,
    ) -> Tensor<3> {
        let question = self.question.apply(summary);
        let product = memory.clone() * question.clone();
        let square = memory.clone() * product.clone();
        let (steps, count) = (counts.len(), counts[counts.len() - 1].clone());
        // A question's two sides end at these steps.
        let sides = [steps / 2 - 1, steps - 2].map(|step| counts[step].clone());
        let mut inputs =
            [vec![memory, question, product, square, count_code(count.clone())], counts].concat();
        inputs.extend(tally.map(|tally| tally_code(tally, count, sides)));
        let inputs = Tensor::cat(inputs, 2);
        self.scores.apply(elu(self.classifier.apply(inputs)))
    }
}

/// `from` where `gate` is 0, and `to` where it is 1.
fn mix(from: Tensor<3>, to: Tensor<3>, gate: Tensor<3>) -> Tensor<3> {
    from.clone() + (to - from) * gate
}
