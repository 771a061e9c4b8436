//! Repairs small typos. A word is changed only to a known one that fits between its neighbours,
//! and never if it is an everyday word that the models merely do not know.

use std::collections::HashMap;
use std::sync::OnceLock;

use serde::Serialize;

use super::vocabulary::{TOKENS, Token, UNKNOWN, is_filler, spellings, token};
use crate::world::grammar::{Expression, Family, Question, Wording};
use crate::world::random::Random;
use crate::world::sampler::sample_scene;

/// Each is one slip from a known word, and is more likely meant than mistyped.
const MEANT_AS_TYPED: &str = "am bag be bear bed bell bike bird black blacks boat book boy by call \
    cap car cat clock close closed cold colors colours cone cones cook cow crown cup cute dark deal \
    dog doll each eight face fan fast father fight fit floor foot for four fox frog girl glass go \
    good grass gum had half hand hat hill hole horse house hue if lake light lights line long low \
    lower made main make man meat men middle mother mouse my name neither night nine no none nor \
    off old our pen pig pin pink plate rat read rest ring rock roll round row sea seven shade shadow \
    shared sharp she sides similar six sky snow some still sun table tall taller ten them then they \
    those three time top toy tree true up wall walls was we were wheel when white who why wide \
    width wood would your";

/// From this many letters, one slip seldom gives another word. From the next, nor do two.
const DISTINCTIVE: usize = 6;
const LONG: usize = 8;
/// Stands before a sentence and after it.
const EDGE: Token = TOKENS;

/// A word that was not read as it was typed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Correction {
    /// Its place among the trace's words, from 0. Two words typed as one have an entry each.
    pub word: usize,
    /// As it was typed, in lower case.
    pub typed: String,
}

pub fn corrected(typed: &[String]) -> (Vec<String>, Vec<Correction>) {
    let (mut words, mut corrections) = (Vec::<String>::new(), Vec::new());
    for (place, word) in typed.iter().enumerate() {
        let neighbors =
            [words.last(), typed.get(place + 1)].map(|word| word.map_or(EDGE, |w| token(w)));
        let Some(meant) = repair(word, neighbors) else {
            words.push(word.clone());
            continue;
        };
        for part in meant {
            corrections.push(Correction { word: words.len(), typed: word.clone() });
            words.push(part.to_owned());
        }
    }
    (words, corrections)
}

/// One word, or two that were run together.
fn repair(typed: &str, [before, after]: [Token; 2]) -> Option<Vec<&str>> {
    let is_meant = || is_filler(typed) || MEANT_AS_TYPED.split(' ').any(|word| word == typed);
    if token(typed) != UNKNOWN || !typed.bytes().all(|b| b.is_ascii_lowercase()) || is_meant() {
        return None;
    }
    let respelled = spellings().filter_map(|known| Some((vec![known], slip_chance(typed, known)?)));
    let splits = (2..typed.len().saturating_sub(1)).map(|at| <[&str; 2]>::from(typed.split_at(at)));
    let split = splits.filter(|parts| parts.iter().all(|part| token(part) != UNKNOWN));
    let candidates = respelled.chain(split.map(|parts| (parts.into(), 0.5)));
    let scored = candidates.filter_map(|(words, slip)| {
        let tokens = Vec::from_iter(
            [before].into_iter().chain(words.iter().map(|w| token(w))).chain([after]),
        );
        let fits = tokens.windows(2).all(|pair| usage().times(pair) > 0.0);
        let is_distinctive = words.len() == 1 && typed.len() >= DISTINCTIVE;
        (fits || is_distinctive).then(|| (slip * usage().chance(&tokens, &words), words))
    });
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, words)| words)
}

/// How likely `meant` is to be typed so, relative to the commonest slips. None if it hardly is.
fn slip_chance(typed: &str, meant: &str) -> Option<f32> {
    let letters = |word: &str| {
        let mut letters = Vec::from(word);
        letters.sort_unstable();
        letters
    };
    let undoubled = |word: &str| Vec::from_iter(word.as_bytes().chunk_by(u8::eq).map(|run| run[0]));
    let is_reordered = letters(typed) == letters(meant);
    let is_common =
        is_reordered || typed.len() < meant.len() || undoubled(typed) == undoubled(meant);
    let chance = match strsim::osa_distance(typed, meant) {
        1 if is_common && typed.len() > 1 => 1.0,
        1 if typed.len() > 3 => 0.05,
        2 if typed.len().min(meant.len()) >= LONG => 0.001,
        _ => return None,
    };
    Some(if typed[..1] == meant[..1] { chance } else { chance / 4.0 })
}

