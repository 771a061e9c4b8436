//! Finds generated scenes for a person's question that came without its own: scenes in which that
//! person's answer is the true one.

use reasonscope_core::input::sentence::Task;
use reasonscope_core::random::Random;

use super::executor::execute;
use super::formats::QuestionRecord;
use super::grammar::is_held_out;
use super::parsed_query::ParsedQuery;
use super::program::Program;
use super::reading::judge;
use super::scene::Scene;
use super::truth::Truth;

const SCENES_PER_QUESTION: usize = 3;
/// Running a program is far quicker than a verdict.
const PROGRAM_TRIES: usize = 400;
const VERDICT_TRIES: usize = 12;
/// For a program that the checker cannot confirm.
const LEAST_CONFIDENCE: f32 = 0.9;

/// The scenes' indices. Each has the program that was written for the question, if that gives the
/// answer there and the checker does not object. The others rest on the checker alone.
pub fn pair<'a>(
    record: &QuestionRecord,
    parsed: Option<&'a ParsedQuery>,
    scenes: &[Scene],
    random: &mut Random,
) -> Vec<(usize, Option<&'a Program>)> {
    let verdict = |scene: usize| match judge(&record.question, Task::Answer, &scenes[scene]).truth {
        Truth::Known(truth) => Some(truth.accepts(&record.answer)),
        _ => None,
    };
    let mut draw = |tries: usize| Vec::from_iter((0..tries).map(|_| random.below(scenes.len())));
    if let Some(ParsedQuery { program, confidence, .. }) = parsed {
        if is_held_out(program) {
            return Vec::new();
        }
        let gives_answer = |&index: &usize| {
            execute(program, &scenes[index])
                .is_some_and(|it| it.text(&scenes[index]) == record.answer)
        };
        let fitting =
            draw(PROGRAM_TRIES).into_iter().filter(gives_answer).take(SCENES_PER_QUESTION);
        let fitting = Vec::from_iter(fitting.map(|scene| (scene, verdict(scene))));
        let any_is = |agrees: bool| fitting.iter().any(|it| it.1 == Some(agrees));
        if !fitting.is_empty() && !any_is(false) && (any_is(true) || *confidence > LEAST_CONFIDENCE)
        {
            return fitting.into_iter().map(|(scene, _)| (scene, Some(program))).collect();
        }
    }
    let confirmed = draw(VERDICT_TRIES).into_iter().filter(|&scene| verdict(scene) == Some(true));
    confirmed.take(SCENES_PER_QUESTION).map(|scene| (scene, None)).collect()
}

#[cfg(test)]
mod tests {
    use reasonscope_core::input::sentence::Sentence;
    use serde_json::json;

    use super::*;
    use crate::clevr::attributes::Value::*;
    use crate::clevr::program::Function::{Count, Filter};
    use crate::clevr::testing::scene_of;

    #[test]
    fn a_question_gets_scenes_that_give_its_answer_and_keeps_only_a_right_program() {
        let [cube, ball] =
            [Cube, Sphere].map(|shape| scene_of(&[([Large, Red, Metal, shape], [0.0; 2])]));
        let text = "How many cubes are there?";
        let record = json!({ "image_filename": "lost.png", "question": text, "answer": 1 });
        let (record, scenes) = (serde_json::from_value(record).unwrap(), [ball, cube]);
        for (counted, is_kept) in [(Cube, true), (Sphere, false)] {
            let program = Program::scene().then(Filter(counted)).then(Count);
            let parsed = ParsedQuery::given(Sentence::parse(text).unwrap(), program).unwrap();
            let pairs = pair(&record, Some(&parsed), &scenes, &mut Random::new(0, 0));
            assert_eq!(pairs, [(1, is_kept.then_some(&parsed.program)); SCENES_PER_QUESTION]);
        }
    }
}
