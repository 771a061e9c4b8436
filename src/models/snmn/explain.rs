//! What each of SNMN's steps computes. These are our equations, with their departures from the paper.

use reasonscope_core::trace::Step;

use super::gpu::{CONCLUDE, CONTROLLER, STACK_MACHINE, TEXT_PROJECTION};
use crate::explanation::{ANSWER, Explanation};
use crate::nn::shaders::LSTM;
use crate::stepwise::config::Config;
use crate::stepwise::explain::{CAPSULE_MASK, CELLS, NO_OP_PURPOSE, QUESTION, TALLY};

const MATCH: (&str, &str) = (
    "match(k, p) = λ r · unit(k ⊙ p) + b",
    "How well a cell fits a probe. r is learned, and λ and b are fixed",
);

pub fn explain(config: &Config, step: &Step) -> Explanation {
    let (module, has_capsules) = (step.module.as_str(), config.capsules.is_some());
    let mut sheet = Explanation { purpose: purpose(module), ..Explanation::default() };
    sheet.runs(&LSTM);
    sheet.runs(&CONTROLLER);
    sheet
        .tensors
        .extend(QUESTION.into_iter().chain([CELLS, ("a", "A map on the stack, as logits", "N")]));
    sheet.equations.extend([
        ("u_{t} = W [relu(W_{t} q); c_{t−1}]", "What this step is for"),
        (
            "w_{t} = softmax(W u_{t})",
            "Every module runs, and the results are blended by these weights",
        ),
    ]);
    if step.reads_words {
        sheet.runs(&TEXT_PROJECTION);
        sheet.tensors.extend([("c_{t}", "The query", "E"), ("p", "The probe", "D")]);
        sheet.tensors.extend(has_capsules.then_some(CAPSULE_MASK));
        sheet.equations.push((
            "c_{t} = Σ_{s} α_{s} e_{s}, α = softmax_{s}(γ unit(u_{t}) · unit(h_{s}))",
            "The words that it reads, averaged into a query",
        ));
        sheet.equations.push(match has_capsules {
            true => (
                "p = W c_{t} ⊙ C m, m = softmax(W c_{t})",
                "What to look for, with each of the C capsule types weighed by the mask",
            ),
            false => ("p = W c_{t}", "What to look for"),
        });
    }
    let pooled =
        ("mean(a) = Σ_{n} σ(a_{n}) k_{n} / Σ_{n} σ(a_{n})", "The selected cells, averaged");
    let (marked, lines): (_, &[_]) = match module {
        "find" => ("fn find(", &[MATCH, ("a_{n} = match(k_{n}, p)", "Pushed onto the stack")]),
        "scene" => ("fn scene(", &[MATCH, ("a_{n} = match(k_{n}, 1)", "Pushed onto the stack")]),
        "transform" => (
            "fn transform(",
            &[
                MATCH,
                pooled,
                (
                    "a_{n} = match(k_{n}, p ⊙ W mean(top)) − κ β_{n}",
                    "Replaces the top map. β is the attention on that map, so nothing is related to itself",
                ),
            ],
        ),
        "filter" => (
            "fn filtered(",
            &[
                MATCH,
                (
                    "f_{n} = match(k_{n}, p), π = softmax(W c_{t})",
                    "What fits, and which way of filtering the words ask for",
                ),
                (
                    "a = π_{1} min(top, f) + π_{2} best(min(top, f)) + π_{3} min(top, −f)",
                    "Replaces the top map with what fits, what fits best, or what does not fit",
                ),
            ],
        ),
        "and" => {
            ("let first =", &[("a_{n} = min(top_{n}, under_{n})", "Replaces the top two maps")])
        }
        "or" => {
            ("let second =", &[("a_{n} = max(top_{n}, under_{n})", "Replaces the top two maps")])
        }
        "answer" => (
            "fn answer(",
            &[
                pooled,
                (
                    "z = W [c_{t}; unit(p ⊙ W mean(top)); count(top)]",
                    "What is selected, and how many",
                ),
            ],
        ),
        "compare" => (
            "fn compare(",
            &[
                pooled,
                (
                    "z = W [c_{t}; unit(p ⊙ W mean(under) ⊙ W mean(top)); count(under) − count(top)]",
                    "How the two selections agree, and which is larger",
                ),
            ],
        ),
        _ => ("let change =", &[("a = top", "The stack stays as it is")]),
    };
    sheet.equations.extend(lines);
    if matches!(module, "answer" | "compare") {
        sheet.equations.extend(match config.syllabus.is_clevr() {
            true => &[("y = W elu(W [q; z])", "The classifier")][..],
            false => &[TALLY, ("y = W elu(W [q; z; tally])", "The classifier")],
        });
        sheet.tensors.extend([("z", "The memory", "M"), ANSWER]);
        sheet.runs_mainly(&CONCLUDE, marked);
    } else {
        sheet.runs_mainly(&STACK_MACHINE, marked);
    }
    sheet
}

pub fn purpose(module: &str) -> &'static str {
    match module {
        "find" => "Searches the whole image for what the words describe.",
        "transform" => "Moves from the selected object to those related to it.",
        "filter" => "Keeps the part of the selection that fits the words.",
        "and" => "Keeps what the last two selections have in common.",
        "or" => "Joins the last two selections.",
        "scene" => "Selects every object.",
        "answer" => "Reads the answer off the selection.",
        "compare" => "Compares the last two selections.",
        _ => NO_OP_PURPOSE,
    }
}

pub const fn summary(has_capsules: bool) -> &'static str {
    match has_capsules {
        true => {
            "A stack neural module network with capsules. It picks a module at each step, and the step’s words choose which capsules count."
        }
        false => {
            "A stack neural module network. It picks a module at each step, and keeps its attention maps on a stack."
        }
    }
}
