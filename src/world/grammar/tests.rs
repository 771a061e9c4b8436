use std::collections::BTreeSet;

use super::*;
use crate::input::sentence::Sentence;
use crate::input::vocabulary::{QUESTION_TOKENS, UNKNOWN};
use crate::world::clevr::{QuestionRecord, program_records};
use crate::world::program::Function;
use crate::world::sampler::sample_scene;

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
fn the_grammar_and_the_vocabulary_have_the_same_words() {
    let mut used = BTreeSet::new();
    for (_, question) in questions() {
        let tokens = Sentence::parse(&question.text()).unwrap().tokens(QUESTION_TOKENS);
        assert!(!tokens.contains(&UNKNOWN), "{}", question.text());
        assert!(!question.text().contains('<'), "{}", question.text());
        assert_eq!(tokens.len(), question.words().count());
        used.extend(tokens);
    }
    let unused: Vec<_> = (1..QUESTION_TOKENS).filter(|token| !used.contains(token)).collect();
    assert_eq!(unused, [0; 0]);
}

#[test]
fn every_argument_of_a_program_is_put_into_words() {
    for (_, question) in questions() {
        for (index, node) in question.program.nodes().iter().enumerate() {
            let is_said = question.words().any(|(_, of)| of == Some(index));
            assert!(is_said || node.function.spelling().1.is_none(), "{}", question.text());
        }
    }
}

#[test]
fn closures_compositions_never_come_up() {
    use Function::*;
    for (_, question) in questions() {
        let functions: Vec<_> = question.program.nodes().iter().map(|node| node.function).collect();
        let matches_attribute = functions.iter().any(|f| matches!(f, Same(_)));
        let does_more =
            functions.iter().any(|f| matches!(f, Relate(_) | Union | Intersect | Equal(_)));
        assert!(!(matches_attribute && does_more), "{}", question.text());
    }
}

#[test]
fn written_programs_read_back_and_give_the_stated_answer() {
    for (scene, question) in questions() {
        let record = QuestionRecord {
            question_index: None,
            image_index: 0,
            image_filename: String::new(),
            question: question.text(),
            answer: question.answer.to_string(),
            program: program_records(&question.program),
        };
        let program = record.program().unwrap().unwrap();
        assert_eq!(program, question.program);
        assert_eq!(execute(&program, &scene).unwrap().answer.to_string(), record.answer);
    }
}
