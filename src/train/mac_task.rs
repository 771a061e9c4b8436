//! Trains MAC or MAC-Caps on answers, and on the answers to each step's sub-question.

use anyhow::Result;
use burn::prelude::*;
use burn::tensor::activation::log_sigmoid;

use super::batch::{Course, QUESTIONS};
use super::examples::StepTarget;
use super::losses::{answer_loss, phrase_loss, tally_loss, word_entropy};
use super::trainer::{Lesson, Task};
use crate::models::grid::ATTRIBUTES;
use crate::models::layers::tensor;
use crate::models::mac::Mac;
use crate::models::mac::control::{ACTS, GATES, SUPERLATIVE};
use crate::models::snmn::{Kind, Manner};
use crate::world::attributes::VALUES;
use crate::world::random::Random;

/// The read unit runs a network on every cell, so it is given fewer than SNMN.
const SAMPLED_CELLS: usize = 12;

pub struct MacTask {
    pub course: Course,
    /// Whether to add the per-step losses that the paper does not have.
    pub hints: bool,
}

impl Task for MacTask {
    type Model = Mac;
    const LESSONS_PER_STEP: usize = 2;
    const ADAM_PARAMETERS: &[&str] =
        &["bias", "embedding", "vote_transforms", "mask", "gates", "score"];

    fn lesson(
        &self,
        model: &Mac,
        step: usize,
        random: &mut Random,
        device: &Device,
    ) -> Result<Lesson> {
        let batch = self.course.batch(&model.config, SAMPLED_CELLS, step, random, device);
        let cells = batch.cells(&model.vision);
        let gates = batch.steps().into_iter().flat_map(true_gates).collect();
        let gates = tensor(gates, [QUESTIONS, model.config.steps, GATES], device);
        let reasoning = model.reason(&cells, &batch.questions(), self.hints.then(|| gates.clone()));
        let plan = reasoning.plan;

        let (answer_loss, accuracy) = answer_loss(reasoning.answer_logits, &batch);
        let mut losses = vec![("answer", answer_loss)];
        if self.hints {
            // The selected cells' attributes, as the encoder reads them, add up to a tally.
            let selection = cells.select(reasoning.maps.flatten(1, 2));
            let attributes = batch.grids.clone().narrow(2, ATTRIBUTES, VALUES);
            let by_value = selection.attention.matmul(attributes) * selection.count.clone();
            let counted = Tensor::cat(vec![selection.count, by_value], 2).flatten(0, 1);
            let tallies = tally_loss(counted, &batch);
            losses.extend([
                ("phrases", phrase_loss(plan.word_attention.clone(), &batch) * 0.3),
                ("gates", log_sigmoid(plan.gate_logits * (gates * 2.0 - 1.0)).mean() * -4.0),
                ("step counts", tallies.clone().narrow(1, 0, 1).sum() * 0.3),
                ("step attributes", tallies.narrow(1, 1, VALUES).sum() * 0.1),
            ]);
        }
        let figures =
            vec![("accuracy", accuracy), ("word entropy", word_entropy(plan.word_attention))];
        Ok(Lesson { losses, figures, questions: QUESTIONS })
    }
}

fn true_gates(step: &StepTarget) -> [f32; GATES] {
    let mut gates = [0.0; GATES];
    gates[ACTS] = f32::from(step.module != Kind::NoOp);
    gates[SUPERLATIVE] = f32::from(step.manner == Some(Manner::Best));
    gates
}
