//! What each kind of step computes. These are our models' equations, with their departures from the
//! papers, and they follow `src/models/`.

use crate::gpu::sources::{self, Kernel};
use crate::models::config::Model;
use crate::web::outcome::Reply;

#[derive(Default)]
pub struct Sheet {
    /// (equation, what it does)
    pub lines: Vec<(&'static str, &'static str)>,
    /// (symbol, what it is, its axes' letters). N counts cells or objects, S words, and the other
    /// letters are `Anatomy::sizes`.
    pub tensors: Vec<(&'static str, &'static str, &'static str)>,
    /// In the order that they run.
    pub kernels: Vec<Part>,
}

#[derive(Clone, Copy)]
pub struct Part {
    pub kernel: &'static Kernel,
    /// How the step's own code begins.
    pub marked: &'static str,
    pub is_main: bool,
}

impl Sheet {
    fn runs(&mut self, kernel: &'static Kernel) {
        self.kernels.push(Part { kernel, marked: "", is_main: false });
    }

    fn runs_mainly(&mut self, kernel: &'static Kernel, marked: &'static str) {
        self.kernels.push(Part { kernel, marked, is_main: true });
    }
}

pub fn sheet(reply: &Reply, index: usize) -> Sheet {
    let (model, step, mut sheet) = (reply.model, reply.step(index), Sheet::default());
    let is_last = index == reply.last_step();
    match &reply.program {
        Some(program) => lg_nmn(&mut sheet, model, is_last && program.function.answers()),
        None if model.is_mac() => mac(&mut sheet, model, is_last),
        None => snmn(&mut sheet, model, &step.module, step.reads_words),
    }
    sheet
}

const QUESTION: [(&str, &str, &str); 3] = [
    ("e", "The words’ embeddings", "SE"),
    ("h", "The words in context, from the BiLSTM", "SH"),
    ("q", "The whole question", "H"),
];
const CELLS: (&str, &str, &str) = ("k", "The image’s cells", "ND");
const CAPSULE_MASK: (&str, &str, &str) = ("m", "The capsule mask", "C");
const ANSWER: (&str, &str, &str) = ("y", "A score for each answer", "A");
const MATCH: (&str, &str) = (
    "match(k, p) = λ r · unit(k ⊙ p) + b",
    "How well a cell fits a probe. r is learned, and λ and b are fixed",
);

fn snmn(sheet: &mut Sheet, model: Model, module: &str, reads_words: bool) {
    sheet.runs(&sources::LSTM);
    sheet.runs(&sources::CONTROLLER);
    sheet
        .tensors
        .extend(QUESTION.into_iter().chain([CELLS, ("a", "A map on the stack, as logits", "N")]));
    sheet.lines.extend([
        ("u_{t} = W [relu(W_{t} q); c_{t−1}]", "What this step is for"),
        (
            "w_{t} = softmax(W u_{t})",
            "Every module runs, and the results are blended by these weights",
        ),
    ]);
    if reads_words {
        sheet.runs(&sources::LENSES);
        sheet.tensors.extend([("c_{t}", "The query", "E"), ("p", "The probe", "D")]);
        sheet.tensors.extend(model.has_capsules().then_some(CAPSULE_MASK));
        sheet.lines.push((
            "c_{t} = Σ_{s} α_{s} e_{s}, α = softmax_{s}(γ unit(u_{t}) · unit(h_{s}))",
            "The words that it reads, averaged into a query",
        ));
        sheet.lines.push(match model.has_capsules() {
            true => (
                "p = W c_{t} ⊙ C m, m = softmax(W c_{t})",
                "What to look for, with each of the C capsule types weighed by the mask",
            ),
            false => ("p = W c_{t}", "What to look for"),
        });
    }
    let pooled =
        ("mean(a) = Σ_{n} σ(a_{n}) k_{n} / Σ_{n} σ(a_{n})", "The selected cells, averaged");
    let classified = ("y = W elu(W [q; z])", "The classifier");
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
                    "What fits, and which manner of filtering the words ask for",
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
                classified,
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
                classified,
            ],
        ),
        _ => ("let change =", &[("a = top", "The stack stays as it is")]),
    };
    sheet.lines.extend(lines);
    if matches!(module, "answer" | "compare") {
        sheet.tensors.extend([("z", "The memory", "M"), ANSWER]);
        sheet.runs_mainly(&sources::CONCLUDE, marked);
    } else {
        sheet.runs_mainly(&sources::STACK_MACHINE, marked);
    }
}

