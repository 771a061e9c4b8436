//! What each of MAC's steps computes.

use reasonscope_gpu::graph_layers::{DENSE, PADDED_CONVOLUTION};

use super::gpu::{FOLD_MEMORY, KEY_PARTS, MASKED_KEYS, READ_LOGITS};
use crate::explanation::{ANSWER, Explanation};
use crate::published::config::Config;
use crate::published::explain::{ATTENTION, BOUND};
use crate::published::kernels::{BILSTM, CHOICE, POOL, UNIT_RMS, WORD_ATTENTION};
use crate::stepwise::explain::{CAPSULE_MASK, CELLS, QUESTION};

pub fn explain(config: &Config, is_last: bool) -> Explanation {
    let purpose =
        "Attends to cells that fit the words and the memory, and remembers their average.";
    let (mut sheet, has_capsules) =
        (Explanation { purpose, ..Explanation::default() }, config.capsules.is_some());
    let control = [&BILSTM, &DENSE, &WORD_ATTENTION, &UNIT_RMS]
        .into_iter()
        .chain(has_capsules.then_some(&CHOICE));
    control
        .chain([&KEY_PARTS, &MASKED_KEYS, &FOLD_MEMORY, &PADDED_CONVOLUTION])
        .for_each(|it| sheet.runs(it));
    sheet.runs_mainly(&READ_LOGITS, "fn main(");
    sheet.runs(&POOL);
    sheet.tensors.extend(QUESTION.into_iter().chain([
        CELLS,
        ("c_{t}", "The control", "R"),
        ATTENTION,
        ("z_{t}", "The memory", "M"),
    ]));
    sheet.tensors.extend(has_capsules.then_some(CAPSULE_MASK));
    sheet.equations.extend([
        (
            "α = softmax_{s}(γ unit(W_{t} tanh(W q)) · unit(h_{s}))",
            "The control unit: the words that it reads",
        ),
        ("c_{t} = norm(W Σ_{s} α_{s} h_{s})", "The control"),
        match has_capsules {
            true => (
                "x_{n} = norm(k_{n}) ⊙ C m, m = softmax(W W c_{t})",
                "Each cell, with each of the C capsule types weighed by the mask",
            ),
            false => ("x_{n} = norm(k_{n})", "Each cell, unmasked"),
        },
        (
            "i_{n} = W elu(W [W x_{n} ⊙ W z_{t−1}; W x_{n}])",
            "The read unit: each cell meets the memory",
        ),
        BOUND,
        ("a_{t, n} = bound(W elu(i_{n} ⊙ c_{t}))", "How well that fits the control"),
        (
            "z_{t} = W [z_{t−1}; Σ_{n} softmax_{n}(a_{t}) x_{n}]",
            "The write unit: the attended cells go into the memory",
        ),
    ]);
    if is_last {
        sheet.tensors.push(ANSWER);
        sheet.equations.push(("y = W elu(W [z; W q])", "The classifier, after the last step"));
    }
    sheet
}
