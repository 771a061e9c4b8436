//! What the coached MAC holds after a step.

use reasonscope_core::input::vocabulary::Token;
use reasonscope_gpu::source::Source;

use super::diagram::Snapshot;
use super::gpu::{MAC_CONTROL, MAC_READ, MAC_WRITE};
use super::model::{Mac, Reasoning};
use crate::inspection::diagram::{Code, rust_source};
use crate::nn::layers::values;
use crate::stepwise::cells::Cells;
use crate::stepwise::replay::StepReplay;

static RUST: [Source; 3] =
    [rust_source!("mac/control"), rust_source!("mac/read"), rust_source!("mac/model")];
static CODE: [Code; 3] = [
    Code { rust: &RUST[0], shader: &MAC_CONTROL.own },
    Code { rust: &RUST[1], shader: &MAC_READ.own },
    Code { rust: &RUST[2], shader: &MAC_WRITE.own },
];

pub fn replay(model: &Mac, cells: &Cells, tokens: &[Token], step: usize) -> StepReplay {
    let Reasoning { plan, scores, maps, memories, .. } =
        model.reason(cells, &[tokens.into()], None);
    let snapshot = Snapshot {
        controls: values(plan.controls),
        memories: values(memories),
        steps: model.config.steps,
        scores: values(scores.narrow(2, step, 1)),
    };
    StepReplay {
        intent: values(plan.intents.narrow(1, step, 1)),
        logits: values(maps.narrow(2, step, 1)),
        matching: None,
        blocks: snapshot.blocks(CODE),
    }
}
