//! Trains the photo model on answers, and on what each step should read and select.

use std::sync::Arc;

use anyhow::{Result, ensure};
use burn::prelude::*;
use burn::tensor::activation::{log_sigmoid, softmax};
use reasonscope_core::random::Random;
use reasonscope_data::photos::questions::{STEPS, Selection};
use serde_json::json;

use super::batch::{PHOTOS, PhotoBatch, QUESTIONS_PER_PHOTO, SITES};
use super::readout;
use super::sampler::{Example, PhotoSampler};
use crate::encoders::owl_vit::OWL_VIT;
use crate::mac::config::configured;
use crate::mac::control::{ACTS, GATES, SUPERLATIVE};
use crate::mac::loss::MacObjective;
use crate::mac::model::Mac;
use crate::nn::layers::tensor;
use crate::photo::answers::CLASSES;
use crate::photo::config::sizes;
use crate::photo::readout::KEY;
use crate::photo::reasoner::PhotoReasoner;
use crate::photo::words::{self, Words};
use crate::stepwise::cells::Cells;
use crate::training::losses::{cross_entropy, word_entropy};
use crate::training::objective::{Losses, Objective};
use crate::training::recipe::{Flag, Job, Recipe, Request, USUAL_RATE};
use crate::weights::{Provenance, Weights};

const QUESTIONS: usize = PHOTOS * QUESTIONS_PER_PHOTO;

/// How often one of a whole photo's own questions is asked, in place of a made-up one.
const GIVEN_SHARE: f32 = 0.25;

pub const RECIPE: Recipe =
    Recipe { steps: 4_000, rate: USUAL_RATE, flags: &[Flag::Stepwise, Flag::Words], start };

fn start<'a>(request: &Request<'a>, provenance: &mut Provenance) -> Result<Job<'a>> {
    let (config, options) = (configured(sizes(), request)?, request.stepwise);
    ensure!(
        config.steps == STEPS && options.preset.is_none(),
        "the photo model takes {STEPS} steps, and has no presets"
    );
    let (words, entries) =
        (Words::load(&request.data.weights(words::NAME)?)?, request.data.photos("train")?);
    let (hints, given_share) =
        (!options.no_hints, if options.given_questions { 1.0 } else { GIVEN_SHARE });
    provenance.config = json!(config);
    provenance.recipe["hints"] = json!(hints);
    provenance.recipe["photos"] = json!(entries.len());
    provenance.recipe["given_share"] = json!(given_share);
    let sampler = PhotoSampler::new(request.data, entries, words, given_share)?;
    Ok(request.job(PhotoObjective { sampler, hints }, |init| Mac::new(config, init)))
}

struct PhotoObjective<'a> {
    sampler: PhotoSampler<'a>,
    /// Whether to add the per-step losses that the paper does not have.
    hints: bool,
}

impl Objective for PhotoObjective<'_> {
    type Model = Mac;
    const BATCHES_PER_STEP: usize = 2;
    const ADAM_PARAMETERS: &'static [&'static str] = MacObjective::ADAM_PARAMETERS;

    fn losses(
        &self,
        model: &Mac,
        _: usize,
        random: &mut Random,
        device: &Device,
    ) -> Result<Losses> {
        let PhotoBatch { features, shares, cues, examples, targets } =
            PhotoBatch::draw(&self.sampler, random, device)?;
        let cells = Cells {
            cues: Some(cues),
            ..Cells::new(model.vision.forward(features), shares.clone())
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
            let last_map = reasoning.maps.flatten::<3>(0, 1).narrow(1, STEPS - 1, 1);
            losses.extend([
                ("phrases", hints.phrase_loss(plan.word_attention.clone()) * 0.3),
                ("gates", hints.gate_loss(plan.gate_logits) * 0.5),
                (
                    "best site",
                    hints.best_site_loss(scores.clone() + shares.clone().log(), targets.clone())
                        * 0.5,
                ),
                ("named site", hints.named_site_loss(last_map, targets.clone()) * 0.5),
                ("all sites", hints.all_sites_loss(scores, targets, shares) * 0.3),
            ]);
        }
        let figures =
            vec![("accuracy", accuracy), ("word entropy", word_entropy(plan.word_attention))];
        Ok(Losses { losses, figures, questions: QUESTIONS })
    }

    /// Until now the weights are like the first release's, whose checkpoints can therefore be resumed.
    fn finish(&self, weights: &mut Weights) -> Result<()> {
        let reasoner = PhotoReasoner::new(weights, Arc::clone(&self.sampler.words), None)?;
        weights.provenance.config[KEY] = readout::fitted(&reasoner, self.sampler.data)?;
        weights.provenance.recipe["features"] = json!(OWL_VIT.name);
        Ok(())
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

    /// Whatever its steps, a question should end on what its answer names. `map` is `[QUESTIONS, 1, N]`.
    fn named_site_loss(&self, map: Tensor<3>, targets: Tensor<3>) -> Tensor<1> {
        let names = self.examples.iter().map(|example| f32::from(!example.named.is_empty()));
        let targets =
            targets.narrow(1, 0, 1) * tensor(names.collect(), [QUESTIONS, 1, 1], self.device);
        mean_cost(
            ((softmax(map, 2) * targets.clone()).sum_dim(2) + 1e-6).log() * targets.max_dim(2),
        )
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
