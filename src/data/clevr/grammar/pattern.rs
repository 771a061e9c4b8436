//! Sentence patterns: `{this|that}` is a choice, `[this]` is optional, and `<this>` is a slot.

use reasonscope_core::random::Random;

/// A part of a pattern that is read once and used often. Its slots are phrases of other rules.
pub(crate) enum Piece {
    Word(&'static str),
    /// `<rule>`, or `<rule:name>`.
    Phrase {
        rule: &'static str,
        name: &'static str,
    },
    Choice {
        options: Vec<Vec<Piece>>,
        is_optional: bool,
    },
}

impl Piece {
    pub fn parse(text: &'static str) -> Vec<Self> {
        let (plain, groups) = text.split_at(text.find(['{', '[']).unwrap_or(text.len()));
        let piece = |word: &'static str| match word.strip_prefix('<') {
            Some(phrase) => {
                let phrase = phrase.trim_end_matches('>');
                let (rule, name) = phrase.split_once(':').unwrap_or((phrase, phrase));
                Self::Phrase { rule, name }
            }
            None => Self::Word(word),
        };
        let words = plain.split_whitespace().flat_map(|word| word.split_inclusive('*'));
        let mut pieces = Vec::from_iter(words.map(piece));
        if !groups.is_empty() {
            let (options, rest) = split_group(groups);
            let options = options.into_iter().map(Self::parse).collect();
            pieces.push(Self::Choice { options, is_optional: groups.starts_with('[') });
            pieces.extend(Self::parse(rest));
        }
        pieces
    }

    /// The words and phrases of a pattern, from every option of its choices.
    pub fn leaves(pattern: &[Self]) -> Vec<&Self> {
        let mut leaves = Vec::new();
        for piece in pattern {
            match piece {
                Self::Choice { options, .. } => {
                    leaves.extend(options.iter().flat_map(|o| Self::leaves(o)))
                }
                _ => leaves.push(piece),
            }
        }
        leaves
    }

    /// What a meaning may call a pattern's phrases.
    pub fn names(pattern: &[Self]) -> Vec<&'static str> {
        let name = |leaf: &Self| match leaf {
            Self::Phrase { name, .. } => Some(*name),
            _ => None,
        };
        Self::leaves(pattern).into_iter().filter_map(name).collect()
    }
}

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
fn split_group(text: &str) -> (Vec<&str>, &str) {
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
