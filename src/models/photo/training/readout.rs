//! Fits the read-out to a trained network: its answers on the training photos, and its confidence on others.

use std::collections::BTreeMap;

use anyhow::Result;
use pollster::block_on;
use rayon::prelude::*;
use reasonscope_core::math::largest;
use reasonscope_core::random::Random;
use reasonscope_core::trace::referent_count;
use reasonscope_data::photos::lexicon::{self, Kind, terms};
use reasonscope_data::photos::questions::{Family, Question, Usage};
use reasonscope_data::photos::{Entry, Photo};
use serde_json::{Value, json};

use super::fitting::{Example, fit};
use super::word_table::uses;
use crate::photo::answers::{FIRST_KIND, NUMBER};
use crate::photo::conclusion::Conclusion;
use crate::photo::readout::head::Head;
use crate::photo::readout::{Readout, attributes, confidence, counting, describing, naming};
use crate::photo::reasoner::PhotoReasoner;
use crate::reasoner::Interventions;
use crate::training::data::TrainingData;

/// Enough for so few weights.
const MOST_PHOTOS: usize = 1000;
/// So many questions are drawn for a photo, and at most so many of each family are kept.
const DRAWS: usize = 300;
const OF_A_FAMILY: usize = 5;
/// Of a made-up question, beside one that came with the photo.
const MADE_UP_WEIGHT: f32 = 0.1;
/// Most things stand alone in their photos, but people seldom ask how many there are of those. So a count
/// weighs its frequency to the power of minus this. Those over five count as one, at half weight.
const EVENNESS: f32 = 0.75;
/// People ask about what is not there less often than the made-up questions do.
const ABSENT_WEIGHT: f32 = 0.25;

struct Asked {
    text: String,
    answer: String,
    is_expression: bool,
    weight: f32,
}

/// As a weights file's `config` holds it.
pub fn fitted(reasoner: &PhotoReasoner, data: &dyn TrainingData) -> Result<Value> {
    let training = data.photos("train")?;
    let mut heads = study(reasoner, data, (&training, true), &examples_of_answer)?;
    weigh_counts(&mut heads);
    let fit_all = |heads: &[Vec<Example>]| {
        Readout(heads.par_iter().zip(Head::ALL).map(|(own, head)| fit(head.2, own)).collect())
    };
    let mut readout = fit_all(&heads);

    // A data set without a part for tuning is taken to be too large to learn by heart.
    let (photos, is_seen) = data.photos("tune").map_or((training, true), |tune| (tune, false));
    let judge = |conclusion: &Conclusion, asked: &Asked| {
        let answer = &readout.answers(conclusion)[0];
        let verdict = (answer.text == asked.answer).to_string();
        let candidates = confidence::candidates(conclusion, answer);
        let example = Example { candidates, answer: verdict, weight: asked.weight };
        (!asked.is_expression).then_some((Head::Confidence, example))
    };
    let place = Head::Confidence as usize;
    let verdicts = study(reasoner, data, (&photos, is_seen), &judge)?.swap_remove(place);
    readout.0[place] = fit(Head::ALL[place].2, &verdicts);

    let rounded = |weight: &f32| (f64::from(*weight) * 1e3).round() / 1e3;
    let heads = Head::ALL.iter().zip(&readout.0);
    Ok(heads.map(|(head, own)| (head.1, json!(Vec::from_iter(own.iter().map(rounded))))).collect())
}

type Teacher<'a> = &'a dyn Fn(&Conclusion, &Asked) -> Option<(Head, Example)>;

/// Runs the network on questions about each photo. It gives each head's examples.
fn study(
    reasoner: &PhotoReasoner,
    data: &dyn TrainingData,
    (entries, is_seen): (&[Entry], bool),
    teacher: Teacher,
) -> Result<Vec<Vec<Example>>> {
    let usage = Usage::of(entries.iter().map(|entry| &entry.photo));
    let of_photo = |(place, entry): (usize, &Entry)| {
        let (state, _) = block_on(reasoner.see(&data.photo_features(&entry.photo.path)?))?;
        // A new photo's words have not been counted, so this one's must not be either.
        let words = reasoner.words.without(&uses(&std::slice::from_ref(entry)[..is_seen.into()]));
        let mut examples = Vec::new();
        for asked in questions(entry, &usage, &mut Random::new(0, place as u64)) {
            let Ok((sentence, terms)) = terms::parse(&asked.text) else { continue };
            let activations = block_on(reasoner.reason(&state, &terms, &Interventions::default()))?;
            let question = (&sentence.words[..], &terms[..]);
            let conclusion = Conclusion::new((&state.photo, &words), question, &activations, 1.0);
            if examples.is_empty() {
                examples.extend(examples_of_presence(&conclusion, &entry.photo));
            }
            examples.extend(teacher(&conclusion, &asked));
        }
        Ok(examples)
    };
    let photos = entries.iter().enumerate().step_by(entries.len().div_ceil(MOST_PHOTOS));
    let mut heads = Vec::from_iter(Head::ALL.map(|_| Vec::new()));
    for (head, example) in photos.map(of_photo).collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        heads[head as usize].push(example);
    }
    Ok(heads)
}

