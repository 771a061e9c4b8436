//! Loads the grammar from the files in `rules/`.
//!
//! `name:` starts a rule, and each line under it is `pattern => meaning`.
//!
//! - In a pattern, `{this|that}` is a choice, `[this]` is optional, and `<rule>` is a phrase of
//!   another rule. The meaning calls it `rule`, or `x` if it is written `<rule:x>`.
//! - A meaning is a [`Term`], written as `(op argument…)`. A phrase that was left out is left out
//!   of `and`, `or` and `choose`, and is "anything" elsewhere. `@` is the words themselves, as
//!   something that no scene holds. A line with no meaning is mere wording.
//! - A rule may not start with itself.

use std::collections::{BTreeSet, HashMap};
use std::iter::Peekable;
use std::sync::LazyLock;

use super::term::{Op, Term};
use crate::clevr::attributes::{Attribute, Value};
use crate::clevr::grammar::pattern::Piece;
use crate::clevr::scene::Direction;

const FILES: [&str; 3] = [
    include_str!("rules/words.txt"),
    include_str!("rules/things.txt"),
    include_str!("rules/sentences.txt"),
];

pub static GRAMMAR: LazyLock<Grammar> = LazyLock::new(Grammar::load);

#[derive(Default)]
pub struct Grammar {
    pub rules: HashMap<&'static str, Vec<Line>>,
    /// Every word that some pattern holds.
    pub words: BTreeSet<&'static str>,
}

pub struct Line {
    pub pattern: Vec<Piece>,
    pub meaning: Template,
}

/// A meaning, before the meanings of its phrases are put in.
pub enum Template {
    Phrase(&'static str),
    Words,
    Constant(&'static str),
    Call(Op, Vec<Template>),
}

impl Grammar {
    fn load() -> Self {
        let (mut grammar, mut rule) = (Self::default(), "");
        let lines = FILES.iter().flat_map(|file| file.lines()).map(str::trim);
        for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
            if let Some(name) = line.strip_suffix(':') {
                rule = name;
                continue;
            }
            let (pattern, meaning) = line.split_once("=>").unwrap_or((line, "things"));
            let pattern = Piece::parse(pattern);
            let names = Piece::names(&pattern);
            for leaf in Piece::leaves(&pattern) {
                if let Piece::Word(word) = leaf {
                    grammar.words.insert(word);
                }
            }
            let tokens = meaning.split_inclusive(['(', ')', ' ']);
            let tokens = tokens.flat_map(|token| {
                let (word, bracket) = token.split_at(token.trim_end_matches(['(', ')']).len());
                [word.trim(), bracket]
            });
            let meaning = Template::read(&mut tokens.filter(|t| !t.is_empty()).peekable(), &names);
            grammar.rules.entry(rule).or_default().push(Line { pattern, meaning });
        }
        grammar
    }
}

impl Template {
    fn read(tokens: &mut Peekable<impl Iterator<Item = &'static str>>, names: &[&str]) -> Self {
        match tokens.next().expect("a meaning's brackets match") {
            "(" => {
                let op = tokens.next().and_then(|op| op.parse().ok()).expect("a known operation");
                let mut arguments = Vec::new();
                while tokens.next_if_eq(&")").is_none() {
                    arguments.push(Self::read(tokens, names));
                }
                Self::Call(op, arguments)
            }
            "@" => Self::Words,
            name if names.contains(&name) => Self::Phrase(name),
            word => {
                assert!(constant(word).is_some(), "a meaning holds the unknown word “{word}”");
                Self::Constant(word)
            }
        }
    }

    /// None for a phrase that was left out.
    pub fn fill(&self, phrases: &[(&str, Term)], words: &[String]) -> Option<Term> {
        match self {
            Self::Phrase(name) => phrases.iter().find(|p| p.0 == *name).map(|p| p.1.clone()),
            Self::Words => Some(Term::Foreign(words.join(" "))),
            Self::Constant(word) => constant(word),
            Self::Call(op, arguments) => {
                let filled = arguments.iter().map(|argument| argument.fill(phrases, words));
                let arguments = match op {
                    Op::And | Op::Or | Op::Choose => filled.flatten().collect(),
                    _ => filled.map(|term| term.unwrap_or_else(Term::things)).collect(),
                };
                Some(Term::call(*op, arguments))
            }
        }
    }
}

fn constant(word: &str) -> Option<Term> {
    (Value::from_name(word).map(Term::Value))
        .or_else(|| Attribute::ALL.into_iter().find(|a| a.name() == word).map(Term::Attribute))
        .or_else(|| Direction::ALL.into_iter().find(|d| d.name() == word).map(Term::Side))
        .or_else(|| word.parse().ok().map(Term::Number))
        .or_else(|| word.parse().ok().map(|op| Term::call(op, Vec::new())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rules_that_are_named_are_the_rules_that_exist() {
        let lines = GRAMMAR.rules.values().flatten();
        let named =
            lines.flat_map(|line| Piece::leaves(&line.pattern)).filter_map(|leaf| match leaf {
                Piece::Phrase { rule, .. } => Some(*rule),
                _ => None,
            });
        assert_eq!(
            BTreeSet::from_iter(named.chain(["question", "expression"])),
            BTreeSet::from_iter(GRAMMAR.rules.keys().copied())
        );
    }
}
