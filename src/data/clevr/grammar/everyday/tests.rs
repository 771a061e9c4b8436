use std::collections::{BTreeMap, BTreeSet};

use reasonscope_core::input::sentence::{Sentence, Task};
use reasonscope_core::input::vocabulary::{CLEVR_TOKENS, TOKENS, UNKNOWN, is_filler, token};

use super::*;
use crate::clevr::program::Answer;
use crate::clevr::reading::judge;
use crate::clevr::sampler::sample_scene;
use crate::clevr::symbols::{Slot, Symbol};
use crate::clevr::truth::Truth;

fn drawn(
    count: usize,
    draw: impl Fn(&Scene, &mut Random) -> Option<Question>,
) -> Vec<(Scene, Question)> {
    let random = &mut Random::new(3, 0);
    let scenes = Vec::from_iter((0..80).map(|index| sample_scene(3 + index % 8, random)));
    let ask = |scene: &Scene| Some((scene.clone(), draw(scene, random)?));
    scenes.iter().cycle().take(count).filter_map(ask).collect()
}

fn leaves() -> impl Iterator<Item = &'static Piece> {
    RULES.values().flat_map(|rule| &rule.lines).flat_map(|line| Piece::leaves(&line.pattern))
}

#[test]
fn the_rules_that_are_named_are_the_rules_that_exist() {
    let named = leaves().filter_map(|leaf| match leaf {
        Piece::Phrase { rule, .. } => Some(*rule),
        _ => None,
    });
    assert_eq!(
        BTreeSet::from_iter(named.chain(["kind", "opening", "closing"])),
        BTreeSet::from_iter(RULES.keys().copied())
    );
}

#[test]
fn the_patterns_and_the_vocabulary_have_the_same_words() {
    let words = Vec::from_iter(leaves().filter_map(|leaf| match leaf {
        Piece::Word(word) if *word != "*" && !is_punctuation(word) => Some(*word),
        _ => None,
    }));
    let unknown = words.iter().filter(|word| token(word) == UNKNOWN && !is_filler(word));
    let unused = (CLEVR_TOKENS..TOKENS).filter(|&it| words.iter().all(|word| token(word) != it));
    assert_eq!((BTreeSet::from_iter(unknown), Vec::from_iter(unused)), Default::default());
}

#[test]
fn a_transcript_fills_its_slots_and_points_at_words_of_the_sentence() {
    for (_, Question { program, wording, .. }) in drawn(20_000, draw) {
        let (text, mut open) = (wording.text(), vec![Slot::Question]);
        let words = Sentence::parse(&text).unwrap().words.len();
        assert_eq!(words, wording.words().count(), "{text}");
        for (key, symbol) in wording.transcript.unwrap() {
            let opened = open.pop().and_then(|slot| slot.filled_by(symbol));
            open.extend(opened.unwrap_or_else(|| panic!("{text}")).iter().rev());
            assert_eq!(key.is_none(), symbol == Symbol::Apply(Function::Scene), "{text}");
        }
        assert!(open.is_empty() && !is_held_out(&program), "{text}");
    }
}

#[test]
fn yes_and_no_are_balanced_in_each_kind_that_has_both() {
    for kind in TESTED_KINDS.into_iter().filter(|kind| *kind != "absent-things") {
        let questions = drawn(2000, |scene, random| draw_kind(&RULES, kind, true, scene, random));
        let [no, yes] = [false, true].map(|truth| {
            questions.iter().filter(|(_, question)| question.answer == Answer::Truth(truth)).count()
        });
        assert!(questions.len() > 1000, "{kind}");
        assert!(yes.abs_diff(no) <= 20 + (yes + no) / 4, "{kind}: {yes} yes, {no} no");
    }
}

/// The checker has a grammar of its own, so this holds each to the other. They still differ on a few
/// terse sentences, and where "the thing between" fits several objects loosely and none strictly.
#[test]
fn the_checker_agrees_wherever_it_gives_a_verdict() {
    let (mut verdicts, mut disputes) = (0, BTreeMap::new());
    for (scene, Question { program, wording, .. }) in drawn(6000, draw) {
        let answer = execute(&program, &scene).unwrap().text(&scene);
        if let Truth::Known(truth) = judge(&wording.text(), Task::Answer, &scene).truth {
            verdicts += 1;
            if !truth.accepts(&answer) {
                disputes.insert(wording.text(), (answer, truth.text));
            }
        }
    }
    assert!(verdicts > 2000 && disputes.len() * 100 < verdicts, "of {verdicts}: {disputes:#?}");
}

#[test]
fn every_tested_kind_has_unseen_wording() {
    for kind in TESTED_KINDS {
        assert!(include_str!("patterns/unseen.txt").contains(&format!("\n{kind}:\n")));
        assert!(drawn(400, |scene, random| draw_unseen(kind, scene, random)).len() > 150, "{kind}");
    }
}