/// The photo's own, and some made-up ones. Scene graphs list too few parts to count them by.
fn questions(entry: &Entry, usage: &Usage, random: &mut Random) -> Vec<Asked> {
    let given = entry.questions.iter().map(|question| Asked {
        text: question.text.clone(),
        answer: question.answer.clone(),
        is_expression: false,
        weight: 1.0,
    });
    let (mut asked, mut kept) = (Vec::from_iter(given), BTreeMap::<Family, usize>::new());
    for question in (0..DRAWS).filter_map(|_| Question::draw(&entry.photo, usage, random)) {
        let Question { family, words, steps, answer } = question;
        let is_place = family == Family::Side && words[0] == "where";
        if *kept.entry(family).or_default() < OF_A_FAMILY && family != Family::Parts && !is_place {
            kept.entry(family).and_modify(|count| *count += 1);
            let is_expression = answer.is_none();
            let referents = || referent_count(steps.last().map_or(0, |step| step.things.len()));
            let (text, answer) = (words.join(" "), answer.unwrap_or_else(referents));
            asked.push(Asked { text, answer, is_expression, weight: MADE_UP_WEIGHT });
        }
    }
    asked
}

/// For the head that would have to give the true answer.
fn examples_of_answer(conclusion: &Conclusion, asked: &Asked) -> Option<(Head, Example)> {
    let class = largest(&conclusion.classes).0;
    let kind = class.checked_sub(FIRST_KIND).map(|kind| Kind::ALL[kind]);
    let (head, candidates) = match (conclusion.offered(), kind) {
        _ if asked.is_expression => {
            (Head::Referents, counting::of_sites(conclusion, referent_count))
        }
        (Some(options), _) => (Head::Choice, attributes::of_choice(conclusion, options)),
        _ if class == NUMBER => (counting::head_of(conclusion), counting::candidates(conclusion)),
        (_, Some(kind)) if kind.is_attribute() => {
            (attributes::head_of(kind), attributes::of_kind(conclusion, kind))
        }
        (_, Some(_)) if lexicon::thing(&asked.answer).is_some() => {
            (Head::Name, naming::candidates(conclusion))
        }
        _ => return None,
    };
    let example = Example { candidates, answer: asked.answer.clone(), weight: asked.weight };
    example.candidates.iter().any(|it| it.answer == asked.answer).then_some((head, example))
}

/// Only a complete listing can say that a thing is not there.
fn examples_of_presence(conclusion: &Conclusion, photo: &Photo) -> Vec<(Head, Example)> {
    let mut sightings = describing::sightings(conclusion);
    sightings.retain(|(word, ..)| photo.complete.contains(word));
    let example = |(word, _, candidates)| {
        let answer = (!photo.instances(word).is_empty()).to_string();
        (Head::Presence, Example { candidates, answer, weight: 1.0 })
    };
    sightings.into_iter().map(example).collect()
}

fn weigh_counts(heads: &mut [Vec<Example>]) {
    const SHARES: [f32; 7] = [ABSENT_WEIGHT, 1.0, 1.0, 1.0, 1.0, 1.0, 0.5];
    let class = |example: &Example| {
        let count = example.candidates.iter().position(|it| it.answer == example.answer);
        count.unwrap_or(0).min(SHARES.len() - 1)
    };
    for (head, evenness) in
        [(Head::BoxCount, EVENNESS), (Head::SiteCount, EVENNESS), (Head::Referents, 0.0)]
    {
        let (examples, mut totals) = (&mut heads[head as usize], [0.0_f32; SHARES.len()]);
        examples.iter().for_each(|example| totals[class(example)] += 1.0);
        for example in examples {
            example.weight = SHARES[class(example)] / totals[class(example)].powf(evenness);
        }
    }
}
