//! A network's last outputs, read as an answer.

use std::collections::BTreeMap;

use crate::grounding::evidence::Quota;
use crate::models::reasoner::largest;
use crate::trace::referent_count;
use crate::world::program::Answer;

pub struct Verdict {
    pub answer: String,
    pub confidence: f32,
    pub scores: BTreeMap<String, f32>,
    pub quota: Quota,
}

pub fn probabilities(logits: &[f32], temperature: f32) -> Vec<f32> {
    let probability = |own: &f32| {
        logits.iter().map(|other| ((other - own) / temperature).exp()).sum::<f32>().recip()
    };
    logits.iter().map(probability).collect()
}

impl Verdict {
    pub fn of_question(logits: &[f32], temperature: f32) -> Self {
        let probabilities = probabilities(logits, temperature);
        let (best, confidence) = largest(&probabilities);
        let answer = Answer::from_index(best);
        let names = (0..logits.len()).map(|index| Answer::from_index(index).to_string());
        Self {
            answer: answer.to_string(),
            confidence,
            scores: names.zip(probabilities).collect(),
            quota: match answer {
                Answer::Number(count) => Quota::Exactly(count),
                Answer::Value(_) => Quota::AtLeastOne,
                Answer::Truth(_) => Quota::Any,
            },
        }
    }

    /// From how surely each object is selected.
    pub fn of_expression(selected: impl Iterator<Item = f32> + Clone) -> Self {
        let answer = referent_count(selected.clone().filter(|share| *share > 0.5).count());
        let confidence = selected.map(|share| share.max(1.0 - share).min(1.0)).product();
        Self {
            scores: [(answer.clone(), confidence)].into(),
            answer,
            confidence,
            quota: Quota::Any,
        }
    }
}
