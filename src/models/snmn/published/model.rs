//! The stack neural module network (Hu et al. 2018), and SNMN-Caps (Khan et al. 2021) where it has
//! capsules. docs/models.md lists what we changed.
//!
//! Shapes: Q questions, T steps, N cells of D channels, C capsule types.

use burn::module::Param;
use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::IndexingUpdateOp::Add;
use reasonscope_data::clevr::program::ANSWERS;
use strum::VariantArray;

use super::modules::{Cells, Describe, Pool, Readout, TextProjection};
use super::stack::{Slot, Stack, Write};
use crate::nn::capsules::model::VOTE_DEVIATION;
use crate::nn::fused::activation::{elu, softmax};
use crate::nn::layers::{Initializer, indices, values};
use crate::nn::question::QuestionEncoder;
use crate::published::attention::{Questions, WordAttention};
use crate::published::config::Config;
use crate::published::stem::Stem;
use crate::stepwise::module_kind::{Kind, MODULES};

/// The modules that have a [`TextProjection`], each with how many times its equation reads the
/// cells. Filter uses Find's.
pub const READERS: [(Kind, usize); 4] =
    [(Kind::Find, 1), (Kind::Transform, 2), (Kind::Answer, 1), (Kind::Compare, 2)];

#[derive(Module, Debug)]
pub struct Snmn {
    #[module(skip)]
    pub config: Config,
    pub stem: Stem,
    pub question: QuestionEncoder,
    /// c₀, `[1, embedding]`
    pub first_query: Param<Tensor<2>>,
    /// Every step's Uₜ, side by side.
    pub per_step: Linear,
    pub intent: Linear,
    pub module_choice: Linear,
    /// `[1, context]`
    pub word_readout: Param<Tensor<2>>,
    /// In the order of [`READERS`].
    pub projections: Vec<TextProjection>,
    pub find_readout: Readout,
    pub transform_readout: Readout,
    pub transform_pool: Pool,
    pub scene_readout: Readout,
    pub answer: Describe,
    pub compare: Describe,
    pub classifier: Linear,
    pub scores: Linear,
}

pub struct Reasoning {
    pub steps: Vec<StepOutput>,
    /// `[Q, ANSWERS]`
    pub answer_logits: Tensor<2>,
}

pub struct StepOutput {
    /// `[Q, MODULES]`
    pub module_logits: Tensor<2>,
    /// `[Q, context]`: what the words are compared with.
    pub intent: Tensor<2>,
    /// `[Q, words]`
    pub word_attention: Tensor<2>,
    /// c, `[Q, embedding]`
    pub query: Tensor<2>,
    /// `[Q, N]`: the top of the stack afterwards.
    pub map: Tensor<2>,
    pub stack: Stack,
}

/// Which of [`READERS`] a module reads its words through.
pub fn reader_of(kind: Kind) -> Option<usize> {
    let kind = if kind == Kind::Filter { Kind::Find } else { kind };
    READERS.iter().position(|reader| reader.0 == kind)
}

impl Snmn {
    pub fn new(config: Config, init: &mut Initializer) -> Self {
        let (context, embedding) = (config.context(), config.embedding);
        let has_mask = |reader| config.capsules.is_some_and(|it| reader == 0 || !it.shared_mask);
        Self {
            stem: Stem::new(&config, VOTE_DEVIATION, init),
            question: QuestionEncoder::new(config.tokens, embedding, config.hidden, init),
            first_query: init.noise([1, embedding], 0.5),
            per_step: init.linear(context, config.steps * config.control, 3.0),
            intent: init.linear(config.control + embedding, context, 1.0),
            module_choice: init.linear(context, MODULES, 1.0),
            word_readout: init.param(vec![1.0; context], [1, context]),
            projections: (0..READERS.len())
                .map(|at| TextProjection::new(&config, has_mask(at), init))
                .collect(),
            find_readout: Readout::new(&config, init),
            transform_readout: Readout::new(&config, init),
            transform_pool: Pool::new(&config, init),
            scene_readout: Readout::new(&config, init),
            answer: Describe::new(&config, 1, init),
            compare: Describe::new(&config, 2, init),
            classifier: init.linear(context + config.memory, config.classifier, 1.0),
            scores: init.linear(config.classifier, ANSWERS, 0.3),
            config,
        }
    }

