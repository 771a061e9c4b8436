//! Sentence patterns: `{this|that}` is a choice, `[this]` is optional, and `<this>` is a slot.

use reasonscope_core::random::Random;

/// Makes every choice in a pattern, and returns its words and slots in order.
pub fn expand<'a>(pattern: &'a str, random: &mut Random) -> Vec<&'a str> {
    let Some(open) = pattern.find(['{', '[']) else {
        return pattern.split_whitespace().collect();
    };
    let (options, rest) = split_group(&pattern[open..]);
    let mut words = expand(&pattern[..open], random);
    if pattern[open..].starts_with('{') || random.chance(0.5) {
        words.extend(expand(random.pick(&options), random));
    }
    words.extend(expand(rest, random));
    words
}

/// The options inside the bracket that `text` starts with, and the text after its partner.
pub(crate) fn split_group(text: &str) -> (Vec<&str>, &str) {
    let (mut options, mut start, mut depth) = (Vec::new(), 1, 0);
    for (at, character) in text.char_indices() {
        depth +=
            i32::from(matches!(character, '{' | '[')) - i32::from(matches!(character, '}' | ']'));
        if depth == 0 || (depth == 1 && character == '|') {
            options.push(&text[start..at]);
            start = at + 1;
        }
        if depth == 0 {
            break;
        }
    }
    (options, &text[start..])
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_nested_choice_comes_up() {
        let mut random = Random::new(0, 0);
        let said: BTreeSet<_> =
            (0..99).map(|_| expand("a {b|c [d|e]} <f>", &mut random).join(" ")).collect();
        assert_eq!(Vec::from_iter(said), ["a b <f>", "a c <f>", "a c d <f>", "a c e <f>"]);
    }
}
