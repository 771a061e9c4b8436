//! Trains MAC or MAC-Caps on answers, and on the answers to each step's sub-question.

use anyhow::Result;
use burn::prelude::*;
use burn::tensor::activation::log_sigmoid;
use reasonscope_core::random::Random;
use reasonscope_data::clevr::attributes::VALUES;

use super::config::{configured, sizes};
use super::control::{ACTS, GATES, SUPERLATIVE};
use super::layout::mac_layout;
use super::model::Mac;
use crate::nn::layers::tensor;
use crate::nn::tally::tally_loss;
use crate::stepwise::module_kind::{FilterMode, Kind};
use crate::stepwise::training::examples::StepTarget;
use crate::stepwise::training::losses::{answer_loss, count_loss, phrase_loss};
use crate::stepwise::training::sampler::{QUESTIONS, Sampler};
use crate::stepwise::training::start::sampler;
use crate::training::losses::word_entropy;
use crate::training::objective::{Losses, Objective};
use crate::training::recipe::{Job, Request};
use crate::weights::Provenance;

/// The read unit runs a network on every cell, so it is given fewer than SNMN.
const SAMPLED_CELLS: usize = 12;

pub fn start<'a, const HAS_CAPSULES: bool>(
    request: &Request<'a>,
    provenance: &mut Provenance,
) -> Result<Job<'a>> {
    let config = configured(sizes(HAS_CAPSULES, request.stepwise.preset)?, request)?;
    let sampler = sampler(request, provenance, &config, mac_layout)?;
    let objective = MacObjective { sampler, hints: !request.stepwise.no_hints };
    Ok(request.job(objective, |init| Mac::new(config, init)))
}

pub struct MacObjective {
    pub sampler: Sampler,
    /// Whether to add the per-step losses that the paper does not have.
    pub hints: bool,
}

impl Objective for MacObjective {
    type Model = Mac;
    const BATCHES_PER_STEP: usize = 2;
    const ADAM_PARAMETERS: &'static [&'static str] =
        &["bias", "embedding", "vote_transforms", "mask", "gates", "score", "tally"];

    fn losses(
        &self,
        model: &Mac,
        step: usize,
        random: &mut Random,
        device: &Device,
    ) -> Result<Losses> {
        let batch = self.sampler.batch(&model.config, SAMPLED_CELLS, step, random, device);
        let cells = batch.cells(&model.vision);
        let gates = batch.steps().into_iter().flat_map(true_gates).collect();
        let gates = tensor(gates, [QUESTIONS, model.config.steps, GATES], device);
        let reasoning = model.reason(&cells, &batch.questions(), self.hints.then(|| gates.clone()));
        let plan = reasoning.plan;

        let (answer_loss, accuracy) = answer_loss(reasoning.answer_logits, &batch);
        let mut losses = vec![("answer", answer_loss)];
        if self.hints {
            // The selected cells' attributes, as the encoder reads them, add up to attribute counts.
            let selection = cells.select(reasoning.maps.flatten(1, 2));
            let by_value = batch.by_value(&selection);
            losses.extend(reasoning.tally.map(|tally| {
                let ([images, questions, _], steps) = (tally.dims(), model.config.steps);
                let by_step = by_value.clone().reshape([images, questions, steps, VALUES]);
                ("tally", tally_loss(tally, by_step.narrow(2, steps - 1, 1).squeeze_dim(2)))
            }));
            let counted = Tensor::cat(vec![selection.count, by_value], 2).flatten(0, 1);
            let counts = count_loss(counted, &batch);
            losses.extend([
                ("phrases", phrase_loss(plan.word_attention.clone(), &batch) * 0.3),
                ("gates", log_sigmoid(plan.gate_logits * (gates * 2.0 - 1.0)).mean() * -4.0),
                ("step counts", counts.clone().narrow(1, 0, 1).sum() * 0.3),
                ("step attributes", counts.narrow(1, 1, VALUES).sum() * 0.1),
            ]);
        }
        let figures =
            vec![("accuracy", accuracy), ("word entropy", word_entropy(plan.word_attention))];
        Ok(Losses { losses, figures, questions: QUESTIONS })
    }
}

fn true_gates(step: &StepTarget) -> [f32; GATES] {
    let mut gates = [0.0; GATES];
    gates[ACTS] = f32::from(step.module != Kind::NoOp);
    gates[SUPERLATIVE] = f32::from(step.filter_mode == Some(FilterMode::Best));
    gates
}
