//! Checks the word counts that the typo repairer stores against the grammar that they describe.

use std::collections::BTreeMap;

use reasonscope_core::input::vocabulary::{spellings, token};
use reasonscope_core::random::Random;

use super::{Expression, Family, Question, Wording, everyday};
use crate::clevr::sampler::sample_scene;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../core/input/word_counts.txt");
const EDGE: &str = ".";

fn sample_wordings() -> Vec<Wording> {
    let (mut wordings, random) = (Vec::new(), &mut Random::new(0, 0));
    for _ in 0..40 {
        let scene = sample_scene(6, random);
        wordings.extend((0..30).map(|_| Question::draw(&scene, &Family::MIX, random).wording));
        for draw in [Expression::draw, Expression::draw_plain].repeat(3) {
            wordings.extend(draw(&scene, random).map(|expression| expression.wording));
        }
        wordings.extend((0..30).filter_map(|_| Some(everyday::draw(&scene, random)?.wording)));
    }
    wordings
}

/// A token is written as the first of its spellings.
fn token_name(word: &str) -> &'static str {
    let first = || spellings().find(|first| token(first) == token(word));
    if word == EDGE { EDGE } else { first().unwrap_or("<unknown>") }
}

#[test]
fn the_stored_word_counts_are_the_grammars() {
    let mut counts = BTreeMap::<String, usize>::new();
    for wording in sample_wordings() {
        let mut before = EDGE;
        for word in wording.words().map(|(word, _)| word).chain([EDGE]) {
            let name = token_name(word);
            *counts.entry(word.to_owned()).or_default() += 1;
            *counts.entry(format!("{before} {name}")).or_default() += 1;
            before = name;
        }
    }
    let text = String::from_iter(counts.iter().map(|(words, count)| format!("{count} {words}\n")));
    if std::env::var_os("REWRITE_WORD_COUNTS").is_some() {
        fs_err::write(FILE, &text).unwrap();
    }
    assert!(
        fs_err::read_to_string(FILE).unwrap() == text,
        "{FILE} is stale. To rewrite it: REWRITE_WORD_COUNTS=1 cargo test -p reasonscope-data word_counts"
    );
}
