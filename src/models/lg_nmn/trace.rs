//! What the execution engine did with a program, as a trace.

use reasonscope_core::boxes::count::BoxCount;
use reasonscope_core::extent::Extent;
use reasonscope_core::feature_map::Region;
use reasonscope_core::input::sentence::Task;
use reasonscope_core::input::vocabulary::unknown_among;
use reasonscope_core::math::row;
use reasonscope_core::prediction::Prediction;
use reasonscope_core::trace::{Mask, Step, Trace, Warning};
use reasonscope_data::clevr::parsed_query::ParsedQuery;
use reasonscope_data::clevr::program::Function;
use reasonscope_data::clevr::report::Report;
use reasonscope_data::clevr::syllabus::Syllabus;

use super::model::Execution;
use super::sites::MAX_SITES;
use crate::answers::{Selected, predict};
use crate::encoders::objects::grid::MASK;
use crate::encoders::objects::spread::sources;
use crate::image_state::ImageState;
use crate::nn::selection::{boxes_of, selection, snap};
use crate::warnings::about_sentence;

/// Below this, the generator thinks that it may well have misread the sentence.
const SURE_READING: f32 = 0.5;

pub fn trace(
    (image, regions): (&ImageState, &[Region]),
    parsed: &ParsedQuery,
    execution: &Execution,
    syllabus: Syllabus,
    temperature: f32,
) -> Trace {
    let nodes = parsed.program.nodes();
    let sites = regions.len().min(MAX_SITES);
    // Each cell that shows an object is as selected as that object's site. The rest are skipped.
    let site_at = |peak: &usize| regions[..sites].iter().position(|region| region.cell == *peak);
    let cell_sites: Vec<Option<usize>> = sources(regions).iter().map(site_at).collect();
    let selected = |node: usize| {
        let logits = row(&execution.selections, node, nodes.len());
        let logit = |site: &Option<usize>| site.map_or(f32::NEG_INFINITY, |site| logits[site]);
        selection(&Vec::from_iter(cell_sites.iter().map(logit)))
    };
    let step = |index: usize| {
        let (selected, kernel) = (selected(index), row(&execution.kernels, index, nodes.len()));
        let mut step = step_of(parsed, index, &selected, image.grid);
        step.selected = regions.iter().map(|region| selected[region.cell]).sum();
        step.guidance = kernel.chunks(sites.max(1)).take(sites).map(Vec::from).collect();
        step.boxes = boxes_of(&snap(&selected, regions, BoxCount::Any));
        step
    };

    let (root, is_question) = (selected(nodes.len() - 1), parsed.program.function.answers());
    let found = Selected::new(&root, regions, image.framing);
    let (task, prediction) = match is_question {
        true => (Task::Answer, predict(&execution.answer_logits, temperature, &found)),
        false => {
            (Task::Refer, Prediction::of_expression(regions.iter().map(|region| root[region.cell])))
        }
    };
    let evidence = snap(&root, regions, prediction.box_count);
    let mut trace = image.trace(parsed.sentence.clone(), task, prediction);
    if !is_question && !syllabus.is_clevr() && trace.has_word(&["where"]) {
        trace.answer = Report::Place.text(&found.objects);
        trace.scores = [(trace.answer.clone(), trace.confidence)].into();
    }
    trace.unknown_words = unknown_among(&parsed.tokens);
    trace.program = Some(parsed.program.to_string());
    trace.steps = (0..nodes.len()).map(step).collect();
    trace.boxes = boxes_of(&evidence);
    let mask_cells = evidence.iter().flat_map(|region| region.mask_cells.iter().copied());
    trace.mask = (!is_question).then(|| Mask::of_cells(MASK, mask_cells));
    let doubts = doubts(parsed, &trace.steps, !is_question && evidence.is_empty());
    trace.warnings.extend(about_sentence(&trace, syllabus).into_iter().chain(doubts));
    trace
}

/// A node of the program as a step, with no boxes yet. `selected` is how surely it selects each cell.
pub fn step_of(parsed: &ParsedQuery, node: usize, selected: &[f32], grid: Extent) -> Step {
    let (function, words) = (parsed.program.nodes()[node].function, parsed.sentence.words.len());
    let read = &parsed.word_attention[node];
    let word_attention = read.clone().unwrap_or(vec![1.0 / words as f32; words]);
    let mut step = Step::new(&function.spelling().0, word_attention, selected, grid.columns);
    step.argument = function.argument_text();
    step.inputs = parsed.program.wiring().swap_remove(node);
    step.reads_words = read.is_some();
    step
}

/// What the networks' own workings give away.
pub fn doubts(parsed: &ParsedQuery, steps: &[Step], matches_nothing: bool) -> Vec<Warning> {
    let mut doubts = Vec::new();
    if parsed.confidence < SURE_READING {
        doubts.push(Warning::new(
            "doubtful-reading",
            "The model is unsure how to read this sentence.",
        ));
    }
    let nodes = parsed.program.nodes();
    let described = steps.iter().zip(&nodes).filter(|(_, node)| node.function == Function::Unique);
    let mut counts = described.map(|(step, node)| (steps[step.inputs[0]].boxes.len(), node));
    if let Some((count, node)) = counts.find(|(count, _)| *count != 1) {
        let message =
            format!("“{}” should be one object, and the model finds {count}.", node.noun());
        doubts.push(Warning::new("not-one-object", message));
    }
    if matches_nothing {
        doubts.push(Warning::new(
            "no-match",
            "The model finds nothing that matches this expression.",
        ));
    }
    doubts
}
