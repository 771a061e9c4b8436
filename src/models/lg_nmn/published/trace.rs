//! What the execution engine did with a program, as a trace.

use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::extent::Extent;
use reasonscope_core::input::sentence::Task;
use reasonscope_core::input::vocabulary::unknown_among;
use reasonscope_core::math::largest;
use reasonscope_core::prediction::Prediction;
use reasonscope_core::trace::{Mask, Trace, Warning};
use reasonscope_data::clevr::parsed_query::ParsedQuery;
use reasonscope_data::clevr::program::Function;
use reasonscope_data::clevr::syllabus::Syllabus;

use super::execution::{Execution, Segmentation};
use super::heads::{PATCH, mask_extent};
use super::inventory::has_module;
use super::regions::Region;
use crate::answers::{Selected, predict};
use crate::image_state::ImageState;
use crate::lg_nmn::trace::{doubts, step_of};
use crate::nn::selection::selection;
use crate::warnings::{OUTSIDE_CLEVR, about_sentence};

/// Two boxes with this IoU are taken for one object.
const SAME_OBJECT: f32 = 0.5;

/// What a step selects.
struct Shown {
    /// The probability of each cell's surest pixel, and of every pixel, row by row.
    cells: Vec<f32>,
    pixels: Vec<f32>,
    /// Boxes, and how sure it is of each.
    objects: Vec<(Bounds, f32)>,
}

impl Shown {
    fn nothing(grid: Extent) -> Self {
        let [cells, pixels] = [grid, mask_extent(grid)].map(|extent| vec![0.0; extent.cells()]);
        Self { cells, pixels, objects: Vec::new() }
    }

    fn of(node: &Segmentation, image: &ImageState) -> Self {
        let surest = node.pixels.chunks(PATCH * PATCH).map(|patch| largest(patch).1);
        let object = |region: Region| {
            (image.framing.place(region.corners(mask_extent(image.grid))), region.sureness)
        };
        Self {
            cells: selection(&Vec::from_iter(surest)),
            pixels: node.probabilities(image.grid),
            objects: node.regions(image.grid).into_iter().map(object).collect(),
        }
    }

    fn joined(mut self, other: &Self) -> Self {
        let own = self.cells.iter_mut().chain(&mut self.pixels);
        own.zip(other.cells.iter().chain(&other.pixels)).for_each(|(a, b)| *a = a.max(*b));
        for &object in &other.objects {
            let is_new = self.objects.iter().all(|(known, _)| known.iou(object.0) < SAME_OBJECT);
            self.objects.extend(is_new.then_some(object));
        }
        self
    }
}

pub fn trace(
    image: &ImageState,
    parsed: &ParsedQuery,
    execution: &Execution,
    temperature: f32,
) -> Trace {
    let (grid, extent) = (image.grid, mask_extent(image.grid));
    let (nodes, wiring) = (parsed.program.nodes(), parsed.program.wiring());
    let mut shown: Vec<Shown> = Vec::new();
    for ((node, inputs), segmentation) in nodes.iter().zip(wiring).zip(&execution.nodes) {
        let inputs = inputs.iter().map(|&input| &shown[input]);
        // Nothing trains the mask of a module that answers, so it shows what it reads.
        shown.push(match node.function.answers() {
            true => inputs.fold(Shown::nothing(grid), Shown::joined),
            false => Shown::of(segmentation, image),
        });
    }
    let step = |(index, Shown { cells, pixels, objects }): (usize, &Shown)| {
        let mut step = step_of(parsed, index, cells, grid);
        let selected = pixels.iter().enumerate().filter(|it| *it.1 > 0.5).map(|it| it.0);
        step.mask = Some(Mask::of_cells(extent, selected));
        step.boxes = objects.iter().map(|(bounds, _)| *bounds).collect();
        step.selected = objects.iter().map(|(_, sureness)| sureness).sum();
        step
    };
    let steps = Vec::from_iter(shown.iter().enumerate().map(step));

    let (root, is_question) = (&steps[steps.len() - 1], parsed.program.function.answers());
    let sureness = shown[shown.len() - 1].objects.iter().map(|(_, sureness)| *sureness);
    let (task, prediction) = match is_question {
        true => {
            (Task::Answer, predict(&execution.answer_logits, temperature, &Selected::default()))
        }
        false => (Task::Refer, Prediction::of_expression(sureness)),
    };
    let mut trace = image.trace(parsed.sentence.clone(), task, prediction);
    trace.unknown_words = unknown_among(&parsed.tokens);
    trace.program = Some(parsed.program.to_string());
    trace.boxes = root.boxes.clone();
    trace.box_method = "segmented".to_owned();
    trace.mask = root.mask.clone().filter(|_| !is_question);
    let doubts = doubts(parsed, &steps, !is_question && root.boxes.is_empty());
    trace.steps = steps;
    trace.warnings.extend(
        about_sentence(&trace, Syllabus::Clevr).into_iter().chain(doubts).chain(skipped(parsed)),
    );
    trace
}

fn skipped(parsed: &ParsedQuery) -> Option<Warning> {
    let mut functions = parsed.program.nodes().into_iter().map(|node| node.function);
    let name = functions.find(|it| *it != Function::Unique && !has_module(*it))?.spelling().0;
    let message = format!(
        "As published, the model has only CLEVR’s and CLEVR-Ref+’s modules, so it skipped “{}”. \
        The coached model knows more.",
        name.replace('_', " ")
    );
    Some(Warning::new(OUTSIDE_CLEVR, message))
}
