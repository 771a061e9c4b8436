//! SNMN, as the reasoner sees it.

use burn::prelude::*;
use burn::tensor::activation::softmax;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_core::math::largest;
use reasonscope_core::trace::Step;
use strum::VariantArray;

use super::explain::explain;
use super::gpu::dispatch;
use super::model::{READERS, Snmn, StepOutput, reader_of};
use super::replay::replay;
use crate::explanation::Explanation;
use crate::nn::layers::values;
use crate::nn::question::QuestionEncoder;
use crate::published::attention::{Questions, mask};
use crate::published::config::Config;
use crate::published::kernels::{Outputs, QuestionGraph};
use crate::published::network::{Activations, Network, Role, StepActivations};
use crate::published::stem::Stem;
use crate::recording::record;
use crate::stepwise::module_kind::Kind;
use crate::stepwise::replay::StepReplay;

impl Network for Snmn {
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
        let reasoning =
            self.reason(cells, &Questions { tokens: &[tokens.into()], images: &[0] }, 0.0);
        let step = |StepOutput { module_logits, intent, word_attention, query, map, .. }| {
            record("step.#.module_logits", &module_logits);
            record("step.#.intent", &intent);
            record("step.#.word_attention", &word_attention);
            record("step.#.query", &query);
            record("step.#.map", &map);
            let layers = (0..READERS.len()).filter_map(|reader| self.mask_layer(reader));
            let masks =
                layers.map(|layer| mask(layer.forward(query.clone()), self.config.has_hard_mask()));
            let masks = masks.inspect(|mask| record("capsule_mask.#", mask));
            StepActivations {
                module_weights: values(softmax(module_logits, 1)),
                word_attention: values(word_attention),
                masks: masks.flat_map(values).collect(),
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

    fn explain(&self, step: &Step, _: bool) -> Explanation {
        explain(&self.config, step)
    }

    fn role(&self, step: &StepActivations) -> Role {
        let (module, weight) = largest(&step.module_weights);
        let kind = Kind::VARIANTS[module];
        Role { module: kind.name(), weight, mask: reader_of(kind) }
    }
}
