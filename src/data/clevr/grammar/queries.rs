//! A question or a referring expression: its program, its result on a scene, and its words.

use reasonscope_core::random::Random;

use super::closure::ClosureTest;
use super::family::Family;
use super::nesting::{self, Freedom};
use super::programs;
use super::wording::{Style, Wording};
use crate::clevr::executor::{Objects, execute, select};
use crate::clevr::formats::{QuestionRecord, program_records};
use crate::clevr::program::{Answer, Program};
use crate::clevr::scene::Scene;

pub struct Question {
    pub program: Program,
    pub answer: Answer,
    pub wording: Wording,
}

pub struct Expression {
    pub program: Program,
    pub referents: Objects,
    pub wording: Wording,
}

impl Question {
    /// A question of a family drawn from `mix`. Every scene allows [`Family::ZeroHop`].
    pub fn draw(scene: &Scene, mix: &[(Family, f32)], random: &mut Random) -> Self {
        Self::draw_worded(scene, mix, 1.0, random)
    }

    /// The same, with everyday wording only `casual` times as often.
    pub fn draw_worded(
        scene: &Scene,
        mix: &[(Family, f32)],
        casual: f32,
        random: &mut Random,
    ) -> Self {
        loop {
            let family = random.pick_weighted(mix);
            // People keep it short, so everyday wording goes mostly to the simple families.
            let casual_chance = match family {
                Family::TwoHop | Family::ThreeHop | Family::SingleAnd => 0.1,
                Family::ZeroHop => 0.7,
                _ if family > Family::CompareInteger => 0.9,
                _ => 0.3,
            };
            let program = programs::draw_program(family, scene, random);
            if let Some(question) = Self::worded(program, scene, casual * casual_chance, random) {
                return question;
            }
        }
    }

    /// A question that nests its descriptions in ways that no family does.
    pub fn draw_nested(scene: &Scene, random: &mut Random) -> Option<Self> {
        Self::worded(nesting::draw_nested_question(scene, random), scene, 0.3, random)
    }

    pub fn draw_closure(test: ClosureTest, scene: &Scene, random: &mut Random) -> Option<Self> {
        Self::worded(test.draw(scene, random), scene, 0.0, random)
    }

    /// As a file has it. `image` is an index and a file name.
    pub fn record(&self, scene: &Scene, image: (usize, &str)) -> QuestionRecord {
        QuestionRecord {
            id: None,
            question_index: None,
            image_index: image.0,
            image_filename: image.1.to_owned(),
            question: self.wording.text(),
            answer: execute(&self.program, scene).map(|it| it.text(scene)).unwrap_or_default(),
            program: program_records(&self.program),
            template_filename: None,
        }
    }

    pub(super) fn worded(
        program: Option<Program>,
        scene: &Scene,
        casual_chance: f32,
        random: &mut Random,
    ) -> Option<Self> {
        let program = program?;
        let answer = execute(&program, scene)?.answer;
        let style = if random.chance(casual_chance) { Style::Casual } else { Style::Clevr };
        Some(Self { wording: Wording::of(&program, style, random), program, answer })
    }
}

impl Expression {
    /// An expression as CLEVR-Ref+ makes and words them. It matches at least one object.
    pub fn draw(scene: &Scene, random: &mut Random) -> Option<Self> {
        let program = nesting::draw_expression(scene, Freedom::RefPlus, random)?;
        Self::worded(program, scene, Style::RefPlus, random).filter(|e| e.referents.count() > 0)
    }

    /// An expression as people type them. It may match nothing.
    pub fn draw_plain(scene: &Scene, random: &mut Random) -> Option<Self> {
        let program = nesting::draw_expression(scene, Freedom::Everyday, random)?;
        Self::worded(program, scene, random.pick(&[Style::Clevr, Style::Casual]), random)
    }

    /// A set-valued program, in CLEVR-Ref+'s words or in CLEVR's.
    pub fn of(program: Program, scene: &Scene, random: &mut Random) -> Option<Self> {
        Self::worded(program, scene, random.pick(&[Style::RefPlus, Style::Clevr]), random)
    }

    pub(super) fn worded(
        program: Program,
        scene: &Scene,
        style: Style,
        random: &mut Random,
    ) -> Option<Self> {
        let referents = select(&program, scene)?;
        Some(Self { wording: Wording::of(&program, style, random), program, referents })
    }
}
