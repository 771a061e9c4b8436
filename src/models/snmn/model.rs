//! The stack neural module network (Hu et al. 2018), and SNMN-Caps (Khan et al. 2021) where it has
//! capsules. docs/models.md lists our departures.
//!
//! Shapes: I images, Q questions on each, T steps, N cells, C capsule types.

use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::softmax;
use reasonscope_core::input::vocabulary::Token;

use super::controller::{Controller, Plan};
use super::modules::{
    DIFFERENCE_CODE, Describe, Find, Matcher, PROJECTIONS, TextProjection, Transform,
};
use super::stack::{Stack, Write};
use crate::nn::layers::{Initializer, elu};
use crate::nn::masking::{capsule_mask, masked};
use crate::nn::question::{EncodedQuestions, QuestionEncoder};
use crate::nn::selection::COUNT_CODE;
use crate::nn::tally::{Tally, tally_code};
use crate::recording::record;
use crate::stepwise::cells::Cells;
use crate::stepwise::config::Config;
use crate::stepwise::module_kind::{Kind, MODULES};
use crate::stepwise::vision::Vision;

#[derive(Module, Debug)]
pub struct Snmn {
    #[module(skip)]
    pub config: Config,
    pub vision: Vision,
    pub question: QuestionEncoder,
    pub controller: Controller,
    pub find: Find,
    pub transform: Transform,
    pub scene: Matcher,
    pub answer: Describe,
    pub compare: Describe,
    pub tally: Option<Tally>,
    pub classifier: Linear,
    pub scores: Linear,
}

/// Everything that the network did.
pub struct Reasoning {
    pub plan: Plan,
    /// `[I, Q, T, N]`: the top of the stack after each step.
    pub maps: Tensor<4>,
    pub stacks: Vec<Stack>,
    /// `[I, Q, N]`: the map under the final top, which is the other side of a comparison.
    pub other_side: Tensor<3>,
    /// `[I, Q, VALUES]`, of the final top.
    pub tally: Option<Tensor<3>>,
    /// `[I, Q, answers]`
    pub answer_logits: Tensor<3>,
}

impl Snmn {
    pub fn new(config: Config, init: &mut Initializer) -> Self {
        Self {
            vision: Vision::new(&config, init),
            question: QuestionEncoder::new(config.tokens, config.embedding, config.hidden, init),
            controller: Controller::new(&config, init),
            find: Find::new(&config, init),
            transform: Transform::new(&config, init),
            scene: Matcher::new(config.channels(), init),
            answer: Describe::new(&config, COUNT_CODE, init),
            compare: Describe::new(&config, DIFFERENCE_CODE, init),
            tally: config.tally(init),
            classifier: init.linear(
                config.context() + config.memory + config.tally_code(),
                config.classifier,
                1.0,
            ),
            scores: init.linear(config.classifier, config.answers(), 0.3),
            config,
        }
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
        let (per_image, steps) = (questions.len() / images, self.config.steps);
        let encoded = self.question.forward(questions);
        let plan = self.controller.forward(&encoded);
        let layout = layout.unwrap_or_else(|| softmax(plan.module_logits.clone(), 2));
        let layout = layout.reshape([images, per_image, steps, MODULES]);
        let queries =
            plan.queries.clone().reshape([images, per_image, steps, self.config.embedding]);

        // Find and Scene do not read the stack, so all their steps are done at once.
        let probes = self.probe(&self.find.lens, queries.clone().flatten(1, 2));
        let found = self.find.matcher.forward(cells, probes);
        let found = found.reshape([images, per_image, steps, cell_count]);
        let everything =
            self.scene.forward(cells, Tensor::ones([images, 1, channels], &found.device()));

        let mut stack = Stack::new([images, per_image, cell_count], &found.device());
        let mut stacks = Vec::new();
        for step in 0..steps {
            let [layout, query, found] = [&layout, &queries, &found]
                .map(|all| all.clone().narrow(2, step, 1).squeeze_dim::<3>(2));
            let blend = |outputs: [(Kind, Tensor<3>); 2]| {
                let [(a, first), (b, second)] =
                    outputs.map(|(kind, map)| (layout.clone().narrow(2, kind as usize, 1), map));
                Write { weight: a.clone() + b.clone(), map: first * a + second * b }
            };
            let (top, under) = (stack.top(), stack.under_top());
            let relation = self.probe(&self.transform.lens, query.clone());
            stack = stack.update(
                blend([(Kind::Find, found.clone()), (Kind::Scene, everything.clone())]),
                blend([
                    (Kind::Transform, self.transform.forward(cells, relation, top.clone())),
                    (Kind::Filter, self.find.filter(top.clone(), found, query)),
                ]),
                blend([
                    (Kind::And, top.clone().min_pair(under.clone())),
                    (Kind::Or, top.max_pair(under)),
                ]),
            );
            if let Some(forced) = cells.forced_map(step) {
                stack.replace_top(forced);
            }
            stack.record();
            stacks.push(stack.clone());
        }
        let (answer_logits, tally) = self.conclude(cells, &stack, &encoded, layout, queries);
        Reasoning {
            plan,
            maps: Tensor::stack(stacks.iter().map(Stack::top).collect(), 2),
            stacks,
            other_side: stack.under_top(),
            tally,
            answer_logits,
        }
    }

