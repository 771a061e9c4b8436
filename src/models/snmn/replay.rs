//! What the coached SNMN holds after a step.

use burn::prelude::*;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_core::math::largest;
use reasonscope_gpu::source::Source;

use super::diagram::Snapshot;
use super::gpu::{CONTROLLER, STACK_MACHINE};
use super::model::{Reasoning, Snmn};
use super::modules::{LOGIT_OFFSET, LOGIT_SCALE};
use crate::inspection::diagram::{Code, rust_source};
use crate::nn::layers::values;
use crate::nn::selection::selection;
use crate::stepwise::cells::Cells;
use crate::stepwise::module_kind::Kind;
use crate::stepwise::replay::{Matching, StepReplay};

static RUST: [Source; 3] =
    [rust_source!("snmn/controller"), rust_source!("snmn/modules"), rust_source!("snmn/stack")];
static CODE: [Code; 3] = [
    Code { rust: &RUST[0], shader: &CONTROLLER.own },
    Code { rust: &RUST[1], shader: &STACK_MACHINE.own },
    Code { rust: &RUST[2], shader: &STACK_MACHINE.own },
];

pub fn replay(model: &Snmn, cells: &Cells, tokens: &[Token], step: usize) -> StepReplay {
    let Reasoning { plan, stacks, .. } = model.reason(cells, &[tokens.into()], None);
    let at_step = |all: &Tensor<3>| all.clone().narrow(1, step, 1);
    let (module_logits, (slots, pointer)) =
        (values(at_step(&plan.module_logits)), stacks[step].contents());
    StepReplay {
        intent: values(at_step(&plan.intents)),
        logits: slots[pointer].clone(),
        matching: (largest(&module_logits).0 == Kind::Find as usize).then(|| Matching {
            probe: values(model.find.lens.text.forward(at_step(&plan.queries))),
            readout: values(model.find.matcher.readout.val()),
            gain: LOGIT_SCALE,
            offset: LOGIT_OFFSET,
            bound: None,
        }),
        blocks: Snapshot {
            queries: values(plan.queries),
            steps: stacks.len(),
            module_logits,
            slots,
            pointer,
        }
        .blocks(selection, CODE),
    }
}
