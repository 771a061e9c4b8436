use std::collections::BTreeSet;

use reasonscope_core::input::sentence::Sentence;
use reasonscope_core::input::vocabulary::{QUESTION_TOKENS, UNKNOWN};
use reasonscope_core::random::Random;

use super::*;
use crate::clevr::executor::execute;
use crate::clevr::formats::{QuestionRecord, program_records};
use crate::clevr::program::Answer;
use crate::clevr::sampler::sample_scene;
use crate::clevr::scene::Scene;

fn questions() -> Vec<(Scene, Question)> {
    let mut random = Random::new(5, 0);
    let scenes: Vec<Scene> = (0..88).map(|index| sample_scene(index % 11, &mut random)).collect();
    let ask = |scene: &Scene| (scene.clone(), Question::draw(scene, &Family::MIX, &mut random));
    scenes.iter().cycle().take(15_000).map(ask).collect()
}

#[test]
fn every_family_comes_up_and_its_yes_and_no_are_balanced() {
    let questions = questions();
    for (family, _) in Family::MIX {
        let asked = questions
            .iter()
            .filter(|(scene, q)| scene.objects.len() > 2 && Family::of(&q.program) == family);
        let answers: Vec<_> = asked.map(|(_, question)| question.answer).collect();
        assert!(answers.len() > 150, "{family:?}");
        let [no, yes] =
            [false, true].map(|t| answers.iter().filter(|&&a| a == Answer::Truth(t)).count());
        assert!(yes.abs_diff(no) <= 20 + (yes + no) / 6, "{family:?}: {yes} yes, {no} no");
    }
}

#[test]
fn the_families_and_their_vocabulary_have_the_same_words() {
    let mut used = BTreeSet::new();
    for (_, question) in questions() {
        let tokens = Sentence::parse(&question.wording.text()).unwrap().tokens(QUESTION_TOKENS);
        assert!(!tokens.contains(&UNKNOWN), "{}", question.wording.text());
        assert!(!question.wording.text().contains('<'), "{}", question.wording.text());
        assert_eq!(tokens.len(), question.wording.words().count());
        used.extend(tokens);
    }
    let unused: Vec<_> = (1..QUESTION_TOKENS).filter(|token| !used.contains(token)).collect();
    assert_eq!(unused, [0; 0]);
}

#[test]
fn every_argument_of_a_program_is_put_into_words() {
    for (_, question) in questions() {
        for (index, node) in question.program.nodes().iter().enumerate() {
            let is_said = question.wording.words().any(|(_, of)| of == Some(index));
            assert!(
                is_said || node.function.spelling().1.is_empty(),
                "{}",
                question.wording.text()
            );
        }
    }
}

#[test]
fn closures_compositions_never_come_up() {
    for (_, question) in questions() {
        assert!(
            !held_out::is_closure_composition(&question.program),
            "{}",
            question.wording.text()
        );
    }
}

#[test]
fn every_test_of_generalisation_is_held_out() {
    let mut random = Random::new(6, 0);
    let scene = sample_scene(9, &mut random);
    for test in ClosureTest::ALL {
        let drawn: Vec<_> =
            (0..20).filter_map(|_| Question::draw_closure(test, &scene, &mut random)).collect();
        assert!(drawn.len() > 5 && drawn.iter().all(|q| is_held_out(&q.program)), "{test:?}");
    }
    for _ in 0..20 {
        let novel = Expression::draw_novel(&scene, &mut random).unwrap();
        assert!(is_held_out(&novel.program) && novel.referents.count() == 1);
    }
}

#[test]
fn a_contrast_pair_differs_in_one_argument_and_in_its_referent() {
    let mut random = Random::new(7, 0);
    let scene = sample_scene(8, &mut random);
    for _ in 0..30 {
        let [first, second] = Expression::draw_contrast(&scene, &mut random).unwrap();
        let nodes = first.program.nodes().into_iter().zip(second.program.nodes());
        assert_eq!(nodes.filter(|(a, b)| a.function != b.function).count(), 1);
        assert_ne!(first.referents.only().unwrap(), second.referents.only().unwrap());
    }
}

#[test]
fn written_programs_read_back_and_give_the_stated_answer() {
    for (scene, question) in questions() {
        let record = QuestionRecord {
            id: None,
            question_index: None,
            image_index: 0,
            image_filename: String::new(),
            question: question.wording.text(),
            answer: question.answer.to_string(),
            program: program_records(&question.program),
            template_filename: None,
        };
        let program = record.program().unwrap().unwrap();
        assert_eq!(program, question.program);
        assert_eq!(execute(&program, &scene).unwrap().answer.to_string(), record.answer);
    }
}
