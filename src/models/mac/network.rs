//! MAC as the shared runner sees it.

use burn::tensor::activation::sigmoid;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_core::math;
use reasonscope_core::trace::Step;
use reasonscope_gpu::kernels::Kernels;
use reasonscope_gpu::runtime::Gpu;

use super::control::ACTS;
use super::model::Mac;
use super::{explain, gpu, parity, replay};
use crate::explanation::Explanation;
use crate::nn::layers::values;
use crate::nn::question::QuestionEncoder;
use crate::recording::record;
use crate::stepwise::cells::Cells;
use crate::stepwise::config::Config;
use crate::stepwise::network::{Activations, Expected, Network, StepReading};
use crate::stepwise::replay::StepReplay;
use crate::stepwise::vision::Vision;

impl Network for Mac {
    fn config(&self) -> &Config {
        &self.config
    }

    fn vision(&self) -> &Vision {
        &self.vision
    }

    fn question(&self) -> &QuestionEncoder {
        &self.question
    }

    fn kernels(&self, gpu: &Gpu) -> Kernels {
        gpu::kernels(gpu, self)
    }

    fn expected(&self, cells: &Cells, tokens: &[Token]) -> Expected {
        parity::expected(self, cells, tokens)
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn workload(&self) -> reasonscope_gpu::work::Workload {
        super::work::workload(self)
    }

    fn masks_per_step(&self) -> usize {
        1
    }

    fn explain(&self, step: &Step, is_last: bool) -> Explanation {
        explain::explain(&self.config, step, is_last)
    }

    fn replay(&self, cells: &Cells, tokens: &[Token], step: usize) -> StepReplay {
        replay::replay(self, cells, tokens, step)
    }

    fn activations(&self, cells: &Cells, tokens: &[Token]) -> Activations {
        let reasoning = self.reason(cells, &[tokens.into()], None);
        record("cells", &cells.features);
        record("intents", &reasoning.plan.intents);
        record("word_attention", &reasoning.plan.word_attention);
        record("controls", &reasoning.plan.controls);
        record("gate_logits", &reasoning.plan.gate_logits);
        record("capsule_masks", &reasoning.capsule_masks);
        record("scores", &reasoning.scores);
        record("maps", &reasoning.maps);
        record("memories", &reasoning.memories);
        record("answer_logits", &reasoning.answer_logits);
        reasoning.tally.iter().for_each(|tally| record("tally", tally));
        Activations {
            choices: values(sigmoid(reasoning.plan.gate_logits)),
            word_attention: values(reasoning.plan.word_attention),
            capsule_masks: values(reasoning.capsule_masks),
            maps: values(reasoning.maps),
            answer_logits: values(reasoning.answer_logits),
        }
    }

    fn step(&self, activations: &Activations, index: usize) -> StepReading {
        let row = |table| math::row(table, index, self.config.steps);
        let acts = row(&activations.choices)[ACTS];
        StepReading {
            module: if acts > 0.5 { "read" } else { "no-op" },
            module_weight: acts.max(1.0 - acts),
            capsule_mask: (acts > 0.5).then(|| row(&activations.capsule_masks).to_vec()),
            map: row(&activations.maps).to_vec(),
        }
    }
}
