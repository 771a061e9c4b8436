//! SNMN-Caps: the stack neural module network (Hu et al. 2018) over visual capsules
//! (Khan et al. 2021). docs/model.md lists our departures.
//!
//! Shapes: I images, Q questions on each, T steps, N cells, C capsule types.

pub mod controller;
mod kind;
pub mod modules;
pub mod stack;

use anyhow::{Result, ensure};
use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::{elu, softmax};
use serde::{Deserialize, Serialize};

use self::controller::{Controller, Plan};
pub use self::kind::{Kind, MANNERS, MODULES, Manner};
use self::modules::{
    COUNT_CODE, Cells, DIFFERENCE_CODE, Describe, Find, MEMORY, Matcher, Transform,
};
use self::stack::{Stack, Write};
use super::capsules::{CAPSULE, Capsules};
use super::grid::FEATURES;
use super::layers::Initializer;
use super::question::{EMBEDDING, EncodedQuestions, QuestionEncoder};
use crate::input::vocabulary::Token;
use crate::world::program::ANSWERS;

pub const NAME: &str = "snmn-caps";

/// How many modules have a capsule mask of their own.
pub const LENSES: usize = 4;
pub const STEPS: usize = 9;
const STEM: usize = 96;
const CLASSIFIER: usize = 128;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SnmnConfig {
    /// C
    pub capsule_types: usize,
    /// How much of the vocabulary the model knows.
    pub tokens: usize,
}

impl SnmnConfig {
    pub fn check(self) -> Result<()> {
        ensure!((2..=32).contains(&self.capsule_types), "a model has 2 to 32 capsule types");
        ensure!((1..=10_000).contains(&self.tokens), "a model knows 1 to 10,000 tokens");
        Ok(())
    }
}

#[derive(Module, Debug)]
pub struct SnmnCaps {
    pub stem: Linear,
    pub capsules: Capsules,
    pub question: QuestionEncoder,
    pub controller: Controller,
    pub find: Find,
    pub transform: Transform,
    pub scene: Matcher,
    pub answer: Describe,
    pub compare: Describe,
    pub classifier: Linear,
    pub scores: Linear,
}

/// Everything that the network did.
pub struct Reasoning {
    pub plan: Plan,
    /// `[I, Q, T, N]`: the top of the stack after each step.
    pub maps: Tensor<4>,
    /// `[I, Q, N]`: the map under the final top, which is the other side of a comparison.
    pub other_side: Tensor<3>,
    /// `[I, Q, ANSWERS]`
    pub answer_logits: Tensor<3>,
}

/// What either backend hands back for one question.
pub struct Activations {
    /// `[T, MODULES]`
    pub module_weights: Vec<f32>,
    /// `[T, words]`
    pub word_attention: Vec<f32>,
    /// `[T, LENSES, C]`
    pub capsule_masks: Vec<f32>,
    /// `[T + 1, N]`: [`Reasoning::maps`], then [`Reasoning::other_side`].
    pub maps: Vec<f32>,
    /// `[ANSWERS]`
    pub answer_logits: Vec<f32>,
}

impl SnmnCaps {
    pub fn new(config: SnmnConfig, init: &mut Initializer) -> Self {
        let types = config.capsule_types;
        Self {
            stem: init.linear(FEATURES, STEM, 2.0),
            capsules: Capsules::new(STEM, types, init),
            question: QuestionEncoder::new(config.tokens, init),
            controller: Controller::new(STEPS, init),
            find: Find::new(types, init),
            transform: Transform::new(types, init),
            scene: Matcher::new(types * CAPSULE, init),
            answer: Describe::new(types, COUNT_CODE, init),
            compare: Describe::new(types, DIFFERENCE_CODE, init),
            classifier: init.linear(controller::WIDTH + MEMORY, CLASSIFIER, 1.0),
            scores: init.linear(CLASSIFIER, ANSWERS, 0.3),
        }
    }

    /// The work done once per image: `[cells, FEATURES]` -> `[cells, C × CAPSULE]`
    pub fn see(&self, grid: Tensor<2>) -> Tensor<2> {
        self.capsules.forward(elu(self.stem.forward(grid), 1.0))
    }

