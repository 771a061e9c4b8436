//! A drill on questions that cannot be answered without looking at two objects in turn.
//!
//! "What colour is the ball of the same size as the cube?" can often be guessed from "ball". In "What colour
//! is the other thing of the same size as the cube?", the only way to the answer is through the cube.

use reasonscope_core::random::Random;
use reasonscope_data::clevr::grammar::{Family, Question};
use reasonscope_data::clevr::program::{Function, Program};
use reasonscope_data::clevr::scene::Scene;

/// At the drill's height, every "same … as" question asks for an attribute, and this share of them do not
/// describe what matches.
const BARE_SHARE: f32 = 0.85;
/// A scene may have no such question.
const TRIES: usize = 20;

/// `question`, or another of its family that suits the drill better. `strength` is from 0 to 1.
pub fn drilled(
    mut question: Question,
    scene: &Scene,
    [strength, casual_share]: [f32; 2],
    random: &mut Random,
) -> Question {
    if strength == 0.0 || Family::of(&question.program) != Family::SameRelate {
        return question;
    }
    let [may_describe, may_count] = [BARE_SHARE, 1.0].map(|it| !random.chance(it * strength));
    for _ in 0..TRIES {
        let is_query = matches!(question.program.function, Function::Query(_));
        if (may_describe || !describes_match(&question.program)) && (may_count || is_query) {
            break;
        }
        question = Question::draw_worded(scene, &[(Family::SameRelate, 1.0)], casual_share, random);
    }
    question
}

fn describes_match(program: &Program) -> bool {
    let functions = Vec::from_iter(program.nodes().iter().map(|node| node.function));
    functions.windows(2).any(|pair| matches!(pair, [Function::Same(_), Function::Filter(_)]))
}

#[cfg(test)]
mod tests {
    use reasonscope_data::clevr::sampler::sample_scene;

    use super::*;

    #[test]
    fn a_drill_has_mostly_queries_about_a_match_that_is_not_described() {
        let mut random = Random::new(1, 0);
        let [without, with] = [0.0, 1.0].map(|strength| {
            let suited = (0..200).filter(|_| {
                let scene = sample_scene(4, &mut random);
                let drawn =
                    Question::draw_worded(&scene, &[(Family::SameRelate, 1.0)], 0.0, &mut random);
                let Question { program, .. } = drilled(drawn, &scene, [strength, 0.0], &mut random);
                matches!(program.function, Function::Query(_)) && !describes_match(&program)
            });
            suited.count()
        });
        assert!(without < 80 && with > 120, "{without} and {with} of 200");
    }
}
