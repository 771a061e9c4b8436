//! Candidates for a name: pairs of a selected site and a noun. A noun's probability is the sum of its pairs'.

use reasonscope_core::math::{largest, sort_by_number};
use reasonscope_data::photos::lexicon::terms::Term;
use reasonscope_data::photos::lexicon::{Kind, Word, thing};

use super::head::Candidate;
use super::subjects::MOST_SHORTFALL;
use crate::photo::answers::{FIRST_KIND, asks_for_many, spelled};
use crate::photo::conclusion::Conclusion;

/// Only so many sites, and of their pairs so many that a rough score prefers, are candidates.
const SITES: usize = 24;
const PAIRS: usize = 120;

/// These are places too, though the lexicon has them as things.
const ALSO_PLACES: &str = "street road sidewalk pavement path runway lake river sea shore lawn";

/// The lexicon lists each kind's commoner words first.
pub fn log_rank(word: Word) -> f32 {
    ((word - Kind::of(word).words().start + 3) as f32).ln()
}

pub fn candidates(conclusion: &Conclusion) -> Vec<Candidate> {
    let Conclusion { photo, words, terms, .. } = conclusion;
    let shortfalls = conclusion.shortfalls();
    let mut sites = Vec::from_iter(0..shortfalls.len());
    sort_by_number(&mut sites, |&site| shortfalls[site]);
    let shortfall = |site: usize| shortfalls[site].min(MOST_SHORTFALL);

    // How likely the classifier finds a noun's kind, and how often training photos use the noun.
    let kind = |word| (conclusion.classes[FIRST_KIND + Kind::of(word) as usize] + 1e-3).ln();
    let asks_where = conclusion.has("place location room where");
    let places = Vec::from_iter(ALSO_PLACES.split(' ').filter_map(thing));
    let is_place =
        |word| f32::from(asks_where && (Kind::of(word) == Kind::Place || places.contains(&word)));
    let prior = |word| kind(word) + words.prior(word) + 4.0 * is_place(word);
    let priors = Vec::from_iter((0..photo.names[0].len()).map(prior));
    let mut pairs = Vec::new();
    for &site in &sites[..SITES] {
        let scored = photo.names[site].iter().zip(&priors).enumerate();
        pairs.extend(
            scored.map(|(word, (fit, prior))| (site, word, 2.0 * fit + prior - shortfall(site))),
        );
    }
    let best = pairs.iter().map(|pair| pair.2).fold(f32::MIN, f32::max);
    pairs.retain(|pair| pair.2 > best - 12.0);
    sort_by_number(&mut pairs, |pair| -pair.2);

    let landmark = conclusion.steps.iter().rev().nth(1).map(|step| largest(step.map).0);
    let is_plural = asks_for_many(conclusion.text, terms);
    let candidate = |(site, word, _): (usize, Word, f32)| {
        let (own, is_place) = (&photo.sites[site], is_place(word));
        let features = vec![
            photo.names[site][word],
            photo.best_fit(word),
            own.salience(),
            kind(word),
            words.prior(word),
            log_rank(word),
            // "Person" fits everyone, and is seldom the answer.
            f32::from(word == Kind::Person.words().start),
            f32::from(terms.contains(&Term::Word(word))),
            shortfall(site),
            shortfall(site).sqrt(),
            landmark.map_or(0.0, |other| own.area.iou(photo.sites[other].area)),
            is_place,
            is_place * shortfall(site),
            is_place * kind(word),
        ];
        Candidate { answer: spelled(word, is_plural), areas: vec![own.area], features }
    };
    pairs.into_iter().take(PAIRS).map(candidate).collect()
}
