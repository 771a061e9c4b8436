//! Makes up questions and referring expressions about a scene: first a program, then words for it.

mod closure;
mod contrast;
mod expressions;
mod family;
mod held_out;
mod nesting;
mod nouns;
pub mod pattern;
mod programs;
mod qualifiers;
mod sentences;
mod wording;

pub use closure::ClosureTest;
pub use family::Family;
pub use held_out::is_held_out;
pub use wording::Wording;

use super::executor::{Objects, execute, select};
use super::program::{Answer, Program};
use super::random::Random;
use super::scene::Scene;
use nesting::Freedom;
use wording::Style;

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
            if let Some(question) = Self::worded(program, scene, casual_chance, random) {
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

    fn worded(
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

    fn worded(program: Program, scene: &Scene, style: Style, random: &mut Random) -> Option<Self> {
        let referents = select(&program, scene)?;
        Some(Self { wording: Wording::of(&program, style, random), program, referents })
    }
}

#[cfg(test)]
mod tests;
