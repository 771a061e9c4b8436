//! SNMN as the shared runner sees it.

use burn::prelude::*;
use burn::tensor::activation::softmax;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_core::math::{largest, row};
use reasonscope_core::trace::Step;
use reasonscope_gpu::kernels::Kernels;
use reasonscope_gpu::runtime::Gpu;
use strum::VariantArray;

use super::model::{Reasoning, Snmn};
use super::modules::{PROJECTIONS, projection_of};
use super::{explain, gpu, parity, replay};
use crate::explanation::Explanation;
use crate::nn::layers::values;
use crate::nn::question::QuestionEncoder;
use crate::recording::record;
use crate::stepwise::cells::Cells;
use crate::stepwise::config::Config;
use crate::stepwise::module_kind::Kind;
use crate::stepwise::network::{Activations, Expected, Network, StepReading};
use crate::stepwise::replay::StepReplay;
use crate::stepwise::vision::Vision;

impl Network for Snmn {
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

    fn expected(&self, _: &Cells, tokens: &[Token]) -> Expected {
        parity::expected(self, tokens)
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn workload(&self) -> reasonscope_gpu::work::Workload {
        super::work::workload(self)
    }

    fn masks_per_step(&self) -> usize {
        PROJECTIONS
    }

    fn explain(&self, step: &Step, _: bool) -> Explanation {
        explain::explain(&self.config, step)
    }

    fn replay(&self, cells: &Cells, tokens: &[Token], step: usize) -> StepReplay {
        replay::replay(self, cells, tokens, step)
    }

    fn activations(&self, cells: &Cells, tokens: &[Token]) -> Activations {
        let Reasoning { plan, maps, other_side, tally, answer_logits, .. } =
            self.reason(cells, &[tokens.into()], None);
        let masks = self
            .projections()
            .map(|projection| self.capsule_mask(projection, plan.queries.clone()));
        let masks = Tensor::cat(masks.into(), 2);
        record("cells", &cells.features);
        record("intents", &plan.intents);
        record("module_logits", &plan.module_logits);
        record("word_attention", &plan.word_attention);
        record("queries", &plan.queries);
        record("capsule_masks", &masks);
        record("maps", &maps);
        record("answer_logits", &answer_logits);
        tally.iter().for_each(|tally| record("tally", tally));
        Activations {
            choices: values(softmax(plan.module_logits, 2)),
            word_attention: values(plan.word_attention),
            capsule_masks: values(masks),
            maps: [values(maps), values(other_side)].concat(),
            answer_logits: values(answer_logits),
        }
    }

    /// A step's map is the top of the stack. From a comparison on, it is both its sides.
    fn step(&self, activations: &Activations, index: usize) -> StepReading {
        let steps = self.config.steps;
        let choice = |step: usize| largest(row(&activations.choices, step, steps));
        let (module, module_weight) = (Kind::VARIANTS[choice(index).0], choice(index).1);
        let has_compared = (0..=index).any(|step| choice(step).0 == Kind::Compare as usize);
        let top = row(&activations.maps, index, steps + 1);
        let other = if has_compared { row(&activations.maps, steps, steps + 1) } else { top };
        let masks = row(&activations.capsule_masks, index, steps);
        StepReading {
            module: module.name(),
            module_weight,
            capsule_mask: projection_of(module)
                .map(|projection| row(masks, projection, PROJECTIONS).to_vec()),
            map: top.iter().zip(other).map(|(a, b)| a.max(*b)).collect(),
        }
    }
}
