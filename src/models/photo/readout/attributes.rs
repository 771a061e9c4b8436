//! Candidates for a thing's attribute, and for a choice that the question offers.

use reasonscope_core::boxes::count::BoxCount;
use reasonscope_data::photos::lexicon::terms::Term;
use reasonscope_data::photos::lexicon::{BASIC_COLORS, Kind, Word, spellings};

use super::head::{Candidate, Head};
use super::naming::log_rank;
use super::subjects::{Subject, subjects};
use crate::photo::colors;
use crate::photo::conclusion::Conclusion;

pub fn head_of(kind: Kind) -> Head {
    match kind {
        Kind::Color => Head::Color,
        Kind::Activity => Head::Activity,
        _ => Head::Attribute,
    }
}

/// Each word of the kind for each subject. A word's probability is the sum of its pairs'. An answer does
/// not repeat the question.
pub fn of_kind(conclusion: &Conclusion, kind: Kind) -> Vec<Candidate> {
    let Conclusion { photo, words, terms, .. } = conclusion;
    let commonness = |word: Word| match kind {
        // The basic colours start level, so that a rare one is named as readily as white.
        Kind::Color if BASIC_COLORS.contains(&&*spellings()[word]) => [0.0; 2],
        Kind::Color => [words.prior(word), 1.0],
        _ => [words.prior(word), log_rank(word)],
    };
    let mut candidates = Vec::new();
    for Subject { cell, area, features } in subjects(conclusion) {
        let logit = |word| words.logit(word, &photo.encoding, cell);
        let usual = kind.words().map(logit).sum::<f32>() / kind.words().len() as f32;
        for word in kind.words().filter(|&word| !terms.contains(&Term::Word(word))) {
            let fits =
                [logit(word) - usual, (colors::share(&photo.colors[cell], word) / 0.02).ln_1p()];
            let features = [&fits[..], &commonness(word), &features].concat();
            candidates.push(Candidate {
                answer: spellings()[word].clone(),
                areas: vec![area],
                features,
            });
        }
    }
    candidates
}

pub fn of_choice(conclusion: &Conclusion, options: Vec<(String, Word)>) -> Vec<Candidate> {
    let candidate = |(answer, word): (String, Word)| {
        let fit = conclusion.mean(&|site| conclusion.fit(word, site));
        let pixels = conclusion.mean(&|site| (site.share_colored(word) / 0.02).ln_1p());
        let prior = conclusion.words.prior(word);
        let features = match Kind::of(word).is_attribute() {
            true => vec![fit, pixels, prior, 0.0, 0.0],
            false => vec![0.0, 0.0, prior, fit, conclusion.photo.best_fit(word)],
        };
        Candidate { answer, areas: conclusion.selected(BoxCount::AtLeastOne), features }
    };
    options.into_iter().map(candidate).collect()
}
