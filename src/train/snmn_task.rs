//! Trains SNMN or SNMN-Caps on answers and layouts.

use anyhow::Result;
use burn::prelude::*;

use super::batch::{Course, QUESTIONS};
use super::losses::{answer_loss, cross_entropy, marks, phrase_loss, tally_loss, word_entropy};
use super::trainer::{Lesson, Task};
use crate::models::snmn::{MANNERS, MODULES, Snmn};
use crate::world::random::Random;

const SAMPLED_CELLS: usize = 16;

pub struct SnmnTask {
    pub course: Course,
    /// Whether to add the two per-step losses that the paper does not have.
    pub hints: bool,
}

impl Task for SnmnTask {
    type Model = Snmn;
    const LESSONS_PER_STEP: usize = 2;
    const ADAM_PARAMETERS: &[&str] = &[
        "bias",
        "embedding",
        "readout",
        "vote_transforms",
        "mask",
        "manner",
        "module_choice",
        "scores",
    ];

    fn lesson(
        &self,
        model: &Snmn,
        step: usize,
        random: &mut Random,
        device: &Device,
    ) -> Result<Lesson> {
        let batch = self.course.batch(&model.config, SAMPLED_CELLS, step, random, device);
        let (cells, steps) = (batch.cells(&model.vision), batch.steps());
        let layout = marks(steps.iter().map(|step| [step.module as usize]), MODULES, device);
        let true_layout = layout.clone().reshape([QUESTIONS, model.config.steps, MODULES]);
        let reasoning = model.reason(&cells, &batch.questions(), Some(true_layout));
        let plan = reasoning.plan;

        let (answer_loss, accuracy) = answer_loss(reasoning.answer_logits, &batch);
        let (layout_loss, layout_accuracy) =
            cross_entropy(plan.module_logits.flatten(0, 1), layout);
        let manners = steps.iter().map(|step| Vec::from_iter(step.manner.map(|m| m as usize)));
        let manner_logits = model.find.manner.forward(plan.queries.flatten(0, 1));
        let (manner_loss, _) = cross_entropy(manner_logits, marks(manners, MANNERS, device));
        let mut losses =
            vec![("answer", answer_loss), ("layout", (layout_loss + manner_loss) * 2.0)];
        if self.hints {
            let counts = cells.select(reasoning.maps.flatten(1, 2)).count.flatten(0, 1);
            losses.push(("phrases", phrase_loss(plan.word_attention.clone(), &batch) * 0.3));
            losses.push(("step counts", tally_loss(counts, &batch).sum() * 0.5));
        }
        let figures = vec![
            ("accuracy", accuracy),
            ("modules right", layout_accuracy),
            ("word entropy", word_entropy(plan.word_attention)),
        ];
        Ok(Lesson { losses, figures, questions: QUESTIONS })
    }
}