    /// Answers questions about `[images × N, D]` cells. Every module runs at every step, but for
    /// those that the controller weighs at less than `least_weight`.
    pub fn reason(&self, cells: Tensor<2>, questions: &Questions, least_weight: f32) -> Reasoning {
        let (config, count, device) = (&self.config, questions.tokens.len(), cells.device());
        let cells = Cells::new(cells, &questions.cell_layout(config.cells()), config.logit_bound);
        let words = self.question.read(questions.tokens).recorded();
        let attention = WordAttention::new(questions, words.states, words.embeddings);

        let mut query = self.first_query.val().repeat_dim(0, count);
        let mut stack = Stack::empty(count, config.cells(), &device);
        let (mut memory, mut steps) = (Tensor::zeros([count, config.memory], &device), Vec::new());
        for from_question in self.per_step.forward(words.summary.clone()).split(config.control, 1) {
            // The controller chooses the modules, and the words that they are given.
            let intent = self.intent.forward(Tensor::cat(vec![from_question, query], 1));
            let module_logits = self.module_choice.forward(intent.clone());
            let intent = intent * self.word_readout.val();
            let word_attention;
            [word_attention, query] = attention.forward(intent.clone());

            let state =
                State { cells: &cells, images: questions.images, query: &query, stack, memory };
            (stack, memory) = self.run_modules(state, softmax(module_logits.clone()), least_weight);
            let map = stack.read(Slot::Top, &Vec::from_iter(0..count));
            let (query, stack) = (query.clone(), stack.clone());
            steps.push(StepOutput { module_logits, intent, word_attention, query, map, stack });
        }
        let hidden = elu(self.classifier.forward(Tensor::cat(vec![words.summary, memory], 1)));
        Reasoning { steps, answer_logits: self.scores.forward(hidden) }
    }

    /// The next stack and memory: the modules' own, averaged by `[Q, MODULES]` weights. NoOp keeps
    /// the memory, and a module that writes to the stack leaves a memory of zeros.
    fn run_modules(
        &self,
        state: State,
        weights: Tensor<2>,
        least_weight: f32,
    ) -> (Stack, Tensor<2>) {
        let (State { cells, stack, .. }, device) = (&state, weights.device());
        let (numbers, weights) = (values(weights.clone()), weights.split(1, 1));
        let mut memory = state.memory.clone() * weights[Kind::NoOp as usize].clone();
        let mut writes = Vec::new();
        for &kind in Kind::VARIANTS {
            let is_asked =
                |question: &usize| numbers[question * MODULES + kind as usize] >= least_weight;
            let asked = Vec::from_iter((0..state.images.len()).filter(is_asked));
            if asked.is_empty() {
                continue;
            }
            let rows = indices(asked.iter().copied(), &device);
            let of_asked = |all: &Tensor<2>| all.clone().select(0, rows.clone());
            let images = &Vec::from_iter(asked.iter().map(|&question| state.images[question]));
            let (top, under) =
                (|| stack.read(Slot::Top, &asked), || stack.read(Slot::Under, &asked));
            let probe = || self.probe(kind, of_asked(state.query));
            let weight = || of_asked(&weights[kind as usize]);

            let (slot, map) = match kind {
                Kind::NoOp => continue,
                Kind::Find => (Slot::Above, self.find_readout.forward(cells, probe(), images)),
                Kind::Filter => {
                    (Slot::Top, top().min_pair(self.find_readout.forward(cells, probe(), images)))
                }
                Kind::Transform => {
                    let probe = probe() * self.transform_pool.forward(cells, top(), images);
                    (Slot::Top, self.transform_readout.forward(cells, probe, images))
                }
                Kind::And => (Slot::Under, under().min_pair(top())),
                Kind::Or => (Slot::Under, under().max_pair(top())),
                Kind::Scene => {
                    let ones = Tensor::ones([asked.len(), self.config.channels()], &device);
                    (Slot::Above, self.scene_readout.forward(cells, ones, images))
                }
                Kind::Answer | Kind::Compare => {
                    let module = if kind == Kind::Answer { &self.answer } else { &self.compare };
                    let inputs = [of_asked(state.query), of_asked(&state.memory), probe()];
                    let maps =
                        [Slot::Top, Slot::Under].into_iter().map(|it| stack.read(it, &asked));
                    let own = module.forward(cells, inputs, maps, images) * weight();
                    memory = memory.select_assign(0, rows.clone(), own, Add);
                    continue;
                }
            };
            writes.push(Write { slot, weight: weight(), questions: asked, map });
        }
        (state.stack.update(writes), memory)
    }

    /// The layer that gives one of [`READERS`] its mask's logits. None without capsules.
    pub fn mask_layer(&self, reader: usize) -> Option<&Linear> {
        self.projections[reader].mask.as_ref().or(self.projections[0].mask.as_ref())
    }

    fn probe(&self, kind: Kind, query: Tensor<2>) -> Tensor<2> {
        let reader = reader_of(kind).expect("only a module that reads words has a probe");
        self.projections[reader].probe(
            query,
            self.mask_layer(reader),
            READERS[reader].1,
            &self.config,
        )
    }
}

/// What a step's modules are given.
struct State<'a> {
    cells: &'a Cells,
    images: &'a [usize],
    query: &'a Tensor<2>,
    stack: Stack,
    memory: Tensor<2>,
}
