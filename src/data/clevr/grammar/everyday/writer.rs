//! Follows patterns at random, and keeps track of which symbol each word expresses.

use std::ops::Range;

use reasonscope_core::random::Random;

use super::rules::{Item, Line, Rules, Spelling, symbol};
use crate::clevr::executor::select;
use crate::clevr::grammar::pattern::Piece;
use crate::clevr::scene::Scene;
use crate::clevr::symbols::{Symbol, build};

const DESCRIPTION_TRIES: usize = 12;

pub struct Writer<'a> {
    rules: &'static Rules,
    scene: &'a Scene,
    pub random: &'a mut Random,
    /// Each with the id of the mark that it expresses.
    pub words: Vec<(&'static str, Option<usize>)>,
    marks_made: usize,
}

/// A symbol, or an argument for one.
#[derive(Clone, Copy)]
pub struct Mark {
    pub id: usize,
    spelling: Spelling,
    /// The place of its most telling word.
    pub key: Option<usize>,
}

#[derive(Default)]
pub struct Phrase {
    pub marks: Vec<Mark>,
    words: Range<usize>,
    /// The place of the word after a `*`.
    starred: Option<usize>,
}

/// What a line's pattern has said so far.
#[derive(Default)]
struct Said {
    phrases: Vec<(&'static str, Phrase)>,
    starred: Option<usize>,
}

impl Phrase {
    pub fn symbols(&self) -> Vec<Symbol> {
        self.marks.iter().map(|mark| symbol(mark.spelling)).collect()
    }
}

impl<'a> Writer<'a> {
    pub fn new(rules: &'static Rules, scene: &'a Scene, random: &'a mut Random) -> Self {
        Self { rules, scene, random, words: Vec::new(), marks_made: 0 }
    }

    pub fn pick(&mut self, rule: &str) -> &'static Line {
        let rule = &self.rules[rule];
        &rule.lines[self.random.pick_place(&rule.weights)]
    }

    /// None if the scene has nothing that the rule can describe.
    pub fn phrase(&mut self, rule: &str) -> Option<Phrase> {
        let (start, selects) = (self.words.len(), &self.rules[rule].selects);
        for _ in 0..DESCRIPTION_TRIES {
            self.words.truncate(start);
            let line = self.pick(rule);
            let phrase = self.line(line)?;
            let fits = |range: &std::ops::RangeInclusive<usize>| {
                let objects = select(&build(&phrase.symbols()).program, self.scene);
                objects.is_some_and(|objects| range.contains(&objects.count()))
            };
            if selects.as_ref().is_none_or(fits) {
                return Some(phrase);
            }
        }
        None
    }

    pub fn line(&mut self, line: &Line) -> Option<Phrase> {
        let (start, mut said) = (self.words.len(), Said::default());
        self.follow(&line.pattern, &mut said)?;
        let words = start..self.words.len();
        let marks = match &line.meaning {
            Some(meaning) => self.marks(meaning, &said, words.clone()),
            None => said.phrases.iter().flat_map(|(_, phrase)| phrase.marks.clone()).collect(),
        };
        Some(Phrase { marks, words, starred: said.starred })
    }

    fn follow(&mut self, pattern: &[Piece], said: &mut Said) -> Option<()> {
        for piece in pattern {
            match piece {
                Piece::Word("*") => said.starred = Some(self.words.len()),
                Piece::Word(word) => self.words.push((word, None)),
                Piece::Phrase { rule, name } => said.phrases.push((name, self.phrase(rule)?)),
                Piece::Choice { is_optional: true, .. } if self.random.chance(0.5) => {}
                Piece::Choice { options, .. } => {
                    let option = &options[self.random.below(options.len())];
                    self.follow(option, said)?;
                }
            }
        }
        Some(())
    }

    fn marks(&mut self, meaning: &[Item], said: &Said, words: Range<usize>) -> Vec<Mark> {
        let named = |name: &str| said.phrases.iter().find(|it| it.0 == name).map(|it| &it.1);
        let is_meant =
            |name: &str| meaning.iter().any(|it| matches!(it, Item::Phrase(n) if *n == name));
        let (meant, wording): (Vec<_>, Vec<_>) = said.phrases.iter().partition(|it| is_meant(it.0));
        let own =
            Vec::from_iter(words.filter(|at| meant.iter().all(|it| !it.1.words.contains(at))));
        let fallback = wording.iter().find_map(|it| it.1.starred).or(own.first().copied());

        let (mut marks, mut unclaimed) = (Vec::new(), own);
        for item in meaning {
            match *item {
                Item::Phrase(name) => {
                    marks.extend(named(name).into_iter().flat_map(|it| &it.marks))
                }
                Item::Symbol((name, argument)) => {
                    self.marks_made += 1;
                    let mut mark =
                        Mark { id: self.marks_made, spelling: (name, argument), key: None };
                    if name != "scene" {
                        let given = named(argument).map(|phrase| phrase.marks[0]);
                        mark.spelling.1 = given.map_or(argument, |given| given.spelling.0);
                        mark.key = said.starred.or(given.and_then(|given| given.key)).or(fallback);
                        unclaimed.drain(..).for_each(|at| self.words[at].1 = Some(mark.id));
                    }
                    marks.push(mark);
                }
            }
        }
        marks
    }
}
