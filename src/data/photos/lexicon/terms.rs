//! A sentence's words -> what each means to the photo model. The network is told only the kind of
//! a thing or an attribute, never which one, so it treats a noun that it has not met like any other.

use std::collections::HashMap;
use std::sync::LazyLock;

use anyhow::Result;
use reasonscope_core::input::sentence::{Sentence, Task, typed_words};
use reasonscope_core::input::typos::{Candidate, DISTINCTIVE, Dictionary, Neighbors, repair};
use reasonscope_core::input::vocabulary::{Token, UNKNOWN, is_filler};

use super::plurals::singulars;
use super::words::{Kind, Word, attribute, spellings, thing};

/// Each has a token, in this order. Words that are joined by a slash share one.
const GRAMMAR: &str = "the/this/these/those a/an any/some is/was/be/does/do/did/are/were/am there what/which \
    how many where and or not/no either both of to on/onto/upon/atop in/inside/within/into at by/near/beside/next/close \
    with/has/have/contain/contains left/leftmost right/rightmost top/upper bottom/lower middle/center/centre front behind/beyond \
    above/over below/under/beneath/underneath side/part/half/hand photo/picture/image/photograph/scene/pic see/you/can/show/shown/pictured \
    color/colour/colors/colours material made/make/makes/used kind/type/sort/types/kinds/piece/item/items called/name/named \
    look/looks/appear/appears/seem/seems/like that it/they/them/here other/another wearing/wear/wears/worn/dressed \
    holding/hold/holds/carrying/carry/carries/using/use riding/ride/rides eating/eat/eats/playing/play/watching/looking/pulling/feeding \
    covering/covered/covers/around/surrounding/attached/full doing weather place/location/taken thing/things/object/objects/something/anything \
    size/big/tall/old/long/shape/pattern/height/length/width same different common number/count all/every/each/find/point/locate indoors/outdoors/indoor/outdoor/outside than";
/// These are dropped without a warning.
const FILLERS: [&str; 21] = [
    "maybe",
    "out",
    "could",
    "located",
    "think",
    "its",
    "his",
    "her",
    "their",
    "for",
    "from",
    "as",
    "up",
    "just",
    "visible",
    "describe",
    "showing",
    "seen",
    "presented",
    "depicted",
    "about",
];
/// After one of these, a word that can be a thing or an attribute is the thing, unless a thing follows.
const DETERMINERS: [&str; 8] = ["the", "a", "an", "any", "many", "this", "that", "some"];
/// The most words that one entry has.
const LONGEST: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    Unknown,
    Filler,
    /// By its place in `GRAMMAR`.
    Grammar(usize),
    Word(Word),
    /// Any member of the kind: "animal", "who".
    Group(Kind),
}

pub fn token_count() -> usize {
    1 + 2 * Kind::ALL.len() + GRAMMAR.split_whitespace().count()
}

impl Term {
    pub fn token(self) -> Token {
        match self {
            Self::Unknown | Self::Filler => UNKNOWN,
            Self::Word(word) => 1 + 2 * Kind::of(word) as usize,
            Self::Group(kind) => 2 + 2 * kind as usize,
            Self::Grammar(place) => 1 + 2 * Kind::ALL.len() + place,
        }
    }

    pub fn word(self) -> Option<Word> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }

    pub fn is_thing(self) -> bool {
        matches!(self, Self::Group(_))
            || self.word().is_some_and(|word| !Kind::of(word).is_attribute())
    }
}

/// Grammar, fillers and groups, by their spelling.
static CLOSED: LazyLock<HashMap<&str, Term>> = LazyLock::new(|| {
    let entries = GRAMMAR.split_whitespace().enumerate();
    let grammar = entries
        .flat_map(|(place, words)| words.split('/').map(move |word| (word, Term::Grammar(place))));
    let groups = Kind::ALL
        .iter()
        .flat_map(|&kind| kind.group_words().map(move |word| (word, Term::Group(kind))));
    grammar.chain(groups).chain(FILLERS.map(|word| (word, Term::Filler))).collect()
});

/// What a text can mean: as a thing, as an attribute, and as grammar.
fn senses(text: &str) -> [Option<Term>; 3] {
    let group =
        singulars(text).find_map(|one| CLOSED.get(&*one).copied().filter(|term| term.is_thing()));
    let grammar = CLOSED.get(text).copied().filter(|term| !term.is_thing());
    [
        group.or_else(|| thing(text).map(Term::Word)),
        attribute(text).map(Term::Word),
        grammar.or(is_filler(text).then_some(Term::Filler)),
    ]
}

/// "Sits" and "smile" mean what "sitting" and "smiling" do.
fn activity(verb: &str) -> Option<Term> {
    let stem = verb.strip_suffix('s').unwrap_or(verb);
    let doubled = format!("{stem}{}", stem.chars().last()?);
    let word = [stem, stem.trim_end_matches('e'), &doubled]
        .into_iter()
        .find_map(|stem| attribute(&format!("{stem}ing")));
    word.filter(|&word| Kind::of(word) == Kind::Activity).map(Term::Word)
}

