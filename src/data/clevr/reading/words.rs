//! A sentence's words as the parser takes them. It knows more words than the models do, so their
//! repairs of typos apply only to words that it does not know either.

use anyhow::Result;
use reasonscope_core::input::sentence::typed_words;
use reasonscope_core::input::spelling::corrected;
use reasonscope_core::input::typos::{Candidate, DISTINCTIVE, Dictionary, Neighbors, repair};

use super::rules::{GRAMMAR, Grammar};

pub fn words_of(text: &str) -> Result<Vec<String>> {
    let (repaired, corrections) = corrected(&typed_words(text)?);
    let typed_at = |place: usize| {
        let correction = corrections.iter().find(|correction| correction.word == place);
        correction.map(|correction| &correction.typed).filter(|typed| is_known(typed))
    };
    // A known word that was split in two comes back once.
    let is_second_half = |place: usize| {
        place > 0
            && typed_at(place).is_some_and(|typed| *typed == repaired[place - 1..=place].concat())
    };
    let places = (0..repaired.len()).filter(|&place| !is_second_half(place));
    let words = Vec::from_iter(places.map(|at| typed_at(at).unwrap_or(&repaired[at]).clone()));
    Ok(repair(&words, &*GRAMMAR).0)
}

pub fn is_known(word: &str) -> bool {
    GRAMMAR.words.contains(word)
}

/// Only one slip in a long word is repaired, or a missing space.
impl Dictionary for Grammar {
    fn spellings(&self) -> impl Iterator<Item = &'static str> {
        self.words.iter().copied()
    }

    fn may_be_typo(&self, _: usize, typed: &str) -> bool {
        typed.len() >= DISTINCTIVE && !is_known(typed)
    }

    fn likelihood(&self, _: &str, candidate: Candidate, _: Neighbors) -> Option<f32> {
        match candidate {
            Candidate::Word { edits, .. } => (edits == 1).then_some(1.0),
            Candidate::Split(parts) => parts.into_iter().all(is_known).then_some(0.5),
        }
    }
}