fn mac(sheet: &mut Sheet, model: Model, is_last: bool) {
    sheet.runs(&sources::LSTM);
    sheet.runs(&sources::MAC_CONTROL);
    if model == Model::Photo {
        sheet.runs(&sources::PHOTO_CUES);
    }
    sheet.runs_mainly(&sources::MAC_READ, "fn main(");
    sheet.runs(&sources::MAC_WRITE);
    sheet.tensors.extend(QUESTION.into_iter().chain([
        CELLS,
        ("c_{t}", "The control", "R"),
        ("a_{t}", "The selection, as logits", "N"),
        ("z_{t}", "The memory", "M"),
    ]));
    sheet.tensors.extend(model.has_capsules().then_some(CAPSULE_MASK));
    sheet.lines.extend([
        ("α = softmax_{s}(γ unit(W_{t} tanh(W q)) · unit(h_{s}))", "The words that it reads"),
        ("c_{t} = norm(W Σ_{s} α_{s} [e_{s}; h_{s}])", "The control. The same words set two gates: g, to act at all, and π, to keep only the best"),
        match model.has_capsules() {
            true => ("x_{n} = k_{n} ⊙ C m, m = softmax(W W c_{t})", "Each cell, with each of the C capsule types weighed by the mask"),
            false => ("x_{n} = k_{n}", "Each cell, unmasked"),
        },
        ("i_{n} = elu(W [W x_{n} ⊙ W z_{t−1}; W x_{n}; σ(a_{1…t−1, n})])", "The cell, the memory, and whether earlier steps selected it"),
        ("s_{n} = λ W elu(W i_{n} ⊙ c_{t})", "How well that fits the control"),
        ("a_{t} = (1 − g) a_{t−1} + g ((1 − π) s + π best(s))", "The new selection. A no-op has g near 0"),
        ("z_{t} = (1 − g) z_{t−1} + g norm(W [z_{t−1}; mean_{a}(x)])", "The selected cells go into the memory"),
    ]);
    if model == Model::Photo {
        sheet.tensors.push(("u_{t}", "The cues", "NU"));
        sheet.lines.insert(3, (
            "x_{n} ← [x_{n}; u_{t, n}], u_{t, n} = [Σ_{s} α_{s} fit(s, n); mean_{a}(place(·, n))]",
            "On a photo a cell is one of the encoder’s boxes. Its cues say how well the attended words fit it, and where it lies from the last selection",
        ));
    }
    if is_last {
        sheet.runs(&sources::MAC_OUTPUT);
        sheet.tensors.push(ANSWER);
        sheet.lines.push((
            "y = W elu(W [z; v; z ⊙ v; z ⊙ z ⊙ v; counts]), v = W q",
            "The classifier, after the last step",
        ));
    }
}

fn lg_nmn(sheet: &mut Sheet, model: Model, answers: bool) {
    sheet.runs(&sources::PHRASES);
    sheet.runs(&sources::PROGRAM_DECODER);
    sheet.runs(&sources::LG_STEM);
    sheet.tensors.extend([
        ("v", "The image’s objects", "ND"),
        ("r", "The argument’s embedding", "D"),
        ("W_{tap}", "A convolution’s weights", "TDD"),
        ("o", "The module’s output", "ND"),
        ("a", "Its selection, as logits", "N"),
    ]);
    if model == Model::Iep {
        sheet.lines.push(("G_{ij} = 1", "IEP has no guidance"));
    } else {
        sheet.runs(&sources::LG_GUIDANCE);
        sheet.tensors.extend([
            ("h", "The words in context", "SD"),
            ("g", "The guides", "NG"),
            ("G", "The guidance kernel", "NN"),
        ]);
        sheet.lines.extend([
            match model {
                Model::LgCosatt => ("f_{i} = W coattend(W v_{i}, h, r)", "Each object attends to the words and the argument, and they attend to the objects"),
                _ => ("f_{i} = W v_{i}", "Each object, before it meets the words"),
            },
            ("g_{i} = W (relu(f_{i}) ⊙ β) ⊙ β′, [β; β′] = σ(W [pool(h); r])", "The sentence and the argument choose what the guides are made of"),
            ("G_{ij} = exp(−½ ‖g_{i} − g_{j}‖²)", "Two objects heed each other as much as their guides agree"),
        ]);
    }
    sheet.runs_mainly(&sources::LG_MODULES, "fn main(");
    sheet.lines.extend([
        (
            "conv(x)_{i} = b + Σ_{j} G_{ij} W_{tap(j, i)} x_{j}",
            "The tap is the object itself, or the quarter around it in which j stands",
        ),
        (
            "x = relu(film_{r}(W [v; inputs]))",
            "The image and the module’s inputs, scaled and shifted by the argument",
        ),
        ("o = norm(x + conv(relu(film_{r}(conv(x)))))", "A residual block"),
        ("a_{i} = λ W o_{i}", "The heat map. One probe reads every module"),
    ]);
    if answers {
        sheet.runs(&sources::LG_ANSWER);
        sheet.tensors.push(ANSWER);
        sheet.lines.push((
            "y = W relu(W [mean(o); mean_{a}(o); count(a)])",
            "The classifier, on the root’s output",
        ));
    }
}
