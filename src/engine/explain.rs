//! Reads a reasoner's activations as a [`Trace`], whichever backend computed them.

use super::Sight;
use crate::grounding::evidence::{Quota, snap_to_objects};
use crate::input::vocabulary::{Token, UNKNOWN};
use crate::models::cells::SELECTION_FLOOR;
use crate::models::grid::GRID;
use crate::models::reasoner::{Activations, Reasoner, largest, row};
use crate::trace::{Step, Trace, Warning};
use crate::world::bounds::Bounds;
use crate::world::program::{ANSWERS, Answer};

pub fn trace(
    reasoner: &Reasoner,
    activations: &Activations,
    sight: &Sight,
    words: Vec<String>,
    tokens: &[Token],
) -> Trace {
    let probabilities = softmax(&activations.answer_logits);
    let (best, confidence) = largest(&probabilities);
    let answer = Answer::from_index(best);
    let quota = match answer {
        Answer::Number(count) => Quota::Exactly(count),
        Answer::Value(_) => Quota::AtLeastOne,
        Answer::Truth(_) => Quota::Any,
    };
    let steps = reasoner.config().steps;
    let last_map = reasoner.step(activations, steps - 1).map;
    Trace {
        model: sight.model.name().to_owned(),
        answer: answer.to_string(),
        confidence,
        scores: (0..ANSWERS)
            .map(|index| Answer::from_index(index).to_string())
            .zip(probabilities)
            .collect(),
        steps: (0..steps).map(|index| step(reasoner, activations, index, sight)).collect(),
        boxes: snapped(&selection(&last_map), sight, quota),
        box_method: "snapped".to_owned(),
        warnings: warnings(sight, &words, tokens),
        words,
    }
}

fn step(reasoner: &Reasoner, activations: &Activations, index: usize, sight: &Sight) -> Step {
    let (config, reading) = (reasoner.config(), reasoner.step(activations, index));
    let selection = selection(&reading.map);
    let total: f32 = selection.iter().sum();
    Step {
        module: reading.module.to_owned(),
        module_weight: reading.module_weight,
        word_attention: row(&activations.word_attention, index, config.steps).to_vec(),
        attention: (selection.chunks(GRID.columns))
            .map(|cells| cells.iter().map(|cell| cell / total).collect())
            .collect(),
        selected: selection.iter().zip(&sight.shares).map(|(cell, share)| cell * share).sum(),
        reads_words: reading.capsule_mask.is_some(),
        capsule_mask: config.capsules.and(reading.capsule_mask).unwrap_or_default(),
        boxes: snapped(&selection, sight, Quota::Any),
    }
}

/// How surely each cell is selected.
fn selection(map: &[f32]) -> Vec<f32> {
    map.iter().map(|logit| 1.0 / (1.0 + (-logit).exp()) + SELECTION_FLOOR).collect()
}

fn snapped(selection: &[f32], sight: &Sight, quota: Quota) -> Vec<Bounds> {
    let objects = snap_to_objects(selection, &sight.view.objects, quota);
    objects.iter().map(|object| object.bounds(sight.view.size)).collect()
}

fn warnings(sight: &Sight, words: &[String], tokens: &[Token]) -> Vec<Warning> {
    let warning = |kind: &str, message: String| Warning { kind: kind.to_owned(), message };
    let mut warnings = Vec::new();
    for (word, _) in words.iter().zip(tokens).filter(|(_, token)| **token == UNKNOWN) {
        let unknown = warning(
            "unknown-word",
            format!("The model does not know “{word}”, and answered without it."),
        );
        if !warnings.contains(&unknown) {
            warnings.push(unknown);
        }
    }
    if sight.view.objects.is_empty() {
        let message = "The model found no cubes, spheres or cylinders in this image.";
        warnings.push(warning("no-objects", message.to_owned()));
    }
    warnings
}

fn softmax(logits: &[f32]) -> Vec<f32> {
    let probability =
        |own: &f32| logits.iter().map(|other| (other - own).exp()).sum::<f32>().recip();
    logits.iter().map(probability).collect()
}
