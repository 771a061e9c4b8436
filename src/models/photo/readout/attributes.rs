//! Candidates for an attribute of the selected sites, and for a choice that the question offers.

use reasonscope_core::boxes::count::BoxCount;
use reasonscope_data::photos::lexicon::terms::Term;
use reasonscope_data::photos::lexicon::{BASIC_COLORS, Kind, Word, spellings};

use super::head::{Candidate, Head};
use super::naming::log_rank;
use crate::photo::conclusion::Conclusion;

pub fn head_of(kind: Kind) -> Head {
    match kind {
        Kind::Color => Head::Color,
        Kind::Activity => Head::Activity,
        _ => Head::Attribute,
    }
}

/// How well the encoder finds that the word fits, and for a basic colour, the log of its share of the pixels.
fn fit_and_pixels(conclusion: &Conclusion, word: Word) -> [f32; 2] {
    let pixels = conclusion.mean(&|site| (site.share_colored(word) / 0.02).ln_1p());
    [conclusion.mean(&|site| conclusion.fit(word, site)), pixels]
}

/// An answer does not repeat the question.
pub fn of_kind(conclusion: &Conclusion, kind: Kind) -> Vec<Candidate> {
    let areas = conclusion.selected(BoxCount::AtLeastOne);
    let candidate = |word: Word| {
        let ([fit, pixels], answer) = (fit_and_pixels(conclusion, word), &spellings()[word]);
        let prior = conclusion.words.prior(word);
        let features = match head_of(kind) {
            // The basic colours start level, so that a rare one is named as readily as white.
            Head::Color if BASIC_COLORS.contains(&&**answer) => vec![fit, pixels, 0.0, 0.0],
            Head::Color => vec![fit, 0.0, 1.0, prior],
            _ => vec![fit, prior, log_rank(word)],
        };
        Candidate { answer: answer.clone(), areas: areas.clone(), features }
    };
    let fresh = kind.words().filter(|&word| !conclusion.terms.contains(&Term::Word(word)));
    fresh.map(candidate).collect()
}

pub fn of_choice(conclusion: &Conclusion, options: Vec<(String, Word)>) -> Vec<Candidate> {
    let candidate = |(answer, word): (String, Word)| {
        let ([fit, pixels], prior) =
            (fit_and_pixels(conclusion, word), conclusion.words.prior(word));
        let features = match Kind::of(word).is_attribute() {
            true => vec![fit, pixels, prior, 0.0, 0.0],
            false => vec![0.0, 0.0, prior, fit, conclusion.photo.best_fit(word)],
        };
        Candidate { answer, areas: conclusion.selected(BoxCount::AtLeastOne), features }
    };
    options.into_iter().map(candidate).collect()
}
