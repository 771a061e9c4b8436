//! LG-NMN and IEP on a backend, and what they do with a program as a [`Trace`].

use anyhow::Result;

use super::reader::{Reader, Reading};
use super::verdict::Verdict;
use super::{Sight, View, warnings};
use crate::gpu::{Gpu, GpuLgNmn};
use crate::grounding::evidence::{Quota, snap_to_objects};
use crate::grounding::objects::mask_of;
use crate::grounding::spread::sources;
use crate::input::sentence::Task;
use crate::input::vocabulary::unknown_among;
use crate::models::cells::selection;
use crate::models::config::Model;
use crate::models::grid::GRID;
use crate::models::lg_nmn::sites::{MAX_SITES, occupied};
use crate::models::lg_nmn::{Execution, LgNmn};
use crate::models::reasoner::row;
use crate::models::weights::Weights;
use crate::trace::{Step, Trace, Warning, attention_rows};
use crate::world::program::Function;

/// Below this, the generator thinks that it may well have misread the sentence.
const SURE_READING: f32 = 0.5;

pub struct Modular {
    model: Model,
    pub reader: Reader,
    pub(super) network: LgNmn,
    pub(super) shaders: Option<GpuLgNmn>,
    temperature: f32,
}

impl Modular {
    pub fn new(model: Model, weights: &Weights, reader: Reader, gpu: Option<&Gpu>) -> Result<Self> {
        let network = LgNmn::load(model, weights)?;
        let shaders = gpu.map(|gpu| GpuLgNmn::new(gpu, &network)).transpose()?;
        Ok(Self { model, reader, network, shaders, temperature: weights.temperature() })
    }

    pub async fn run(&self, sight: &Sight, reading: &Reading) -> Result<Trace> {
        let (view, forced) = (&sight.view, sight.forced.as_ref());
        let (sites, Reading { program, tokens, .. }) = (occupied(&view.grid), reading);
        let execution = match &self.shaders {
            Some(shaders) => shaders.execute(&sites, program, tokens, forced).await?,
            None => self.network.execute(&sites, program, tokens, forced),
        };
        Ok(self.trace(view, reading, &execution))
    }

    fn trace(&self, view: &View, reading: &Reading, execution: &Execution) -> Trace {
        let nodes = reading.program.nodes();
        let sites = view.objects.len().min(MAX_SITES);
        // Each cell that shows an object is as selected as that object's site. The rest are skipped.
        let site_at = |peak: &usize| view.objects[..sites].iter().position(|o| o.cell == *peak);
        let cell_sites: Vec<Option<usize>> = sources(&view.objects).iter().map(site_at).collect();
        let selected = |node: usize| {
            let logits = row(&execution.selections, node, nodes.len());
            let logit = |site: &Option<usize>| site.map_or(f32::NEG_INFINITY, |site| logits[site]);
            selection(&Vec::from_iter(cell_sites.iter().map(logit)))
        };
        let step = |(index, inputs): (usize, Vec<usize>)| {
            let (function, selected) = (nodes[index].function, selected(index));
            let unread = vec![1.0 / reading.words.len() as f32; reading.words.len()];
            let kernel = row(&execution.kernels, index, nodes.len());
            Step {
                module: function.spelling().0,
                argument: function.argument_text(),
                inputs,
                module_weight: 1.0,
                word_attention: reading.word_attention[index].clone().unwrap_or(unread),
                reads_words: reading.word_attention[index].is_some(),
                attention: attention_rows(&selected, GRID.columns),
                selected: view.objects.iter().map(|object| selected[object.cell]).sum(),
                capsule_mask: Vec::new(),
                guidance: kernel.chunks(sites.max(1)).take(sites).map(Vec::from).collect(),
                boxes: view.boxes(&snap_to_objects(&selected, &view.objects, Quota::Any)),
            }
        };
        let steps: Vec<Step> = reading.program.wiring().into_iter().enumerate().map(step).collect();

        let (root, is_question) = (selected(nodes.len() - 1), reading.program.function.answers());
        let verdict = match is_question {
            true => Verdict::of_question(&execution.answer_logits, self.temperature),
            false => Verdict::of_expression(view.objects.iter().map(|object| root[object.cell])),
        };
        let objects = snap_to_objects(&root, &view.objects, verdict.quota);
        let doubts = doubts(reading, &steps, !is_question && objects.is_empty());
        let mut trace = Trace {
            model: self.model.name().to_owned(),
            task: if is_question { Task::Answer } else { Task::Refer },
            answer: verdict.answer,
            confidence: verdict.confidence,
            scores: verdict.scores,
            words: reading.words.clone(),
            corrections: reading.corrections.clone(),
            unknown_words: unknown_among(&reading.tokens),
            program: Some(reading.program.to_string()),
            steps,
            boxes: view.boxes(&objects),
            box_method: "snapped".to_owned(),
            mask: (!is_question).then(|| mask_of(&objects)),
            objects: view.boxes(&Vec::from_iter(&view.objects)),
            frame: view.framing.window,
            warnings: view.warnings.clone(),
        };
        trace.warnings.extend(warnings::about_sentence(&trace).into_iter().chain(doubts));
        trace
    }
}

/// What the networks' own workings give away.
fn doubts(reading: &Reading, steps: &[Step], matches_nothing: bool) -> Vec<Warning> {
    let mut doubts = Vec::new();
    if reading.confidence < SURE_READING {
        doubts.push(Warning::new(
            "doubtful-reading",
            "The model is unsure how to read this sentence.",
        ));
    }
    let nodes = reading.program.nodes();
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
