//! The fixed rules by which the first release read out answers. Weights that have no fitted
//! [read-out](super::readout) still use them, and so give the answers that they gave.

use reasonscope_core::boxes::area::Area;
use reasonscope_core::boxes::count::BoxCount;
use reasonscope_core::math::{largest, softmax, sort_by_number};
use reasonscope_core::prediction::Prediction;
use reasonscope_data::photos::lexicon::terms::Term;
use reasonscope_data::photos::lexicon::{Kind, Word, spellings};

use super::answers::{FIRST_KIND, MOST_COUNTED, NUMBER, PLAIN, asks_for_many, spelled};
use super::conclusion::{Conclusion, NEGLIGIBLE};
use super::readout::SCORES_KEPT;

/// Its confidence is not calibrated.
pub const SURE_ANSWER: f32 = 0.5;
/// This comes off the logit of "person", which fits everyone.
const VAGUENESS: f32 = 1.5;
const COLOR_WORD_WEIGHT: f32 = 1.9;
const COLOR_PIXEL_WEIGHT: f32 = 0.5;
/// An expression that selects nothing surely still refers to a site that it selects this much.
const FAINT_REFERENT: f32 = 0.1;

/// An answer as it is spelled, with a score or a probability.
type Scored = (String, f32);

/// With the boxes that it rests on.
pub fn answer(conclusion: &Conclusion) -> (Prediction, Vec<Area>) {
    let mut answers = match conclusion.offered() {
        Some(options) => {
            let scored = |(spelling, word)| (spelling, fit(conclusion, word));
            shares(options.into_iter().map(scored).collect(), 1.0)
        }
        None => open_answers(conclusion),
    };
    sort_by_number(&mut answers, |(_, score)| -score);
    // Of two senses with one spelling, the likelier stands.
    let prediction = Prediction::new(answers.into_iter().take(SCORES_KEPT).rev());
    let mut areas = conclusion.compared();
    if areas.is_empty()
        || !["yes", "no", "left", "right", "front", "behind"].contains(&&*prediction.answer)
    {
        areas = conclusion.selected(match prediction.box_count {
            BoxCount::Any if prediction.answer == "no" => BoxCount::Exactly(0),
            BoxCount::Any => BoxCount::AtLeastOne,
            count => count,
        });
    }
    (prediction, areas)
}

pub fn refer(conclusion: &Conclusion) -> (Prediction, Vec<Area>) {
    let best = largest(&conclusion.selection).1;
    let boost = if (FAINT_REFERENT..=0.5).contains(&best) { 0.501 / best } else { 1.0 };
    let boosted = conclusion.selection.iter().map(|selected| selected * boost);
    let count = boosted.clone().filter(|&selected| selected > 0.5).count();
    (Prediction::of_expression(boosted), conclusion.selected(BoxCount::Exactly(count)))
}

fn open_answers(conclusion: &Conclusion) -> Vec<Scored> {
    let Conclusion { classes, selection, .. } = conclusion;
    let mut answers = Vec::from_iter(PLAIN.into_iter().map(String::from).zip(classes.clone()));
    for (count, chance) in counts(selection).into_iter().enumerate() {
        answers.push((count.to_string(), chance * classes[NUMBER]));
    }
    for (&kind, &chance) in Kind::ALL.iter().zip(&classes[FIRST_KIND..]) {
        if chance > NEGLIGIBLE {
            answers.extend(shares(names(conclusion, kind), chance));
        }
    }
    answers
}

fn names(conclusion: &Conclusion, kind: Kind) -> Vec<Scored> {
    let Conclusion { words, text, terms, .. } = conclusion;
    let prior = |word: Word| match spellings()[word].as_str() {
        "person" => words.prior(word) - VAGUENESS,
        _ if kind == Kind::Color => words.prior(word).min(0.0),
        _ => words.prior(word),
    };
    let is_plural = asks_for_many(text, terms);
    let fresh = kind.words().filter(|&word| !terms.contains(&Term::Word(word)));
    fresh.map(|word| (spelled(word, is_plural), fit(conclusion, word) + prior(word))).collect()
}

fn fit(conclusion: &Conclusion, word: Word) -> f32 {
    conclusion.mean(&|site| match (Kind::of(word), conclusion.fit(word, site)) {
        (Kind::Color, logit) => {
            COLOR_WORD_WEIGHT * logit + COLOR_PIXEL_WEIGHT * (site.share_colored(word) + 0.02).ln()
        }
        (_, logit) => logit,
    })
}

/// The chance of each number of things from 0, if every site counts or not by itself.
fn counts(selection: &[f32]) -> Vec<f32> {
    let mut chances = vec![0.0; MOST_COUNTED + 1];
    chances[0] = 1.0;
    for selected in selection {
        for count in (0..=MOST_COUNTED).rev() {
            let one_fewer = count.checked_sub(1).map_or(0.0, |fewer| chances[fewer]);
            chances[count] += selected.min(1.0) * (one_fewer - chances[count]);
        }
    }
    chances
}

/// A softmax of the scores, that sums to `total`.
fn shares(scored: Vec<Scored>, total: f32) -> Vec<Scored> {
    let (answers, scores): (Vec<_>, Vec<_>) = scored.into_iter().unzip();
    answers.into_iter().zip(softmax(&scores, 1.0).into_iter().map(|share| total * share)).collect()
}
