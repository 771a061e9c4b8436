//! MAC, as the reasoner sees it.

use burn::prelude::*;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_core::trace::Step;

use super::explain::explain;
use super::gpu::dispatch;
use super::model::{Mac, StepOutput};
use super::replay::replay;
use crate::explanation::Explanation;
use crate::nn::layers::values;
use crate::nn::question::QuestionEncoder;
use crate::published::attention::Questions;
use crate::published::config::Config;
use crate::published::kernels::{Outputs, QuestionGraph};
use crate::published::network::{Activations, Network, Role, StepActivations};
use crate::published::stem::Stem;
use crate::recording::record;
use crate::stepwise::replay::StepReplay;

impl Network for Mac {
    fn config(&self) -> &Config {
        &self.config
    }

    fn stem(&self) -> &Stem {
        &self.stem
    }

    fn question(&self) -> &QuestionEncoder {
        &self.question
    }

    fn activations(&self, cells: Tensor<2>, tokens: &[Token]) -> Activations {
        record("cells", &cells);
        let reasoning = self.reason(cells, &Questions { tokens: &[tokens.into()], images: &[0] });
        let step = |StepOutput { intent, word_attention, control, mask, map, memory }| {
            record("step.#.intent", &intent);
            record("step.#.word_attention", &word_attention);
            record("step.#.control", &control);
            record("step.#.capsule_mask", &mask);
            record("step.#.map", &map);
            record("step.#.memory", &memory);
            StepActivations {
                module_weights: Vec::new(),
                word_attention: values(word_attention),
                masks: self.config.capsules.map_or(Vec::new(), |_| values(mask)),
                map: values(map),
            }
        };
        record("answer_logits", &reasoning.answer_logits);
        Activations {
            steps: reasoning.steps.into_iter().map(step).collect(),
            answer_logits: values(reasoning.answer_logits),
        }
    }

    fn replay(&self, cells: Tensor<2>, tokens: &[Token], step: usize) -> StepReplay {
        replay(self, cells, tokens, step)
    }

    fn dispatch(&self, graph: &mut QuestionGraph) -> Outputs {
        dispatch(self, graph)
    }

    fn explain(&self, _: &Step, is_last: bool) -> Explanation {
        explain(&self.config, is_last)
    }

    fn role(&self, _: &StepActivations) -> Role {
        Role { module: "read", weight: 1.0, mask: Some(0) }
    }
}
