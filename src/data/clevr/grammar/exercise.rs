//! Kinds of question that are short enough for a small model to learn in minutes.

use reasonscope_core::random::Random;
use serde::{Deserialize, Serialize};
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

use super::family::Family;
use super::queries::Question;
use crate::clevr::attributes::Attribute;
use crate::clevr::executor::select;
use crate::clevr::program::{Function, Program};
use crate::clevr::scene::Scene;

const TRIES: usize = 20;

/// Each has a title and an example.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Serialize,
    Deserialize,
    EnumMessage,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Exercise {
    #[strum(message = "One word picks the object", detailed_message = "What color is the cube?")]
    OneWord,
    #[strum(message = "Counting and finding", detailed_message = "How many red things are there?")]
    Counting,
    #[strum(message = "Several words", detailed_message = "How many small red cubes are there?")]
    SeveralWords,
    #[strum(message = "A relation", detailed_message = "Is there a ball left of the cube?")]
    Relation,
    #[strum(message = "“The same as”", detailed_message = "What has the same size as the cube?")]
    SameAs,
}

impl Exercise {
    /// In CLEVR's wording. A scene that does not suit the exercise gets a simpler question.
    pub fn draw(self, scene: &Scene, random: &mut Random) -> Question {
        let family = match self {
            Self::OneWord | Self::Counting => {
                return one_word(scene, self == Self::Counting || !has_odd_one(scene), random);
            }
            Self::SeveralWords => Family::ZeroHop,
            Self::Relation => Family::OneHop,
            Self::SameAs => Family::SameRelate,
        };
        Question::draw_worded(scene, &[(family, 1.0), (Family::ZeroHop, 0.03)], 0.0, random)
    }
}

/// Whether one word picks out some object.
fn has_odd_one(scene: &Scene) -> bool {
    Attribute::ALL.iter().flat_map(|attribute| attribute.values()).any(|&value| {
        let set = Program::scene().then(Function::Filter(value));
        select(&set, scene).is_some_and(|selected| selected.count() == 1)
    })
}

/// It asks for an attribute, or if it `counts`, as often for a count as whether there is any.
fn one_word(scene: &Scene, counts: bool, random: &mut Random) -> Question {
    loop {
        // The kind and a yes-or-no answer are settled first, so that rejections cannot skew them.
        let (kind, is_there) = (if counts { random.below(2) } else { 2 }, random.chance(0.5));
        let program = (0..TRIES).find_map(|_| {
            let [named, asked] = [(); 2].map(|()| random.pick(&Attribute::ALL));
            let set = Program::scene().then(Function::Filter(random.pick(named.values())));
            let count = select(&set, scene)?.count();
            match kind {
                0 => Some(set.then(Function::Count)),
                1 => ((count > 0) == is_there).then(|| set.then(Function::Exist)),
                _ => (count == 1 && named != asked)
                    .then(|| set.then(Function::Unique).then(Function::Query(asked))),
            }
        });
        if let Some(question) = Question::worded(program, scene, 0.0, random) {
            return question;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clevr::program::Answer;
    use crate::clevr::sampler::sample_scene;

    #[test]
    fn one_word_questions_have_one_filter_and_no_answer_that_is_worth_guessing() {
        let random = &mut Random::new(0, 0);
        let scenes = Vec::from_iter((1..=10).map(|count| sample_scene(count, random)));
        let questions = Vec::from_iter(
            (0..1000).map(|at| Exercise::VARIANTS[at / 500].draw(&scenes[at % 10], random)),
        );
        for Question { program, .. } in &questions {
            let filters = program
                .nodes()
                .into_iter()
                .filter(|node| matches!(node.function, Function::Filter(_)));
            assert_eq!(filters.count(), 1, "{program}");
        }
        let [no, yes] = [false, true]
            .map(|truth| questions.iter().filter(|it| it.answer == Answer::Truth(truth)).count());
        assert!(no > 80 && yes > 80, "{no} no, {yes} yes");
    }

    #[test]
    fn a_scene_of_twins_gets_a_question_that_needs_no_single_object() {
        let random = &mut Random::new(0, 0);
        let mut scene = sample_scene(1, random);
        scene.objects.push(scene.objects[0].clone());
        let function = Exercise::OneWord.draw(&scene, random).program.function;
        assert!(matches!(function, Function::Count | Function::Exist));
    }
}
