//! SNMN and MAC on a backend, and their activations as a [`Trace`].

use anyhow::Result;

use super::verdict::Verdict;
use super::{Sight, View, warnings};
use crate::gpu::{Gpu, GpuReasoner};
use crate::grounding::evidence::{Quota, snap_to_objects};
use crate::grounding::spread::spread;
use crate::input::sentence::{Sentence, Task};
use crate::input::vocabulary::{Token, unknown_among};
use crate::models::cells::selection;
use crate::models::config::Model;
use crate::models::grid::GRID;
use crate::models::photo::cues::CueTables;
use crate::models::reasoner::{Activations, Given, Reasoner, row};
use crate::models::vision::Seen;
use crate::models::weights::Weights;
use crate::trace::{Step, Trace, attention_rows};

pub struct Stepwise {
    pub(super) reasoner: Reasoner,
    pub(super) shaders: Option<GpuReasoner>,
    pub(super) temperature: f32,
}

impl Stepwise {
    pub fn new(model: Model, weights: &Weights, gpu: Option<&Gpu>) -> Result<Self> {
        let reasoner = Reasoner::load(model, weights)?;
        let shaders = gpu.map(|gpu| GpuReasoner::new(gpu, &reasoner)).transpose()?;
        Ok(Self { reasoner, shaders, temperature: weights.temperature() })
    }

    /// Its stem and its capsules, and how much each cell counts for.
    pub async fn see(&self, view: &View) -> Result<(Seen, Vec<f32>)> {
        let spreads = self.reasoner.config().reads_cells_alone();
        let grid = spread(&view.grid, if spreads { &view.objects } else { &[] });
        Ok((self.stem(&grid.features).await?, grid.shares))
    }

    pub async fn stem(&self, features: &[f32]) -> Result<Seen> {
        match &self.shaders {
            Some(shaders) => shaders.see(features).await,
            None => Ok(self.reasoner.see(features)),
        }
    }

    pub async fn reason(
        &self,
        sight: &Sight,
        tokens: &[Token],
        cues: Option<&CueTables<'_>>,
    ) -> Result<Activations> {
        let given = Given {
            seen: &sight.seen.cells,
            shares: &sight.shares,
            forced: sight.forced.as_ref(),
            cues,
        };
        match &self.shaders {
            Some(shaders) => shaders.reason(&given, tokens).await,
            None => Ok(self.reasoner.reason(&given, tokens)),
        }
    }

    pub async fn answer(&self, sight: &Sight, sentence: Sentence) -> Result<Trace> {
        let (config, view) = (self.reasoner.config(), &sight.view);
        let tokens = sentence.tokens(config.tokens);
        let activations = self.reason(sight, &tokens, None).await?;
        let Verdict { answer, confidence, scores, quota } =
            Verdict::of_question(&activations.answer_logits, self.temperature);
        let steps: Vec<_> =
            (0..config.steps).map(|index| self.step(&activations, index, sight)).collect();
        let evidence = snap_to_objects(&steps[config.steps - 1].1, &view.objects, quota);
        let mut trace = Trace {
            model: sight.model.name().to_owned(),
            task: Task::Answer,
            answer,
            confidence,
            scores,
            program: None,
            steps: steps.into_iter().map(|(step, _)| step).collect(),
            boxes: view.boxes(&evidence),
            box_method: "snapped".to_owned(),
            mask: None,
            objects: view.boxes(&Vec::from_iter(&view.objects)),
            frame: view.framing.window,
            warnings: view.warnings.clone(),
            unknown_words: unknown_among(&tokens),
            corrections: sentence.corrections,
            words: sentence.words,
        };
        trace.warnings.extend(warnings::about_sentence(&trace));
        // Once something is amiss, the steps are bound to be.
        if trace.warnings.iter().all(|warning| warning.kind == "low-confidence") {
            trace.warnings.extend(warnings::about_steps(&trace));
        }
        Ok(trace)
    }

    /// A step, and how surely it selects each cell.
    pub fn step(&self, activations: &Activations, index: usize, sight: &Sight) -> (Step, Vec<f32>) {
        let (config, reading) = (self.reasoner.config(), self.reasoner.step(activations, index));
        let (selection, view) = (selection(&reading.map), &sight.view);
        let (attention, boxes) = match &sight.photo {
            Some(photo) => (photo.attention(&selection), photo.boxes(&selection, Quota::Any)),
            None => (
                attention_rows(&selection, GRID.columns),
                view.boxes(&snap_to_objects(&selection, &view.objects, Quota::Any)),
            ),
        };
        let step = Step {
            module: reading.module.to_owned(),
            argument: String::new(),
            inputs: Vec::new(),
            module_weight: reading.module_weight,
            word_attention: row(&activations.word_attention, index, config.steps).to_vec(),
            attention,
            selected: selection.iter().zip(&sight.shares).map(|(cell, share)| cell * share).sum(),
            reads_words: reading.capsule_mask.is_some(),
            capsule_mask: config.capsules.and(reading.capsule_mask).unwrap_or_default(),
            guidance: Vec::new(),
            boxes,
        };
        (step, selection)
    }
}
