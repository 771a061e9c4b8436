//! Trains SNMN on answers and layouts, and unless hints are off, on each step's words and counts.

use anyhow::Result;
use burn::prelude::*;
use reasonscope_core::random::Random;
use reasonscope_data::clevr::attributes::VALUES;
use reasonscope_data::clevr::program::Program;
use strum::EnumCount;

use super::config::sizes;
use super::model::Snmn;
use crate::nn::tally::tally_loss;
use crate::stepwise::module_kind::{FilterMode, MODULES};
use crate::stepwise::training::layout::{LayoutStep, layout};
use crate::stepwise::training::losses::{answer_loss, count_loss, phrase_loss};
use crate::stepwise::training::sampler::{QUESTIONS, Sampler};
use crate::stepwise::training::start::{configured, sampler};
use crate::training::losses::{cross_entropy, marks, word_entropy};
use crate::training::objective::{Losses, Objective};
use crate::training::recipe::{Job, Request};
use crate::weights::Provenance;

const SAMPLED_CELLS: usize = 16;

pub fn start<'a, const HAS_CAPSULES: bool>(
    request: &Request<'a>,
    provenance: &mut Provenance,
) -> Result<Job<'a>> {
    let config = configured(sizes(HAS_CAPSULES, request.stepwise.preset)?, request)?;
    let sampler = sampler(request, provenance, &config, snmn_layout)?;
    let objective = SnmnObjective { sampler, hints: !request.stepwise.no_hints };
    if objective.hints && !config.syllabus.is_clevr() {
        provenance.supervision.push("how many of those have each attribute".into());
    }
    Ok(request.job(objective, |init| Snmn::new(config, init)))
}

pub fn snmn_layout(program: &Program, _: usize) -> Vec<Option<LayoutStep<'_>>> {
    layout(program).into_iter().map(Some).collect()
}

pub struct SnmnObjective {
    pub sampler: Sampler,
    /// Whether to add the per-step losses that the paper does not have.
    pub hints: bool,
}

impl Objective for SnmnObjective {
    type Model = Snmn;
    const BATCHES_PER_STEP: usize = 2;
    const ADAM_PARAMETERS: &'static [&'static str] = &[
        "bias",
        "embedding",
        "readout",
        "vote_transforms",
        "mask",
        "manner",
        "module_choice",
        "tally",
        "scores",
    ];

    fn losses(
        &self,
        model: &Snmn,
        step: usize,
        random: &mut Random,
        device: &Device,
    ) -> Result<Losses> {
        let batch = self.sampler.batch(&model.config, SAMPLED_CELLS, step, random, device);
        let (cells, steps) = (batch.cells(&model.vision), batch.steps());
        let layout = marks(steps.iter().map(|step| [step.module as usize]), MODULES, device);
        let true_layout = layout.clone().reshape([QUESTIONS, model.config.steps, MODULES]);
        let reasoning = model.reason(&cells, &batch.questions(), Some(true_layout));
        let plan = reasoning.plan;

        let (answer_loss, accuracy) = answer_loss(reasoning.answer_logits, &batch);
        let (layout_loss, layout_accuracy) =
            cross_entropy(plan.module_logits.flatten(0, 1), layout);
        let modes = steps.iter().map(|step| Vec::from_iter(step.filter_mode.map(|m| m as usize)));
        let mode_logits = model.find.manner.forward(plan.queries.flatten(0, 1));
        let (mode_loss, _) = cross_entropy(mode_logits, marks(modes, FilterMode::COUNT, device));
        let mut losses = vec![("answer", answer_loss), ("layout", (layout_loss + mode_loss) * 2.0)];
        if let Some(tally) = reasoning.tally.filter(|_| self.hints) {
            let last = reasoning.maps.clone().narrow(2, model.config.steps - 1, 1).squeeze_dim(2);
            losses.push(("tally", tally_loss(tally, batch.by_value(&cells.select(last)))));
        }
        if self.hints {
            let selection = cells.select(reasoning.maps.flatten(1, 2));
            let counts = selection.count.clone().flatten(0, 1);
            losses.push(("phrases", phrase_loss(plan.word_attention.clone(), &batch) * 0.3));
            losses.push(("step counts", count_loss(counts, &batch).sum() * 0.5));
            // "The farthest" selects one object whichever it picks, so a count teaches it nothing.
            if !model.config.syllabus.is_clevr() {
                let by_value = batch.by_value(&selection);
                let counted = Tensor::cat(vec![selection.count, by_value], 2).flatten(0, 1);
                losses.push((
                    "step attributes",
                    count_loss(counted, &batch).narrow(1, 1, VALUES).sum() * 0.1,
                ));
            }
        }
        let figures = vec![
            ("accuracy", accuracy),
            ("modules right", layout_accuracy),
            ("word entropy", word_entropy(plan.word_attention)),
        ];
        Ok(Losses { losses, figures, questions: QUESTIONS })
    }
}
