//! Finds every meaning that the grammar gives a sentence: recursive descent that keeps all ways
//! forward, and works out each rule at each word only once.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::rules::GRAMMAR;
use super::term::Term;
use crate::clevr::grammar::pattern::Piece;

/// Each further "and" or "or" can double a sentence's meanings. This bounds the work.
const MOST_STEPS: usize = 300_000;

/// The sentence can be read in too many ways to list them.
pub struct TooManyWays;

/// The meanings that use up every word, without repeats, in the order of the grammar's lines.
pub fn meanings(rule: &'static str, words: &[String]) -> Result<Vec<Term>, TooManyWays> {
    let mut parser = Parser { words, chart: HashMap::new(), steps: 0 };
    let phrases = parser.phrases(rule, 0)?;
    Ok(phrases.iter().filter(|(end, _)| *end == words.len()).map(|p| p.1.clone()).collect())
}

/// Where each phrase ends, and what it means.
type Phrases = Rc<[(usize, Term)]>;

struct Parser<'a> {
    words: &'a [String],
    /// By rule and first word.
    chart: HashMap<(&'static str, usize), Phrases>,
    steps: usize,
}

/// One way through the first part of a pattern.
#[derive(Clone)]
struct Way {
    end: usize,
    phrases: Vec<(&'static str, Term)>,
}

impl Parser<'_> {
    fn phrases(&mut self, rule: &'static str, start: usize) -> Result<Phrases, TooManyWays> {
        if let Some(known) = self.chart.get(&(rule, start)) {
            return Ok(known.clone());
        }
        let mut found = Vec::new();
        for line in &GRAMMAR.rules[rule] {
            for way in self.follow(&line.pattern, vec![Way { end: start, phrases: Vec::new() }])? {
                let meaning = line.meaning.fill(&way.phrases, &self.words[start..way.end]);
                found.push((way.end, meaning.unwrap_or_else(Term::things)));
            }
        }
        let mut seen = HashSet::new();
        let found: Phrases = found.into_iter().filter(|new| seen.insert(new.clone())).collect();
        self.chart.insert((rule, start), found.clone());
        Ok(found)
    }

    fn follow(&mut self, pattern: &[Piece], mut ways: Vec<Way>) -> Result<Vec<Way>, TooManyWays> {
        for piece in pattern {
            if ways.is_empty() {
                break;
            }
            ways = self.step(piece, ways)?;
        }
        Ok(ways)
    }

    fn step(&mut self, piece: &Piece, ways: Vec<Way>) -> Result<Vec<Way>, TooManyWays> {
        let mut next = Vec::new();
        match piece {
            Piece::Word(word) => {
                let fits = |way: &Way| self.words.get(way.end).is_some_and(|next| next == word);
                next.extend(ways.into_iter().filter(fits).map(|w| Way { end: w.end + 1, ..w }));
            }
            Piece::Choice { options, is_optional } => {
                for option in options {
                    next.extend(self.follow(option, ways.clone())?);
                }
                next.extend(ways.into_iter().filter(|_| *is_optional));
            }
            Piece::Phrase { rule, name } => {
                for way in ways {
                    for (end, meaning) in self.phrases(rule, way.end)?.iter().cloned() {
                        let phrases = [&way.phrases[..], &[(*name, meaning)]].concat();
                        next.push(Way { end, phrases });
                        self.steps += 1;
                    }
                    if self.steps > MOST_STEPS {
                        return Err(TooManyWays);
                    }
                }
            }
        }
        Ok(next)
    }
}
