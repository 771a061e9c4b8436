//! The losses that SNMN and MAC share.

use burn::prelude::*;

use super::sampler::{Batch, QUESTIONS};
use crate::nn::layers::tensor;
use crate::training::losses::{cross_entropy, marks};

/// The loss and the accuracy of `[I, Q, answers]` logits.
pub fn answer_loss(logits: Tensor<3>, batch: &Batch) -> (Tensor<1>, f32) {
    let answers = batch.examples.iter().map(|example| [example.answer]);
    let truth = marks(answers, logits.dims()[2], &logits.device());
    cross_entropy(logits.flatten(0, 1), truth)
}

/// Each step's attention, `[questions, T, words]`, should fall within its phrase, in whatever
/// proportions.
pub fn phrase_loss(attention: Tensor<3>, batch: &Batch) -> Tensor<1> {
    let attention = attention.flatten::<2>(0, 1);
    let phrases = batch.steps().into_iter().map(|step| &step.phrase);
    let phrases = marks(phrases, attention.dims()[1], &attention.device());
    let has_phrase = phrases.clone().max_dim(1);
    (((attention * phrases).sum_dim(1) + 1e-6).log() * has_phrase).sum().neg() / QUESTIONS as f32
}

/// Each step should select the right number of objects. It is not told which.
/// `counted` is `[steps, columns]`, and is held to that many columns of each step's attribute counts.
pub fn count_loss(counted: Tensor<2>, batch: &Batch) -> Tensor<2> {
    let (shape @ [rows, columns], device) = (counted.dims(), counted.device());
    let counts = || batch.steps().into_iter().map(|step| step.attribute_counts);
    let truth = counts().flat_map(|attribute_counts| {
        attribute_counts.unwrap_or_default().into_iter().take(columns)
    });
    let truth = tensor(truth.map(f32::from).collect(), shape, &device);
    let is_known = tensor(
        counts().map(|attribute_counts| attribute_counts.is_some().into()).collect(),
        [rows, 1],
        &device,
    );
    // Poisson deviance, shifted so that the encoder's rare misses cost little.
    let (counted, truth) = (counted + 0.02, truth + 0.02);
    let deviance =
        counted.clone() - truth.clone() - truth.clone() * (counted.clone() / truth.clone()).log();
    ((deviance + (counted - truth).abs() * 0.3) * is_known).sum_dim(0) / QUESTIONS as f32
}
