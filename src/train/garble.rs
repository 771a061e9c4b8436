//! Unknown-word dropout: a third of all sentences gain unknown words, and lose or garble small ones.

use crate::input::vocabulary::{Token, UNKNOWN, is_small_word, token};
use crate::world::random::Random;

/// Each word keeps its tag. Only words whose tag `may_go` can be lost.
pub fn garbled<Tag>(
    words: impl Iterator<Item = (&'static str, Option<Tag>)>,
    may_go: impl Fn(&Option<Tag>) -> bool,
    random: &mut Random,
) -> Vec<(Token, Option<Tag>)> {
    let rate = if random.chance(0.33) { 0.05 } else { 0.0 };
    let mut garbled = Vec::new();
    for (word, tag) in words {
        let (is_small, may_go) = (is_small_word(word), may_go(&tag));
        if is_small && may_go && !garbled.is_empty() && random.chance(rate) {
            continue;
        }
        let is_lost = may_go && random.chance(if is_small { rate } else { rate / 20.0 });
        garbled.push(if is_lost { (UNKNOWN, None) } else { (token(word), tag) });
        while random.chance(rate) {
            garbled.push((UNKNOWN, None));
        }
    }
    garbled
}
