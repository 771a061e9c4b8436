//! Unknown-word dropout: a third of all sentences gain unknown words, and lose or garble small ones.

use std::sync::LazyLock;

use crate::input::vocabulary::{Token, UNKNOWN, token};
use crate::world::random::Random;

/// Each word keeps its tag. Only words whose tag `may_go` can be lost.
pub fn garbled<Tag>(
    words: impl Iterator<Item = (&'static str, Option<Tag>)>,
    may_go: impl Fn(&Option<Tag>) -> bool,
    random: &mut Random,
) -> Vec<(Token, Option<Tag>)> {
    static SMALL_WORDS: LazyLock<[Token; 11]> = LazyLock::new(|| {
        ["the", "a", "is", "are", "there", "that", "of", "to", "on", "thing", "have"].map(token)
    });
    let rate = if random.chance(0.33) { 0.05 } else { 0.0 };
    let mut garbled = Vec::new();
    for (word, tag) in words {
        let (is_small, may_go) = (SMALL_WORDS.contains(&token(word)), may_go(&tag));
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