    /// Answer and Compare leave the stack as it is and only no-ops follow them, so they run once,
    /// on the final stack, each with the words of the steps that chose it. Gives the logits and the tally.
    fn conclude(
        &self,
        cells: &Cells,
        stack: &Stack,
        encoded: &EncodedQuestions,
        layout: Tensor<4>,
        queries: Tensor<4>,
    ) -> (Tensor<3>, Option<Tensor<3>>) {
        let [(answer_weight, answer_query), (compare_weight, compare_query)] =
            [Kind::Answer, Kind::Compare].map(|kind| {
                let by_step = layout.clone().narrow(3, kind as usize, 1);
                let weight = by_step.clone().sum_dim(2).squeeze_dim::<3>(2) + 1e-6;
                (
                    weight.clone(),
                    (queries.clone() * by_step).sum_dim(2).squeeze_dim::<3>(2) / weight,
                )
            });
        let probe = self.probe(&self.answer.lens, answer_query.clone());
        let answered = self.answer.answer(cells, answer_query, probe, stack.top());
        let probe = self.probe(&self.compare.lens, compare_query.clone());
        let compared =
            self.compare.compare(cells, compare_query, probe, [stack.under_top(), stack.top()]);
        let total = answer_weight.clone() + compare_weight.clone();
        let memory = (answered * answer_weight + compared * compare_weight.clone()) / total.clone();

        record("memory", &memory);
        let [images, per_image, _] = memory.dims();
        let summary = encoded.summary.clone().reshape([images, per_image, self.config.context()]);
        let mut inputs = vec![summary, memory];
        let tally = self.tally.as_ref().map(|tally| {
            let [under, top] = [stack.under_top(), stack.top()].map(|map| cells.select(map));
            let tally = tally.forward(cells.pool(&top), top.count.clone());
            // Only a comparison has two sides.
            let share = compare_weight / total;
            let sides = [under.count, top.count.clone()].map(|count| count * share.clone());
            inputs.push(tally_code(tally.clone(), top.count, sides));
            tally
        });
        (self.scores.forward(elu(self.classifier.forward(Tensor::cat(inputs, 2)))), tally)
    }

    /// In the order of [`projection_of`](super::modules::projection_of).
    pub fn projections(&self) -> [&TextProjection; PROJECTIONS] {
        [&self.find.lens, &self.transform.lens, &self.answer.lens, &self.compare.lens]
    }

    pub fn mask_layer<'a>(&'a self, projection: &'a TextProjection) -> Option<&'a Linear> {
        projection.mask.as_ref().or(self.find.lens.mask.as_ref())
    }

    /// `[I, Q, embedding]` -> `[I, Q, C]`
    pub fn capsule_mask(&self, projection: &TextProjection, query: Tensor<3>) -> Tensor<3> {
        match self.mask_layer(projection) {
            Some(layer) => capsule_mask(layer.forward(query), self.config.has_hard_mask()),
            None => query.narrow(2, 0, 1).ones_like(),
        }
    }

    /// `[I, Q, D]`. Masking the probe is the same as masking the capsules that it multiplies.
    pub fn probe(&self, projection: &TextProjection, query: Tensor<3>) -> Tensor<3> {
        masked(projection.text.forward(query.clone()), self.capsule_mask(projection, query))
    }
}
