//! Unknown-word dropout: a third of all sentences gain unknown words, and lose small ones or have them made unknown.

use reasonscope_core::input::vocabulary::{Token, UNKNOWN, is_small_word, token_among};
use reasonscope_core::random::Random;

/// For a model with `known` tokens. Each word keeps its tag. Only words whose tag `may_go` can be lost.
pub fn with_word_dropout<Tag>(
    words: impl Iterator<Item = (&'static str, Option<Tag>)>,
    known: usize,
    may_go: impl Fn(&Option<Tag>) -> bool,
    random: &mut Random,
) -> Vec<(Token, Option<Tag>)> {
    let rate = if random.chance(0.33) { 0.05 } else { 0.0 };
    let mut kept = Vec::new();
    for (word, tag) in words {
        let (is_small, may_go) = (is_small_word(word), may_go(&tag));
        if is_small && may_go && !kept.is_empty() && random.chance(rate) {
            continue;
        }
        let is_lost = may_go && random.chance(if is_small { rate } else { rate / 20.0 });
        kept.push(if is_lost { (UNKNOWN, None) } else { (token_among(word, known), tag) });
        while random.chance(rate) {
            kept.push((UNKNOWN, None));
        }
    }
    kept
}