    /// Answers `questions`, the first Q of which are about the first image, and so on. Training
    /// passes the true `layout`, `[I × Q, T, MODULES]`, to be run in place of the predicted one.
    pub fn reason(
        &self,
        cells: &Cells,
        questions: &[Vec<Token>],
        layout: Option<Tensor<3>>,
    ) -> Reasoning {
        let [images, cell_count, channels] = cells.dims();
        let per_image = questions.len() / images;
        let encoded = self.question.forward(questions);
        let plan = self.controller.forward(&encoded);
        let layout = layout.unwrap_or_else(|| softmax(plan.module_logits.clone(), 2));
        let layout = layout.reshape([images, per_image, STEPS, MODULES]);
        let queries = plan.queries.clone().reshape([images, per_image, STEPS, EMBEDDING]);

        // Find and Scene do not read the stack, so all their steps are done at once.
        let found = self.find.forward(cells, queries.clone().flatten(1, 2));
        let found = found.reshape([images, per_image, STEPS, cell_count]);
        let everything =
            self.scene.forward(cells, Tensor::ones([images, 1, channels], &found.device()));

        let mut stack = Stack::new([images, per_image, cell_count], &found.device());
        let mut maps = Vec::new();
        for step in 0..STEPS {
            let [layout, query, found] = [&layout, &queries, &found]
                .map(|all| all.clone().narrow(2, step, 1).squeeze_dim::<3>(2));
            let blend = |outputs: [(Kind, Tensor<3>); 2]| {
                let [(a, first), (b, second)] =
                    outputs.map(|(kind, map)| (layout.clone().narrow(2, kind as usize, 1), map));
                Write { weight: a.clone() + b.clone(), map: first * a + second * b }
            };
            let (top, under) = (stack.top(), stack.under_top());
            stack = stack.update(
                blend([(Kind::Find, found.clone()), (Kind::Scene, everything.clone())]),
                blend([
                    (Kind::Transform, self.transform.forward(cells, query.clone(), top.clone())),
                    (Kind::Filter, self.find.filter(top.clone(), found, query)),
                ]),
                blend([
                    (Kind::And, top.clone().min_pair(under.clone())),
                    (Kind::Or, top.max_pair(under)),
                ]),
            );
            maps.push(stack.top());
        }
        let answer_logits = self.conclude(cells, &stack, &encoded, layout, queries);
        Reasoning {
            plan,
            maps: Tensor::stack(maps, 2),
            other_side: stack.under_top(),
            answer_logits,
        }
    }

    /// Answer and Compare leave the stack as it is and only no-ops follow them, so they run once,
    /// on the final stack, each with the words of the steps that chose it.
    fn conclude(
        &self,
        cells: &Cells,
        stack: &Stack,
        encoded: &EncodedQuestions,
        layout: Tensor<4>,
        queries: Tensor<4>,
    ) -> Tensor<3> {
        let [(answer_weight, answer_query), (compare_weight, compare_query)] =
            [Kind::Answer, Kind::Compare].map(|kind| {
                let by_step = layout.clone().narrow(3, kind as usize, 1);
                let weight = by_step.clone().sum_dim(2).squeeze_dim::<3>(2) + 1e-6;
                (
                    weight.clone(),
                    (queries.clone() * by_step).sum_dim(2).squeeze_dim::<3>(2) / weight,
                )
            });
        let answered = self.answer.answer(cells, answer_query, stack.top());
        let compared = self.compare.compare(cells, compare_query, [stack.under_top(), stack.top()]);
        let total = answer_weight.clone() + compare_weight.clone();
        let memory = (answered * answer_weight + compared * compare_weight) / total;

        let [images, per_image, _] = memory.dims();
        let summary = encoded.summary.clone().reshape([images, per_image, controller::WIDTH]);
        self.scores
            .forward(elu(self.classifier.forward(Tensor::cat(vec![summary, memory], 2)), 1.0))
    }

    /// In the order of [`Kind::mask`].
    pub fn lenses(&self) -> [&modules::Lens; LENSES] {
        [&self.find.lens, &self.transform.lens, &self.answer.lens, &self.compare.lens]
    }
}
