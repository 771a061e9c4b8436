//! The MAC network (Hudson & Manning 2018, <https://arxiv.org/abs/1803.03067>), and MAC-Caps (Khan et
//! al. 2021) where it has capsules. docs/models.md lists what we changed.
//!
//! Shapes: Q questions, T steps, N cells of D channels, C capsule types.

use burn::module::Param;
use burn::nn::Linear;
use burn::prelude::*;
use reasonscope_data::clevr::program::ANSWERS;

use super::read::ReadUnit;
use crate::nn::dense::Dense;
use crate::nn::fused::activation::{bounded, elu};
use crate::nn::layers::{Initializer, unit_rms};
use crate::nn::question::QuestionEncoder;
use crate::published::attention::{Questions, WordAttention, mask};
use crate::published::config::Config;
use crate::published::stem::Stem;

/// Smaller than SNMN's, so that routing starts out smooth. The cells are normalised after it.
const VOTE_DEVIATION: f32 = 0.3;

#[derive(Module, Debug)]
pub struct Mac {
    #[module(skip)]
    pub config: Config,
    pub stem: Stem,
    pub question: QuestionEncoder,
    pub from_question: Linear,
    /// Every step's Uₜ, side by side.
    pub per_step: Linear,
    /// Only where the words and the read unit differ in width.
    pub narrowing: Option<Linear>,
    /// Two layers with nothing between them. Empty without capsules.
    pub mask: Vec<Linear>,
    pub read: ReadUnit,
    /// m₀, `[1, memory]`
    pub first_memory: Param<Tensor<2>>,
    pub write: Linear,
    pub question_to_memory: Linear,
    pub classifier: Linear,
    pub scores: Linear,
}

pub struct Reasoning {
    pub steps: Vec<StepOutput>,
    /// `[Q, ANSWERS]`
    pub answer_logits: Tensor<2>,
}

pub struct StepOutput {
    /// `[Q, context]`: what the words are compared with.
    pub intent: Tensor<2>,
    /// `[Q, words]`
    pub word_attention: Tensor<2>,
    /// `[Q, read]`
    pub control: Tensor<2>,
    /// `[Q, C]`
    pub mask: Tensor<2>,
    /// `[Q, N]`: the logits of the attention.
    pub map: Tensor<2>,
    /// `[Q, memory]`, afterwards.
    pub memory: Tensor<2>,
}

impl Mac {
    pub fn new(config: Config, init: &mut Initializer) -> Self {
        let (context, memory, read) = (config.context(), config.memory, config.read);
        let mask = config
            .capsules
            .map(|it| [init.linear(read, read, 1.0), init.linear(read, it.types, 0.3)]);
        Self {
            stem: Stem::new(&config, VOTE_DEVIATION, init),
            question: QuestionEncoder::new(config.tokens, config.embedding, config.hidden, init),
            from_question: init.linear(context, config.control, 3.0),
            per_step: init.linear(config.control, config.steps * context, 1.0),
            narrowing: (context != read).then(|| init.linear(context, read, 1.0)),
            mask: mask.into_iter().flatten().collect(),
            read: ReadUnit::new(&config, init),
            first_memory: init.noise([1, memory], 0.5),
            write: write_layer(&config, init),
            question_to_memory: init.linear(context, memory, 3.0),
            classifier: init.linear(2 * memory, config.classifier, 1.0),
            scores: init.linear(config.classifier, ANSWERS, 0.3),
            config,
        }
    }

    /// Answers questions about `[images × N, D]` cells.
    pub fn reason(&self, cells: Tensor<2>, questions: &Questions) -> Reasoning {
        let (config, count) = (&self.config, questions.tokens.len());
        let cells = self.read.cells(unit_rms(cells), questions, config);
        let words = self.question.read(questions.tokens).recorded();
        let attention = WordAttention::new(questions, words.states.clone(), words.states);
        let question = bounded(self.from_question.apply(words.summary.clone()), 1.0);

        let (mut memory, mut steps) = (self.first_memory.val().repeat_dim(0, count), Vec::new());
        for intent in self.per_step.apply(question).split(config.context(), 1) {
            let [word_attention, control] = attention.forward(intent.clone());
            let control = unit_rms(self.narrowing.iter().fold(control, |c, layer| layer.apply(c)));
            let mask = self.capsule_mask(control.clone());
            let [map, retrieved] =
                self.read.forward(&cells, [mask.clone(), memory.clone(), control.clone()], config);
            memory = self.write.apply(Tensor::cat(vec![memory, retrieved], 1));
            steps.push(StepOutput {
                intent,
                word_attention,
                control,
                mask,
                map,
                memory: memory.clone(),
            });
        }
        let joined = Tensor::cat(vec![memory, self.question_to_memory.apply(words.summary)], 1);
        Reasoning { steps, answer_logits: self.scores.apply(elu(self.classifier.apply(joined))) }
    }

    /// `[Q, read]` -> `[Q, C]`
    fn capsule_mask(&self, control: Tensor<2>) -> Tensor<2> {
        match &self.mask[..] {
            [first, second] => {
                mask(second.apply(first.apply(control)), self.config.has_hard_mask())
            }
            _ => Tensor::ones([control.dims()[0], 1], &control.device()),
        }
    }
}

/// It starts out keeping half of the memory in place, so that early reads survive to the end.
fn write_layer(config: &Config, init: &mut Initializer) -> Linear {
    let (memory, inputs) = (config.memory, config.memory + config.channels());
    let Linear { weight, bias } = init.linear(inputs, memory, 0.9);
    let kept = (0..inputs * memory).map(|at| if at / memory == at % memory { 0.5 } else { 0.0 });
    let numbers = crate::nn::layers::values(weight.val()).into_iter().zip(kept).map(|(a, b)| a + b);
    Linear { weight: init.param(numbers.collect(), [inputs, memory]), bias }
}
