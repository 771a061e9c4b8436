//! Unknown-word dropout: a third of all sentences gain unknown words, and lose small ones or have them made unknown.
//! For the everyday syllabus it is half, and what they gain may also be a known word that says nothing.

use reasonscope_core::input::vocabulary::{
    CLEVR_TOKENS, Token, UNKNOWN, is_small_word, token_among,
};
use reasonscope_core::random::Random;

/// A model that has met these only in their patterns takes them for a sign of those patterns.
const IDLE_WORDS: [&str; 24] = [
    "shown", "located", "see", "you", "can", "would", "be", "get", "come", "up", "do", "have",
    "is", "it", "they", "this", "that", "there", "picture", "also", "look", "with", "to", "of",
];

/// For a model with `known` tokens. Each word keeps its tag. Only words whose tag `may_go` can be lost.
pub fn with_word_dropout<Tag>(
    words: impl Iterator<Item = (&'static str, Option<Tag>)>,
    known: usize,
    may_go: impl Fn(&Option<Tag>) -> bool,
    random: &mut Random,
) -> Vec<(Token, Option<Tag>)> {
    let is_everyday = known > CLEVR_TOKENS;
    let rate = if random.chance(if is_everyday { 0.5 } else { 0.33 }) { 0.05 } else { 0.0 };
    let noise = |random: &mut Random| match is_everyday && random.chance(0.6) {
        true => (token_among(random.pick(&IDLE_WORDS), known), None),
        false => (UNKNOWN, None),
    };
    let mut kept = Vec::new();
    for (word, tag) in words {
        let (is_small, may_go) = (is_small_word(word), may_go(&tag));
        if is_small && may_go && !kept.is_empty() && random.chance(rate) {
            continue;
        }
        let is_lost = may_go && random.chance(if is_small { rate } else { rate / 20.0 });
        kept.push(if is_lost { noise(random) } else { (token_among(word, known), tag) });
        while random.chance(rate) {
            kept.push(noise(random));
        }
    }
    kept
}
