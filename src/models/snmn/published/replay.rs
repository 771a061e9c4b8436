//! What SNMN as published holds after a step.

use burn::prelude::*;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_core::math::{largest, softmax};
use reasonscope_gpu::source::Source;

use super::gpu::SOFT_STACK;
use super::model::{Snmn, StepOutput};
use super::modules::LOGIT_GAIN;
use crate::inspection::diagram::{Code, rust_source};
use crate::nn::layers::values;
use crate::published::attention::Questions;
use crate::published::kernels::WORD_ATTENTION;
use crate::snmn::diagram::Snapshot;
use crate::stepwise::module_kind::Kind;
use crate::stepwise::replay::{Matching, StepReplay};

static RUST: [Source; 3] = [
    rust_source!("snmn/published/model"),
    rust_source!("snmn/published/modules"),
    rust_source!("snmn/published/stack"),
];
static CODE: [Code; 3] = [
    Code { rust: &RUST[0], shader: &WORD_ATTENTION.own },
    Code { rust: &RUST[1], shader: &SOFT_STACK.own },
    Code { rust: &RUST[2], shader: &SOFT_STACK.own },
];

pub fn replay(model: &Snmn, cells: Tensor<2>, tokens: &[Token], step: usize) -> StepReplay {
    let questions = Questions { tokens: &[tokens.into()], images: &[0] };
    let steps = model.reason(cells, &questions, 0.0).steps;
    let StepOutput { module_logits, intent, query, stack, .. } = &steps[step];
    let (module_logits, (slots, pointer)) = (values(module_logits.clone()), stack.contents());
    StepReplay {
        intent: values(intent.clone()),
        logits: slots[pointer].clone(),
        matching: (largest(&module_logits).0 == Kind::Find as usize).then(|| Matching {
            probe: values(model.projections[0].text.forward(query.clone())),
            readout: values(model.find_readout.weight.val()),
            gain: LOGIT_GAIN,
            offset: LOGIT_GAIN * values(model.find_readout.bias.val())[0],
            bound: Some(model.config.logit_bound),
        }),
        blocks: Snapshot {
            queries: steps.iter().flat_map(|step| values(step.query.clone())).collect(),
            steps: steps.len(),
            module_logits,
            slots,
            pointer,
        }
        .blocks(share_of_peak, CODE),
    }
}

fn share_of_peak(logits: &[f32]) -> Vec<f32> {
    let attention = softmax(logits, 1.0);
    let peak = largest(&attention).1;
    attention.into_iter().map(|weight| weight / peak).collect()
}
