//! The questions and referring expressions that LG-NMN's two halves are trained on.

use reasonscope_core::input::sentence::{MAX_WORDS, Task};
use reasonscope_core::random::Random;
use reasonscope_data::clevr::attributes::Attribute;
use reasonscope_data::clevr::executor::{Objects, select};
use reasonscope_data::clevr::grammar::{
    Expression, Family, Question, Wording, everyday, is_held_out,
};
use reasonscope_data::clevr::parsed_query::MAX_MODULES;
use reasonscope_data::clevr::program::{Answer, Function, Program};
use reasonscope_data::clevr::scene::Scene;
use reasonscope_data::clevr::syllabus::Syllabus;

pub struct Utterance {
    pub program: Program,
    pub wording: Wording,
    /// None for an expression.
    pub answer: Option<Answer>,
}

#[derive(Clone, Copy)]
enum Source {
    Families,
    /// Two objects seldom share a colour, so matching colours takes more examples than the rest.
    ColorMatching,
    Nested,
    RefPlus,
    Plain,
    Everyday,
}

const CLEVR_MIX: [(Source, f32); 5] = [
    (Source::Families, 48.0),
    // Three in four of these are about another attribute, and are drawn again.
    (Source::ColorMatching, 80.0),
    (Source::Nested, 14.0),
    (Source::RefPlus, 17.0),
    (Source::Plain, 11.0),
];

const EVERYDAY_MIX: [(Source, f32); 6] = [
    (Source::Families, 32.0),
    (Source::ColorMatching, 32.0),
    (Source::Nested, 10.0),
    (Source::RefPlus, 20.0),
    (Source::Plain, 7.0),
    (Source::Everyday, 85.0),
];

impl Utterance {
    /// Never one that a generalisation test holds out.
    pub fn draw(scene: &Scene, syllabus: Syllabus, random: &mut Random) -> Self {
        let mix = if syllabus.is_clevr() { &CLEVR_MIX[..] } else { &EVERYDAY_MIX };
        let asked =
            |Question { program, answer, wording }| Self { program, wording, answer: Some(answer) };
        let said = |Expression { program, wording, .. }| Self { program, wording, answer: None };
        let mut drawn = std::iter::repeat_with(|| match random.pick_weighted(mix) {
            Source::Families => Some(asked(Question::draw(scene, &Family::MIX, random))),
            Source::ColorMatching => {
                let families =
                    [(Family::SameRelate, 3.0), (Family::Comparison, 2.0), (Family::ZeroHop, 0.01)];
                Some(asked(Question::draw(scene, &families, random))).filter(Self::matches_colors)
            }
            Source::Nested => Question::draw_nested(scene, random).map(asked),
            Source::RefPlus => Expression::draw(scene, random).map(said),
            Source::Plain => Expression::draw_plain(scene, random).map(said),
            Source::Everyday => everyday::draw(scene, random).map(asked),
        });
        let is_usable = |Self { program, wording, .. }: &Self| {
            program.nodes().len() <= MAX_MODULES
                && wording.words().count() <= MAX_WORDS
                && !is_held_out(program)
                && (syllabus.is_clevr() || !everyday::is_superseded(program, wording))
        };
        drawn.find_map(|utterance| utterance.filter(is_usable)).expect("the draws never end")
    }

    /// Whether it is an expression that matches nothing, because it goes by an object that is missing.
    pub fn loses_its_way_in(&self, scene: &Scene) -> bool {
        let nodes = self.program.nodes();
        let first_failure = nodes.iter().find(|node| select(node, scene).is_none());
        self.answer.is_none()
            && nodes.iter().all(|node| node.function.arity() < 2)
            && first_failure
                .is_some_and(|node| select(&node.inputs[0], scene) == Some(Objects::default()))
    }

    fn matches_colors(&self) -> bool {
        let by_color = [Function::Same, Function::Equal].map(|of| of(Attribute::Color));
        self.program.nodes().iter().any(|node| by_color.contains(&node.function))
    }

    pub fn task(&self) -> Task {
        if self.answer.is_some() { Task::Answer } else { Task::Refer }
    }
}
