//! What MAC as published holds after a step.

use burn::prelude::*;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_gpu::source::Source;

use super::gpu::READ_LOGITS;
use super::model::Mac;
use crate::inspection::diagram::{Code, rust_source};
use crate::mac::diagram::Snapshot;
use crate::nn::layers::values;
use crate::published::attention::Questions;
use crate::published::kernels::{POOL, WORD_ATTENTION};
use crate::stepwise::replay::StepReplay;

static RUST: [Source; 2] =
    [rust_source!("mac/published/model"), rust_source!("mac/published/read")];
static CODE: [Code; 3] = [
    Code { rust: &RUST[0], shader: &WORD_ATTENTION.own },
    Code { rust: &RUST[1], shader: &READ_LOGITS.own },
    Code { rust: &RUST[0], shader: &POOL.own },
];

pub fn replay(model: &Mac, cells: Tensor<2>, tokens: &[Token], step: usize) -> StepReplay {
    let steps = model.reason(cells, &Questions { tokens: &[tokens.into()], images: &[0] }).steps;
    let logits = values(steps[step].map.clone());
    let snapshot = Snapshot {
        controls: steps.iter().flat_map(|step| values(step.control.clone())).collect(),
        memories: steps.iter().flat_map(|step| values(step.memory.clone())).collect(),
        steps: steps.len(),
        scores: logits.clone(),
    };
    let intent = values(steps[step].intent.clone());
    StepReplay { intent, logits, matching: None, blocks: snapshot.blocks(CODE) }
}
