//! Trains the photo model on answers, and on what each step should read and select.

use anyhow::Result;
use burn::prelude::*;
use burn::tensor::activation::{log_sigmoid, softmax};

use super::losses::{cross_entropy, word_entropy};
use super::mac_task::MacTask;
use super::photo_batch::{PHOTOS, PhotoBatch, QUESTIONS_PER_PHOTO, SITES};
use super::photo_course::{Example, PhotoCourse};
use super::trainer::{Lesson, Task};
use crate::models::cells::Cells;
use crate::models::layers::tensor;
use crate::models::mac::Mac;
use crate::models::mac::control::{ACTS, GATES, SUPERLATIVE};
use crate::models::photo::answers::CLASSES;
use crate::photo_data::questions::{STEPS, Selection};
use crate::world::random::Random;

const QUESTIONS: usize = PHOTOS * QUESTIONS_PER_PHOTO;

pub struct PhotoTask {
    pub course: PhotoCourse,
    /// Whether to add the per-step losses that the paper does not have.
    pub hints: bool,
}

impl Task for PhotoTask {
    type Model = Mac;
    const LESSONS_PER_STEP: usize = 2;
    const ADAM_PARAMETERS: &[&str] = MacTask::ADAM_PARAMETERS;

    fn lesson(
        &self,
        model: &Mac,
        _: usize,
        random: &mut Random,
        device: &Device,
    ) -> Result<Lesson> {
        let PhotoBatch { features, shares, cues, examples, targets } =
            PhotoBatch::draw(&self.course, random, device)?;
        let cells = Cells {
            cues: Some(cues),
            ..Cells::new(model.vision.forward(features).0, shares.clone())
        };
        let questions = Vec::from_iter(
            examples.iter().map(|example| example.terms.iter().map(|term| term.token()).collect()),
        );
        let reasoning = model.reason(&cells, &questions, None);
        let plan = reasoning.plan;

        let mut truth = vec![0.0; QUESTIONS * CLASSES];
        for (row, example) in truth.chunks_mut(CLASSES).zip(&examples) {
            example.class.into_iter().for_each(|(class, weight)| row[class] = weight);
        }
        let (answer_loss, accuracy) = cross_entropy(
            reasoning.answer_logits.flatten(0, 1),
            tensor(truth, [QUESTIONS, CLASSES], device),
        );
        let mut losses = vec![("answer", answer_loss)];
        if self.hints {
            let (hints, scores) =
                (Hints { examples: &examples, device }, reasoning.scores.flatten(0, 1));
            let shares =
                shares.expand([PHOTOS, QUESTIONS_PER_PHOTO, SITES]).reshape([QUESTIONS, 1, SITES]);
            losses.extend([
                ("phrases", hints.phrase_loss(plan.word_attention.clone()) * 0.3),
                ("gates", hints.gate_loss(plan.gate_logits) * 0.5),
                (
                    "best site",
                    hints.best_site_loss(scores.clone() + shares.clone().log(), targets.clone())
                        * 0.5,
                ),
                ("all sites", hints.all_sites_loss(scores, targets, shares) * 0.3),
            ]);
        }
        let figures =
            vec![("accuracy", accuracy), ("word entropy", word_entropy(plan.word_attention))];
        Ok(Lesson { losses, figures, questions: QUESTIONS })
    }
}

/// Each loss is a mean over questions.
struct Hints<'a> {
    examples: &'a [Example],
    device: &'a Device,
}

impl Hints<'_> {
    /// `[QUESTIONS, STEPS, width]`. `fill` is given None for an idle step, and nothing at all for a
    /// question whose steps are unknown.
    fn table(&self, width: usize, fill: impl Fn(Option<&Selection>, &mut [f32])) -> Tensor<3> {
        let mut table = vec![0.0; QUESTIONS * STEPS * width];
        for (rows, example) in table
            .chunks_mut(STEPS * width)
            .zip(self.examples)
            .filter(|(_, example)| !example.steps.is_empty())
        {
            rows.chunks_mut(width)
                .enumerate()
                .for_each(|(step, row)| fill(example.steps.get(step), row));
        }
        tensor(table, [QUESTIONS, STEPS, width], self.device)
    }

    fn steps_that_are(&self, is_definite: bool) -> Tensor<3> {
        self.table(1, |step, row| {
            row[0] = step.is_some_and(|step| step.is_definite == is_definite).into()
        })
    }

    /// Every word of the phrase should get some attention, since its cues come with it.
    fn phrase_loss(&self, attention: Tensor<3>) -> Tensor<1> {
        let even = self.table(attention.dims()[2], |step, row| {
            let phrase = step.map_or(&[][..], |step| &step.phrase);
            phrase.iter().for_each(|&word| row[word] = 1.0 / phrase.len() as f32);
        });
        mean_cost(((attention + 1e-6) / (even.clone() + 1e-6)).log() * even)
    }

    fn gate_loss(&self, logits: Tensor<3>) -> Tensor<1> {
        let sign = |is_open| if is_open { 1.0 } else { -1.0 };
        let signs = self.table(GATES, |step, row| {
            row[ACTS] = sign(step.is_some());
            row[SUPERLATIVE] = step.map_or(0.0, |step| sign(step.is_definite));
        });
        mean_cost(log_sigmoid(logits * signs.clone()) * signs.abs())
    }

    /// A definite step should score one of its targets highest. So should any other that has some.
    fn best_site_loss(&self, scores: Tensor<3>, targets: Tensor<3>) -> Tensor<1> {
        let weights = targets.clone().max_dim(2)
            * (self.steps_that_are(true) + self.steps_that_are(false) * 0.3);
        mean_cost(((softmax(scores, 2) * targets).sum_dim(2) + 1e-6).log() * weights)
    }

    /// An indefinite step should select its targets, and nothing else.
    fn all_sites_loss(
        &self,
        scores: Tensor<3>,
        targets: Tensor<3>,
        shares: Tensor<3>,
    ) -> Tensor<1> {
        mean_cost(log_sigmoid(scores * (targets * 2.0 - 1.0)) * shares * self.steps_that_are(false))
    }
}

fn mean_cost(log_likelihoods: Tensor<3>) -> Tensor<1> {
    log_likelihoods.sum().neg() / QUESTIONS as f32
}
