//! What tells whether an answer is right. A logistic regression on these gives its confidence.

use reasonscope_core::math::largest;
use reasonscope_data::photos::lexicon::Kind;

use super::answer::{Answer, Form};
use super::head::{Candidate, either};
use crate::photo::conclusion::Conclusion;
use crate::photo::sites::scaled;

/// For whether it is right.
pub fn candidates(conclusion: &Conclusion, answer: &Answer) -> Vec<Candidate> {
    let Conclusion { photo, steps, .. } = conclusion;
    let share = answer.probability.clamp(0.01, 0.999);
    let (logit, is) = ((share / (1.0 - share)).ln(), |form| f32::from(answer.form == form));
    let is_plain = is(Form::YesOrNo) + is(Form::Side);

    // "The cat" is taken for granted, however badly its best site fits.
    let granted = steps.iter().filter(|step| step.superlative > 0.5).flat_map(|step| {
        let nouns = step.reads.iter().filter(|term| term.is_thing()).filter_map(|term| term.word());
        nouns.map(|word| scaled(photo.names[largest(step.map).0][word]))
    });
    let reads = steps.last().map_or(&[][..], |step| &step.reads);
    let reads_attribute =
        reads.iter().filter_map(|it| it.word()).any(|it| Kind::of(it).is_attribute());
    let features = vec![
        1.0,
        logit * is_plain,
        logit * (1.0 - is_plain),
        is(Form::YesOrNo),
        is(Form::Side),
        is(Form::Choice),
        is(Form::Name),
        is(Form::Number),
        granted.fold(1.5, f32::min),
        steps.len() as f32,
        f32::from(reads_attribute) * is_plain,
        f32::from(answer.text == "no"),
    ];
    either(features)
}
