//! Reads SNMN-Caps's activations as a [`Trace`], whichever backend computed them.

use super::Sight;
use crate::grounding::evidence::{Quota, snap_to_objects};
use crate::input::vocabulary::{Token, UNKNOWN};
use crate::models::grid::GRID;
use crate::models::snmn::{self, Activations, Kind, LENSES, STEPS};
use crate::trace::{Step, Trace, Warning};
use crate::world::program::{ANSWERS, Answer};

pub fn trace(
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
    let evidence = snap_to_objects(&selection(activations, STEPS - 1), &sight.objects, quota);
    Trace {
        model: snmn::NAME.to_owned(),
        answer: answer.to_string(),
        confidence,
        scores: (0..ANSWERS)
            .map(|index| Answer::from_index(index).to_string())
            .zip(probabilities)
            .collect(),
        steps: (0..STEPS).map(|index| step(activations, index, sight)).collect(),
        boxes: evidence.iter().map(|object| object.bounds(sight.size)).collect(),
        warnings: warnings(sight, &words, tokens),
        words,
    }
}

fn step(activations: &Activations, index: usize, sight: &Sight) -> Step {
    let (module, module_weight) = module_at(activations, index);
    let selection = selection(activations, index);
    let selected: f32 = selection.iter().sum();
    let masks = row(&activations.capsule_masks, index, STEPS);
    let objects = snap_to_objects(&selection, &sight.objects, Quota::Any);
    Step {
        module: module.name().to_owned(),
        module_weight,
        word_attention: row(&activations.word_attention, index, STEPS).to_vec(),
        attention: (selection.chunks(GRID.columns))
            .map(|cells| cells.iter().map(|cell| cell / selected).collect())
            .collect(),
        selected,
        capsule_mask: module.mask().map_or(Vec::new(), |lens| row(masks, lens, LENSES).to_vec()),
        boxes: objects.iter().map(|object| object.bounds(sight.size)).collect(),
    }
}

fn module_at(activations: &Activations, step: usize) -> (Kind, f32) {
    let (index, weight) = largest(row(&activations.module_weights, step, STEPS));
    (Kind::ALL[index], weight)
}

/// How surely each cell is selected after a step. From a comparison on, both its sides are.
fn selection(activations: &Activations, step: usize) -> Vec<f32> {
    let has_compared = (0..=step).any(|earlier| module_at(activations, earlier).0 == Kind::Compare);
    let top = row(&activations.maps, step, STEPS + 1);
    let other = if has_compared { row(&activations.maps, STEPS, STEPS + 1) } else { top };
    top.iter().zip(other).map(|(a, b)| 1.0 / (1.0 + (-a.max(*b)).exp()) + 1e-7).collect()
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
    if sight.objects.is_empty() {
        let message = "The model found no cubes, spheres or cylinders in this image.";
        warnings.push(warning("no-objects", message.to_owned()));
    }
    warnings
}

fn row(table: &[f32], index: usize, rows: usize) -> &[f32] {
    let width = table.len() / rows;
    &table[index * width..][..width]
}

/// (index, value)
fn largest(values: &[f32]) -> (usize, f32) {
    values.iter().copied().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}

fn softmax(logits: &[f32]) -> Vec<f32> {
    let probability =
        |own: &f32| logits.iter().map(|other| (other - own).exp()).sum::<f32>().recip();
    logits.iter().map(probability).collect()
}