/// How often our own grammar writes each spelling, and each token after another.
#[derive(Default)]
struct Usage {
    spellings: HashMap<&'static str, f32>,
    tokens: HashMap<Token, f32>,
    pairs: HashMap<[Token; 2], f32>,
}

static USAGE: OnceLock<Usage> = OnceLock::new();

fn usage() -> &'static Usage {
    USAGE.get_or_init(|| wordings_by_scene().fold(Usage::default(), Usage::with))
}

/// Does now, with pauses, the work that the first typo would otherwise wait for.
#[cfg(feature = "web")]
pub async fn prepare(pause: impl AsyncFn()) {
    let mut usage = Usage::default();
    for wordings in wordings_by_scene() {
        usage = usage.with(wordings);
        pause().await;
    }
    USAGE.get_or_init(|| usage);
}

fn wordings_by_scene() -> impl Iterator<Item = Vec<Wording>> {
    let mut random = Random::new(0, 0);
    (0..40).map(move |_| {
        let (scene, random) = (sample_scene(6, &mut random), &mut random);
        let mut wordings =
            Vec::from_iter((0..30).map(|_| Question::draw(&scene, &Family::MIX, random).wording));
        for draw in [Expression::draw, Expression::draw_plain].repeat(3) {
            wordings.extend(draw(&scene, random).map(|expression| expression.wording));
        }
        wordings
    })
}

impl Usage {
    fn with(mut self, wordings: Vec<Wording>) -> Self {
        for wording in wordings {
            let mut before = EDGE;
            for word in wording.words().map(|(word, _)| Some(word)).chain([None]) {
                let own = word.map_or(EDGE, token);
                *self.spellings.entry(word.unwrap_or_default()).or_default() += 1.0;
                *self.tokens.entry(own).or_default() += 1.0;
                *self.pairs.entry([before, own]).or_default() += 1.0;
                before = own;
            }
        }
        self
    }

    /// Anything can stand beside an unknown word, as often as it stands anywhere.
    fn times(&self, pair: &[Token]) -> f32 {
        let count = match *pair {
            [UNKNOWN, other] | [other, UNKNOWN] => self.tokens.get(&other),
            _ => self.pairs.get(pair),
        };
        count.copied().unwrap_or_default()
    }

    /// In proportion to the chance of these tokens in a row, the inner ones spelled as `words`.
    fn chance(&self, tokens: &[Token], words: &[&str]) -> f32 {
        let smoothed = |count: Option<&f32>| count.unwrap_or(&0.0) + 1.0;
        let spelled = words.iter().map(|word| {
            smoothed(self.spellings.get(word)) / smoothed(self.tokens.get(&token(word))).powi(2)
        });
        tokens.windows(2).map(|pair| self.times(pair) + 0.02).chain(spelled).product()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        corrected(&Vec::from_iter(text.split(' ').map(String::from))).0.join(" ")
    }

    #[test]
    fn slips_are_repaired_to_what_fits() {
        for (typed, meant) in [
            ("waht colr is teh smal cub", "what color is the small cube"),
            ("how mny cillinders are ther", "how many cylinders are there"),
            ("is ther thing a sall bll", "is the thing a small ball"),
            ("what is the sise of the meal sphree", "what is the size of the metal sphere"),
            (
                "howmany cubes are on the left sise of the redball",
                "how many cubes are on the left side of the red ball",
            ),
        ] {
            assert_eq!(read(typed), meant);
        }
    }

    #[test]
    fn other_words_are_left_alone() {
        for text in [
            "how many black cones are there",
            "is there a van",
            "who is she",
            "are there three 3 pink giraffes",
        ] {
            assert_eq!(read(text), text);
        }
    }
}
