//! What each module computes, as the page shows it.

use reasonscope_core::input::sentence::Task;
use reasonscope_core::trace::Trace;
use reasonscope_data::clevr::program::{ANSWERS, Function};
use reasonscope_gpu::graph_layers::DENSE;
use reasonscope_simd::guided::TAPS;

use super::gpu::kernels::{
    ANSWER_LOGITS, COUNTS_AROUND, GUIDANCE_KERNEL, GUIDE_VECTORS, GUIDED_CONVOLUTION, PIXEL_LOGITS,
    READ_WORDS, SUMMARIZE,
};
use super::heads::PATCH;
use super::model::Engine;
use crate::explanation::{ANSWER, Explanation};
use crate::lg_nmn::config::Ablation;
use crate::lg_nmn::explain::{function_at, purpose};
use crate::lg_nmn::guidance::GUIDES;
use crate::published::kernels::BILSTM;

pub fn explain(engine: &Engine, trace: &Trace, index: usize) -> Explanation {
    let (config, function) = (engine.config, function_at(trace, index));
    let mut sheet = Explanation {
        purpose: purpose(function),
        sizes: vec![
            ('A', ANSWERS),
            ('D', config.width),
            ('G', GUIDES),
            ('N', config.extent().cells()),
            ('P', PATCH * PATCH),
            ('T', TAPS),
        ],
        tensors: vec![("o", "The module’s output", "ND"), ("a", "Its mask, as logits", "NP")],
        ..Explanation::default()
    };
    match engine.block(function) {
        Some(_) => module(&mut sheet, engine, function),
        None => {
            if function != Function::Unique {
                sheet.purpose = "As published, there is no such module, so this step is skipped.";
            }
            sheet.equations.push(("o = x", "The input is handed on as it is"));
            sheet.runs_mainly(&PIXEL_LOGITS, "fn main(");
        }
    }
    sheet.equations.push((
        "a_{i} = W o_{i} + W relu(conv(o)_{i} + W v_{i})",
        "The segmentation head gives each cell a patch of the mask. It was only trained on last steps",
    ));
    if trace.task == Task::Answer && index + 1 == trace.steps.len() {
        sheet.runs(&ANSWER_LOGITS);
        sheet.tensors.push(ANSWER);
        sheet.equations.push((
            "y = W relu(W [mean_{a}(o); mean(o); count(o)])",
            "The classifier. A number’s score also falls with its distance from the count",
        ));
    }
    sheet
}

fn module(sheet: &mut Explanation, engine: &Engine, function: Function) {
    sheet.tensors.extend([("x", "Its input", "ND"), ("W", "A convolution’s weights", "TDD")]);
    let guidance = engine.config.guidance.filter(|it| it.ablation != Some(Ablation::C1));
    match guidance.filter(|_| function != Function::Scene) {
        None => sheet.equations.push(("G_{ij} = 1", "There is no guidance")),
        Some(guidance) => {
            sheet.about_guidance =
                Some("Open Guidance in the diagram to see W, G and their product.");
            sheet.tensors.extend([("g", "The guides", "NG"), ("G", "The guidance kernel", "NT")]);
            sheet.equations.extend([
                match guidance.co_attends {
                    true => (
                        "f_{i} = relu(W coattend(conv(v)_{i}, h))",
                        "Each cell attends to the words, and they attend to the cells",
                    ),
                    false => ("f_{i} = relu(conv(v)_{i})", "Each cell, before it meets the words"),
                },
                (
                    "g_{i} = W (f_{i} ⊙ β) ⊙ β′, [β; β′] = σ(W [q; r])",
                    "The sentence q and the argument r choose what the guides are made of",
                ),
                (
                    "G_{ij} = exp(−½ ‖g_{i} − g_{j}‖²)",
                    "A cell draws on a neighbor as much as their guides agree",
                ),
            ]);
            let kernels = [&BILSTM].into_iter().chain(guidance.co_attends.then_some(&READ_WORDS));
            kernels.chain([&GUIDE_VECTORS, &GUIDANCE_KERNEL]).for_each(|kernel| sheet.runs(kernel));
        }
    }
    sheet.equations.push((
        "conv(x)_{i} = b + Σ_{j} G_{ij} W_{j − i} x_{j}",
        "j runs over the 3 × 3 cells around i",
    ));
    let Some(block) = engine.block(function) else { return };
    if block.merge.is_some() {
        sheet.runs(&DENSE);
        sheet.equations.push(("x = relu(W [x_{1}; x_{2}])", "Two inputs become one"));
    }
    let pools = [(block.summary.is_some(), &SUMMARIZE), (block.order.is_some(), &COUNTS_AROUND)];
    pools.into_iter().filter(|it| it.0).for_each(|(_, kernel)| sheet.runs(kernel));
    sheet.runs_mainly(&GUIDED_CONVOLUTION, "fn main(");
    sheet.runs(&PIXEL_LOGITS);
    sheet.equations.push(match (&block.summary, &block.order, engine.config.argument_scales) {
        (Some(_), ..) => (
            "o = relu(x + conv(relu(film(conv(x)))))",
            "A residual block. A summary of the selected cells scales and shifts its hidden channels, as a shared module’s argument does",
        ),
        (_, Some(_), _) => (
            "o = relu(x + conv(relu(film(conv(x) + W n))))",
            "A residual block. n counts the selected objects on each side of a cell",
        ),
        (.., true) if function != Function::Scene => (
            "o = relu(x + conv(relu(film(conv(x)))))",
            "A residual block. The argument scales and shifts its hidden channels",
        ),
        _ => ("o = relu(x + conv(relu(conv(x))))", "A residual block"),
    });
}
