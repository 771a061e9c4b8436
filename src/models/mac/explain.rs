//! What each of MAC's steps computes. These are our equations, with their departures from the paper.

use reasonscope_core::trace::Step;

use super::gpu::{MAC_CONTROL, MAC_OUTPUT, MAC_READ, MAC_WRITE, PHOTO_CUES};
use crate::explanation::{ANSWER, Explanation};
use crate::nn::shaders::LSTM;
use crate::stepwise::config::Config;
use crate::stepwise::explain::{CAPSULE_MASK, CELLS, NO_OP_PURPOSE, QUESTION, TALLY};

pub fn explain(config: &Config, step: &Step, is_last: bool) -> Explanation {
    let purpose = match step.module.as_str() {
        "read" => "Selects what fits the words and the memory, and remembers it.",
        _ => NO_OP_PURPOSE,
    };
    let (mut sheet, has_capsules) =
        (Explanation { purpose, ..Explanation::default() }, config.capsules.is_some());
    sheet.runs(&LSTM);
    sheet.runs(&MAC_CONTROL);
    if config.is_photo {
        sheet.runs(&PHOTO_CUES);
    }
    sheet.runs_mainly(&MAC_READ, "fn main(");
    sheet.runs(&MAC_WRITE);
    sheet.tensors.extend(QUESTION.into_iter().chain([
        CELLS,
        ("c_{t}", "The control", "R"),
        ("a_{t}", "The selection, as logits", "N"),
        ("z_{t}", "The memory", "M"),
    ]));
    sheet.tensors.extend(has_capsules.then_some(CAPSULE_MASK));
    sheet.equations.extend([
        ("α = softmax_{s}(γ unit(W_{t} tanh(W q)) · unit(h_{s}))", "The words that it reads"),
        ("c_{t} = norm(W Σ_{s} α_{s} [e_{s}; h_{s}])", "The control. The same words set two gates: g, to act at all, and π, to keep only the best"),
        match has_capsules {
            true => ("x_{n} = k_{n} ⊙ C m, m = softmax(W W c_{t})", "Each cell, with each of the C capsule types weighed by the mask"),
            false => ("x_{n} = k_{n}", "Each cell, unmasked"),
        },
        ("i_{n} = elu(W [W x_{n} ⊙ W z_{t−1}; W x_{n}; σ(a_{1…t−1, n})])", "The cell, the memory, and whether earlier steps selected it"),
        ("s_{n} = λ W elu(W i_{n} ⊙ c_{t})", "How well that fits the control"),
        ("a_{t} = (1 − g) a_{t−1} + g ((1 − π) s + π best(s))", "The new selection. A no-op has g near 0"),
        ("z_{t} = (1 − g) z_{t−1} + g norm(W [z_{t−1}; mean_{a}(x)])", "The selected cells go into the memory"),
    ]);
    if config.is_photo {
        sheet.tensors.push(("u_{t}", "The cues", "NU"));
        sheet.equations.insert(3, (
            "x_{n} ← [x_{n}; u_{t, n}], u_{t, n} = [Σ_{s} α_{s} fit(s, n); mean_{a}(place(·, n))]",
            "On a photo a cell is one of the encoder’s boxes. Its cues say how well the attended words fit it, and where it lies from the last selection",
        ));
    }
    if is_last {
        sheet.runs(&MAC_OUTPUT);
        sheet.tensors.push(ANSWER);
        let classifier = "The classifier, after the last step";
        sheet.equations.extend(match config.syllabus.is_clevr() {
            true => vec![("y = W elu(W [z; v; z ⊙ v; z ⊙ z ⊙ v; counts]), v = W q", classifier)],
            false => vec![
                TALLY,
                ("y = W elu(W [z; v; z ⊙ v; z ⊙ z ⊙ v; counts; tally]), v = W q", classifier),
            ],
        });
    }
    sheet
}

pub const fn summary(has_capsules: bool) -> &'static str {
    match has_capsules {
        true => {
            "Memory, attention and composition, with capsules. It reads the image a few times, and each step’s words choose which capsules count."
        }
        false => {
            "Memory, attention and composition. It reads the image a few times, and keeps a memory."
        }
    }
}