/// One term a word. The words of "hot dog" get the same one.
pub fn terms(words: &[String]) -> Vec<Term> {
    let mut terms = Vec::new();
    while terms.len() < words.len() {
        let (before, rest) = words.split_at(terms.len());
        let known = |length: &usize| senses(&rest[..*length].join(" ")).iter().any(Option::is_some);
        let length = (2..=LONGEST.min(rest.len())).rev().find(known).unwrap_or(1);
        let [thing, attribute, grammar] = senses(&rest[..length].join(" "));

        let previous = before.last().map_or("", String::as_str);
        let precedes_thing =
            rest.get(length).is_some_and(|next| matches!(senses(next), [Some(_), _, None]));
        let is_named = DETERMINERS.contains(&previous)
            || terms.last().is_some_and(|term: &Term| term.word().is_some() && !term.is_thing());
        let is_the_photo = ["picture", "photograph"].contains(&rest[0].as_str())
            && (before.iter().rev().nth(1).is_some_and(|word| {
                ["in", "of", "is", "was", "describe"].contains(&word.as_str())
            }));
        let is_content = match rest[0].as_str() {
            "picture" | "photograph" => !is_the_photo,
            "can" | "hand" => is_named,
            "big" | "tall" | "old" | "long" => previous != "how",
            _ => false,
        };
        let content =
            if is_named && !precedes_thing { thing.or(attribute) } else { attribute.or(thing) };
        let term = if is_content { content } else { grammar.or(content) };
        terms.extend([term.or_else(|| activity(&rest[0])).unwrap_or(Term::Unknown)].repeat(length));
    }
    terms
}

/// Changes only a long, unknown word, and only to the first known word that is one slip away.
struct PhotoDictionary {
    /// The terms of the sentence as it was typed.
    terms: Vec<Term>,
}

impl Dictionary for PhotoDictionary {
    fn spellings(&self) -> impl Iterator<Item = &'static str> {
        let known = spellings().iter().map(String::as_str).chain(GRAMMAR.split([' ', '/']));
        known.filter(|known| !known.contains(' '))
    }

    fn may_be_typo(&self, place: usize, typed: &str) -> bool {
        self.terms[place] == Term::Unknown && typed.len() >= DISTINCTIVE
    }

    fn likelihood(&self, typed: &str, candidate: Candidate, _: Neighbors) -> Option<f32> {
        let Candidate::Word { meant, edits: 1 } = candidate else { return None };
        // Lengths are in bytes, so a character of another script is not taken for a slip.
        (meant.len().abs_diff(typed.len()) <= 1).then_some(1.0)
    }
}

/// Like [`Sentence::parse`], but a typo is repaired only in a long word, and to this vocabulary.
pub fn parse(text: &str) -> Result<(Sentence, Vec<Term>)> {
    let typed = typed_words(text)?;
    let (words, corrections) = repair(&typed, &PhotoDictionary { terms: terms(&typed) });
    let terms = terms(&words);
    Ok((Sentence { words, corrections }, terms))
}

/// Unlike in CLEVR's world, "who" and "where" ask.
pub fn task_of(text: &str) -> Task {
    let words = typed_words(text).unwrap_or_default();
    let opens_with =
        |openers: &[&str]| words.iter().take(2).any(|word| openers.contains(&word.as_str()));
    let asks = text.contains(['?', '？'])
        || words.iter().any(|word| ["what", "how", "where"].contains(&word.as_str()))
        || words.first().is_none_or(|word| {
            ["who", "which", "is", "are", "do", "does", "can", "was", "count", "describe", "has"]
                .contains(&word.as_str())
        })
        || opens_with(&["which"]) && !opens_with(&["the"]);
    if asks { Task::Answer } else { Task::Refer }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kinds(text: &str) -> String {
        let name = |term: &Term| match term {
            Term::Word(word) => format!("{:?}", Kind::of(*word)),
            Term::Group(kind) => format!("any-{kind:?}"),
            Term::Unknown => "?".into(),
            _ => "_".into(),
        };
        Vec::from_iter(parse(text).unwrap().1.iter().map(name)).join(" ")
    }

    #[test]
    fn a_word_gets_the_sense_that_fits() {
        for (text, expected) in [
            ("Is the orange cat orange?", "_ _ Color Animal Color"),
            ("Is there an orange in the picture?", "_ _ _ Fruit _ _ _"),
            ("Who's eating hot dogs?", "any-Person _ _ Food Food"),
            ("Can you see a can under the picture?", "_ _ _ _ Container _ _ Thing"),
            ("Who sits, and who dances?", "any-Person Activity _ any-Person Activity"),
            ("the elepant and the snark", "_ Animal _ _ ?"),
        ] {
            assert_eq!(kinds(text), expected, "{text}");
        }
    }
}
