use std::collections::BTreeSet;

use super::*;
use crate::photos::Thing;
use crate::photos::lexicon::terms::{Term, terms};
use crate::photos::lexicon::{attribute, thing};

fn photo() -> Photo {
    let one = |name, x, attributes: &[&str], relations: &[(&str, usize)]| Thing {
        attributes: attributes.iter().map(|name| attribute(name).unwrap()).collect(),
        relations: relations.iter().map(|&(name, to)| (name.to_owned(), to)).collect(),
        ..Thing::new(name, [x, x, 10.0, 10.0], [100.0; 2])
    };
    let things = vec![
        one("man", 0.0, &["standing"], &[("wearing", 1)]),
        one("hat", 20.0, &["red", "cloth"], &[]),
        one("dog", 45.0, &["brown", "small"], &[("on", 3)]),
        one("bench", 70.0, &["brown", "wood"], &[]),
        one("dog", 85.0, &["white", "large"], &[]),
        Thing::new("ear", [1.0, 1.0, 2.0, 2.0], [100.0; 2]),
        one("sky", 60.0, &[], &[]),
    ];
    Photo { things, ..Default::default() }
}

fn questions() -> Vec<Question> {
    let (photo, mut random) = (photo(), Random::new(1, 0));
    let mut usage = Usage::of([&photo].into_iter());
    usage.nouns.extend(["cat", "bus", "cup"].map(|name| thing(name).unwrap()));
    (0..60_000).filter_map(|_| Question::draw(&photo, &usage, &mut random)).collect()
}

#[test]
fn every_family_comes_up_in_words_that_the_model_knows() {
    let questions = questions();
    assert_eq!(
        BTreeSet::from_iter(questions.iter().map(|question| question.family)).len(),
        MIX.len()
    );
    for Question { words, steps, .. } in questions {
        assert!(!terms(&words).contains(&Term::Unknown), "{words:?}");
        assert!(steps.iter().all(|step| !step.phrase.is_empty()), "{words:?}");
    }
}

#[test]
fn answers_follow_from_the_annotations() {
    let questions = questions();
    for (text, answer) in [
        ("is there a dog", "yes"),
        ("is there a cat", "no"),
        ("how many dogs are there", "2"),
        ("how many ears does the man have", "1"),
        ("is it indoors or outdoors", "outdoors"),
        ("what color is the hat", "red"),
        ("what is the bench made of", "wood"),
        ("who is wearing the hat", "man"),
        ("is the hat left or right of the bench", "left"),
    ] {
        let asked = questions.iter().filter(|question| question.words.join(" ") == text);
        assert_eq!(
            BTreeSet::from_iter(asked.filter_map(|question| question.answer.as_deref())),
            [answer].into(),
            "{text}"
        );
    }
}
