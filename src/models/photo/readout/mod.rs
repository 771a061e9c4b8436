//! Reads an answer and its boxes out of what MAC concluded. Its few weights are fitted when MAC's training ends.

pub mod answer;
pub mod attributes;
pub mod confidence;
pub mod counting;
pub mod describing;
pub mod head;
pub mod naming;
mod subjects;

use anyhow::{Context, Result};
use reasonscope_core::boxes::area::Area;
use reasonscope_core::boxes::count::BoxCount;
use reasonscope_core::math::{largest, sort_by_number};
use reasonscope_core::prediction::Prediction;
use reasonscope_core::trace::referent_count;
use reasonscope_data::photos::lexicon::Kind;

use self::answer::{Answer, Form};
use self::head::{Candidate, Head, probabilities};
use super::answers::{FIRST_KIND, NO, NUMBER, PLAIN, SIDES};
use super::conclusion::{Conclusion, NEGLIGIBLE};

/// Its place in a weights file's `config`.
pub const KEY: &str = "readout";
/// A trace lists this many of the likeliest answers.
pub const SCORES_KEPT: usize = 20;
/// Under this confidence, the model says that it cannot tell.
pub const SURE_ANSWER: f32 = 0.55;

/// Each head's weights, in the order of [`Head::ALL`].
pub struct Readout(pub Vec<Vec<f32>>);

impl Readout {
    /// None if the weights have none.
    pub fn read(config: &serde_json::Value) -> Result<Option<Self>> {
        let Some(stored) = config.get(KEY) else { return Ok(None) };
        let head = |(_, name, width): (Head, &str, usize)| {
            let weights = stored[name].as_array().filter(|weights| weights.len() == width)?;
            weights.iter().map(|weight| Some(weight.as_f64()? as f32)).collect()
        };
        let heads = Head::ALL.into_iter().map(head).collect::<Option<_>>();
        Ok(Some(Self(heads.context("the weights file is damaged: its read-out is misshapen")?)))
    }

    /// With the boxes that it rests on. The confidence is calibrated, and the other scores are scaled to suit.
    pub fn answer(&self, conclusion: &Conclusion) -> (Prediction, Vec<Area>) {
        let answers = self.answers(conclusion);
        let (best, weights) = (&answers[0], &self.0[Head::Confidence as usize]);
        let confidence = match best.form {
            Form::List => best.probability,
            _ => probabilities(weights, &confidence::candidates(conclusion, best))[0],
        };
        let rest = (confidence / best.probability)
            .min((1.0 - confidence) / (1.0 - best.probability).max(1e-6));
        let others = answers[1..].iter().take(SCORES_KEPT - 1);
        let others = others.map(|it| (it.text.clone(), confidence.min(it.probability * rest)));
        (Prediction::new(others.chain([(best.text.clone(), confidence)])), best.areas.clone())
    }

    pub fn refer(&self, conclusion: &Conclusion) -> (Prediction, Vec<Area>) {
        let mut candidates = counting::of_sites(conclusion, referent_count);
        let (count, share) =
            largest(&probabilities(&self.0[Head::Referents as usize], &candidates));
        let Candidate { answer, areas, .. } = candidates.swap_remove(count);
        (Prediction::new([(answer, share)]), areas)
    }

    /// The likeliest first. An answer's probability is its class's, times its own within the class.
    pub fn answers(&self, conclusion: &Conclusion) -> Vec<Answer> {
        if describing::asks_for_contents(conclusion) {
            return vec![describing::contents(conclusion, &self.0[Head::Presence as usize])];
        }
        let mut answers = Vec::new();
        let mut add = |head: Head, form, chance: f32, candidates: &dyn Fn() -> Vec<Candidate>| {
            let candidates = if chance > NEGLIGIBLE { candidates() } else { Vec::new() };
            let shares = probabilities(&self.0[head as usize], &candidates);
            for (Candidate { answer, areas, .. }, share) in candidates.into_iter().zip(shares) {
                answers.push(Answer { text: answer, probability: chance * share, areas, form });
            }
        };
        if let Some(options) = conclusion.offered() {
            add(Head::Choice, Form::Choice, 1.0, &|| {
                attributes::of_choice(conclusion, options.clone())
            });
            return merged(answers);
        }
        let classes = &conclusion.classes;
        let counts = || counting::candidates(conclusion);
        add(counting::head_of(conclusion), Form::Number, classes[NUMBER], &counts);
        let (things, others) = classes[FIRST_KIND..].split_at(Kind::NOUNS);
        add(Head::Name, Form::Name, things.iter().sum(), &|| naming::candidates(conclusion));
        for (&kind, &chance) in Kind::ALL[Kind::NOUNS..].iter().zip(others) {
            add(attributes::head_of(kind), Form::Attribute, chance, &|| {
                attributes::of_kind(conclusion, kind)
            });
        }
        answers.extend(plain(conclusion));
        merged(answers)
    }
}

/// "Where" without "or" asks for a place in words, and not for one side.
fn plain(conclusion: &Conclusion) -> Vec<Answer> {
    let compared = conclusion.compared();
    let answer = |class: usize| {
        let selected = || {
            conclusion.selected(if class == NO {
                BoxCount::Exactly(0)
            } else {
                BoxCount::AtLeastOne
            })
        };
        Answer {
            text: PLAIN[class].to_owned(),
            probability: conclusion.classes[class],
            areas: if compared.is_empty() { selected() } else { compared.clone() },
            form: if class <= NO { Form::YesOrNo } else { Form::Side },
        }
    };
    let mut answers = Vec::from_iter((0..PLAIN.len()).map(answer));
    if conclusion.has("where") && !conclusion.has("or") {
        let mut place = describing::place(conclusion);
        place.probability *= answers.drain(SIDES).map(|side| side.probability).sum::<f32>();
        answers.push(place);
    }
    answers
}

/// Those of one spelling become one, which rests on the boxes of the likeliest.
fn merged(mut answers: Vec<Answer>) -> Vec<Answer> {
    sort_by_number(&mut answers, |answer| -answer.probability);
    let mut distinct: Vec<Answer> = Vec::new();
    for answer in answers {
        match distinct.iter_mut().find(|other| other.text == answer.text) {
            Some(other) => other.probability += answer.probability,
            None => distinct.push(answer),
        }
    }
    sort_by_number(&mut distinct, |answer| -answer.probability);
    distinct
}
