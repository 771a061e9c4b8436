//! The losses that the reasoners share.

use burn::prelude::*;
use burn::tensor::activation::log_softmax;

use super::batch::{Batch, QUESTIONS};
use crate::models::layers::tensor;
use crate::world::program::ANSWERS;

/// `[rows, width]`: ones at each row's places.
pub fn marks<Places: AsRef<[usize]>>(
    rows: impl ExactSizeIterator<Item = Places>,
    width: usize,
    device: &Device,
) -> Tensor<2> {
    let shape = [rows.len(), width];
    let mut marks = vec![0.0; rows.len() * width];
    for (row, places) in rows.enumerate() {
        places.as_ref().iter().for_each(|place| marks[row * width + place] = 1.0);
    }
    tensor(marks, shape, device)
}

/// The mean loss and the accuracy of `[rows, classes]` logits against one-hot rows.
/// A row of zeros adds no loss.
pub fn cross_entropy(logits: Tensor<2>, truth: Tensor<2>) -> (Tensor<1>, f32) {
    let accuracy = truth.clone().gather(1, logits.clone().argmax(1)).mean().into_scalar();
    ((log_softmax(logits, 1) * truth).sum_dim(1).mean().neg(), accuracy)
}

/// The loss and the accuracy of `[I, Q, ANSWERS]` logits.
pub fn answer_loss(logits: Tensor<3>, batch: &Batch) -> (Tensor<1>, f32) {
    let answers = batch.examples.iter().map(|example| [example.answer]);
    let truth = marks(answers, ANSWERS, &logits.device());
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
/// `counted` is `[steps, columns]`, and is held to that many columns of each step's tally.
pub fn tally_loss(counted: Tensor<2>, batch: &Batch) -> Tensor<2> {
    let (shape @ [rows, columns], device) = (counted.dims(), counted.device());
    let tallies = || batch.steps().into_iter().map(|step| step.tally);
    let truth = tallies().flat_map(|tally| tally.unwrap_or_default().into_iter().take(columns));
    let truth = tensor(truth.map(f32::from).collect(), shape, &device);
    let is_known =
        tensor(tallies().map(|tally| tally.is_some().into()).collect(), [rows, 1], &device);
    // Poisson deviance, shifted so that the encoder's rare misses cost little.
    let (counted, truth) = (counted + 0.02, truth + 0.02);
    let deviance =
        counted.clone() - truth.clone() - truth.clone() * (counted.clone() / truth.clone()).log();
    ((deviance + (counted - truth).abs() * 0.3) * is_known).sum_dim(0) / QUESTIONS as f32
}

/// Near zero, word attention has saturated.
pub fn word_entropy(attention: Tensor<3>) -> f32 {
    let attention = attention.detach();
    (attention.clone() * (attention + 1e-9).log()).sum_dim(2).mean().neg().into_scalar()
}
