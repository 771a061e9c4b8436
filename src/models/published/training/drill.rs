//! A drill on questions about an object that is known only by its relation to another.
//!
//! "What colour is the ball of the same size as the cube?" can often be guessed from "ball". In "What colour
//! is the other thing of the same size as the cube?", the only way to the answer is through the relation.

use reasonscope_core::random::Random;
use reasonscope_data::clevr::grammar::{Family, Question};
use reasonscope_data::clevr::program::{Function, Program};
use reasonscope_data::clevr::scene::Scene;

/// At a drill's height, every question of its family asks for an attribute, and this share of them do not
/// describe the related object.
const BARE_SHARE: f32 = 0.85;
/// A scene may have no such question.
const TRIES: usize = 20;

#[derive(Clone, Copy)]
pub struct Drill {
    pub family: Family,
    /// The training steps at which it starts, begins to fade, and is over.
    pub steps: [usize; 3],
}

impl Drill {
    /// From 0 to 1.
    pub fn strength(self, step: usize) -> f32 {
        let [start, fading, end] = self.steps;
        let left = if step < start { 0 } else { end.saturating_sub(step) };
        (left as f32 / (end - fading) as f32).min(1.0)
    }

    /// `question`, or another of its family that suits the drill better.
    pub fn apply(
        self,
        mut question: Question,
        (scene, step, casual_share): (&Scene, usize, f32),
        random: &mut Random,
    ) -> Question {
        if Family::of(&question.program) != self.family {
            return question;
        }
        let [may_describe, may_count] =
            [BARE_SHARE, 1.0].map(|it| !random.chance(it * self.strength(step)));
        for _ in 0..TRIES {
            let is_query = matches!(question.program.function, Function::Query(_));
            if (may_describe || !describes_related(&question.program)) && (may_count || is_query) {
                break;
            }
            question = Question::draw_worded(scene, &[(self.family, 1.0)], casual_share, random);
        }
        question
    }
}

fn describes_related(program: &Program) -> bool {
    let functions = Vec::from_iter(program.nodes().iter().map(|node| node.function));
    let is_described = |pair: &[Function]| {
        matches!(pair, [Function::Same(_) | Function::Relate(_), Function::Filter(_)])
    };
    functions.windows(2).any(is_described)
}

#[cfg(test)]
mod tests {
    use reasonscope_data::clevr::sampler::sample_scene;

    use super::*;

    #[test]
    fn a_drill_has_more_queries_about_an_object_that_is_not_described() {
        let mut random = Random::new(1, 0);
        for family in [Family::SameRelate, Family::OneHop] {
            // A small scene may have no question of the family.
            let mix = [(family, 1.0), (Family::ZeroHop, 0.01)];
            let drill = Drill { family, steps: [0, 1, 2] };
            let [without, with] = [2, 0].map(|step| {
                let suited = (0..200).filter(|_| {
                    let scene = sample_scene(4, &mut random);
                    let drawn = Question::draw_worded(&scene, &mix, 0.0, &mut random);
                    let program = drill.apply(drawn, (&scene, step, 0.0), &mut random).program;
                    matches!(program.function, Function::Query(_)) && !describes_related(&program)
                });
                suited.count()
            });
            assert!(2 * with > 3 * without, "{family:?}: {without} and {with} of 200");
        }
    }
}
