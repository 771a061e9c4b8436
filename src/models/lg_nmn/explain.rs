//! What each of LG-NMN's modules computes. These are our equations, with their departures from the paper.

use reasonscope_core::input::sentence::Task;
use reasonscope_core::trace::Trace;
use reasonscope_data::clevr::program::{Answer, Function};

use super::config::{LgConfig, Variant};
use super::convolution::TAPS;
use super::generator::gpu::PROGRAM_DECODER;
use super::gpu::{LG_ANSWER, LG_GUIDANCE, LG_MODULES, LG_STEM};
use super::guidance::GUIDES;
use crate::explanation::{ANSWER, Explanation};
use crate::nn::shaders::PHRASES;

pub fn explain(variant: Variant, config: LgConfig, trace: &Trace, index: usize) -> Explanation {
    let answers = trace.task == Task::Answer && index + 1 == trace.steps.len();
    let mut sheet = Explanation {
        purpose: purpose(function_at(trace, index)),
        about_guidance: Some(match variant {
            Variant::Iep => "IEP has no guidance: each object draws on all the others alike.",
            _ => "Point at an object to see how much it draws on the others.",
        }),
        sizes: vec![
            ('A', Answer::count(config.syllabus)),
            ('D', config.width),
            ('G', GUIDES),
            ('N', trace.objects.len()),
            ('S', trace.words.len()),
            ('T', TAPS),
        ],
        ..Explanation::default()
    };
    sheet.runs(&PHRASES);
    sheet.runs(&PROGRAM_DECODER);
    sheet.runs(&LG_STEM);
    sheet.tensors.extend([
        ("v", "The image’s objects", "ND"),
        ("r", "The argument’s embedding", "D"),
        ("W_{tap}", "A convolution’s weights", "TDD"),
        ("o", "The module’s output", "ND"),
        ("a", "Its selection, as logits", "N"),
    ]);
    if variant == Variant::Iep {
        sheet.equations.push(("G_{ij} = 1", "IEP has no guidance"));
    } else {
        sheet.runs(&LG_GUIDANCE);
        sheet.tensors.extend([
            ("h", "The words in context", "SD"),
            ("g", "The guides", "NG"),
            ("G", "The guidance kernel", "NN"),
        ]);
        sheet.equations.extend([
            match variant {
                Variant::LgCosatt => ("f_{i} = W coattend(W v_{i}, h, r)", "Each object attends to the words and the argument, and they attend to the objects"),
                _ => ("f_{i} = W v_{i}", "Each object, before it meets the words"),
            },
            ("g_{i} = W (relu(f_{i}) ⊙ β) ⊙ β′, [β; β′] = σ(W [pool(h); r])", "The sentence and the argument choose what the guides are made of"),
            ("G_{ij} = exp(−½ ‖g_{i} − g_{j}‖²)", "Two objects draw on each other as much as their guides agree"),
        ]);
    }
    sheet.runs_mainly(&LG_MODULES, "fn main(");
    sheet.equations.extend([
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
        sheet.runs(&LG_ANSWER);
        sheet.tensors.push(ANSWER);
        sheet.equations.push(match config.syllabus.is_clevr() {
            true => ("y = W relu(W [mean(o); mean_{a}(o); count(a)])", "The classifier, on the root’s output"),
            false => (
                "y = W relu(W [mean(o); mean_{a}(o); count(a); tally; argument])",
                "The classifier, on the root’s output. The tally is how many selected objects have each value",
            ),
        });
    }
    sheet
}

/// A function of the step's module. Its argument may be another.
pub fn function_at(trace: &Trace, step: usize) -> Function {
    let found = Function::all().find(|function| function.spelling().0 == trace.steps[step].module);
    found.unwrap_or(Function::Scene)
}

pub fn purpose(function: Function) -> &'static str {
    use Function::*;
    match function {
        Scene => "Selects every object.",
        Filter(_) => "Keeps the selected objects that fit its argument.",
        Exclude(_) => "Drops the selected objects that fit its argument.",
        Visible(_) => "Keeps the selected objects that are, or are not, hidden by another.",
        Unique => "Hands on the one object that “the” promises.",
        Relate(_) => "Moves from the selected object to all on one side of it.",
        Same(_) => "Moves from the selected object to the others that match it.",
        Ordinal(..) => "Counts the selected objects from one side, and keeps one.",
        Extreme(_) => "Keeps the selected object that is farthest to one side.",
        Nearest => "Of its second selection, keeps the object closest to its first.",
        Union => "Joins its two selections.",
        Intersect => "Keeps what its two selections have in common.",
        Count => "Counts the selection.",
        Exist => "Checks whether anything is selected.",
        Query(_) => "Reads an attribute off the selected object.",
        All(_) => "Checks whether every selected object fits its argument.",
        Alike(_) => "Checks whether the selected objects agree in an attribute.",
        Commonest(_) => "Finds the value that most of the selected objects have.",
        Equal(_) => "Compares two objects’ attributes.",
        EqualInteger | LessThan | GreaterThan => "Compares two counts.",
        Part(_) => "Keeps the selected objects in one half of the picture.",
        Absent => "Keeps what fits a word that no scene has, which should be nothing.",
        Hidden => "Keeps the selected objects that another partly hides.",
        Except => "Drops its second selection from its first.",
        Relation(_) => {
            "Moves from the selected object to all that stand to it as its argument says."
        }
        Between => "Moves from two selected objects to those between them.",
        Midway => "Of its second selection, keeps the object most nearly between the first two.",
        Farthest => "Of its second selection, keeps the object farthest from its first.",
        Superlative(_) => "Keeps the selected object that fits its argument best.",
        CountIs(..) => "Holds the selection’s count against a number.",
        Kinds(_) => "Counts an attribute’s different values in the selection.",
        Distinct(_) => "Checks whether the selected objects all differ in an attribute.",
        Repeats(_) => "Checks whether any two selected objects agree in an attribute.",
        Rarest(_) => "Finds the value that the fewest of the selected objects have.",
        Majority(_) => "Finds which of two values more of the selected objects have.",
        Occurring(..) => "Finds the value that so many of the selected objects have.",
        Mostly(_) => "Checks whether most of the selected objects fit its argument.",
        Side(_) => "Says which half of the picture the selected object is in.",
        Choose(_) => "Gives its direction if anything is selected, and otherwise the opposite.",
        Report(_) => "Has the answer read off the selected objects.",
        Sum => "Adds two counts.",
        Difference => "Takes the smaller of two counts from the larger.",
        Both => "Checks whether both of its selections hold anything.",
        Sizes => "Compares two objects’ sizes.",
    }
}
