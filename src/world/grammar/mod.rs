//! Makes up questions about a scene: first a program, then words for it.

mod family;
mod nouns;
mod pattern;
mod programs;
mod sentences;

pub use family::Family;

use super::executor::execute;
use super::program::{Answer, Program};
use super::random::Random;
use super::scene::Scene;

pub struct Question {
    pub program: Program,
    pub answer: Answer,
    /// The words and punctuation, each with the node that it expresses, as an index into
    /// [`Program::nodes`].
    pieces: Vec<(&'static str, Option<usize>)>,
}

impl Question {
    /// A question of a family drawn from `mix`. Every scene allows [`Family::ZeroHop`].
    pub fn draw(scene: &Scene, mix: &[(Family, f32)], random: &mut Random) -> Self {
        loop {
            let family = random.pick_weighted(mix);
            if let Some(program) = programs::draw_program(family, scene, random)
                && let Some(outcome) = execute(&program, scene)
            {
                // People keep it short, so everyday wording goes mostly to the simple families.
                let casual = random.chance(match family {
                    Family::TwoHop | Family::ThreeHop | Family::SingleAnd => 0.1,
                    Family::ZeroHop => 0.7,
                    _ if family > Family::CompareInteger => 0.9,
                    _ => 0.3,
                });
                return Self {
                    pieces: word(&program, casual, random),
                    program,
                    answer: outcome.answer,
                };
            }
        }
    }

    /// The words as the tokeniser would split them, with their nodes.
    pub fn words(&self) -> impl Iterator<Item = (&'static str, Option<usize>)> {
        self.pieces.iter().copied().filter(|(piece, _)| !is_punctuation(piece))
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for (piece, _) in &self.pieces {
            if text.ends_with(" a") && piece.starts_with(['a', 'e', 'i', 'o']) && *piece != "one" {
                text.push('n');
            }
            text.push_str(if text.is_empty() || is_punctuation(piece) { "" } else { " " });
            text.push_str(piece);
        }
        text[..1].make_ascii_uppercase();
        text + "?"
    }
}

fn is_punctuation(piece: &str) -> bool {
    matches!(piece, ";" | ",")
}

fn word(
    program: &Program,
    casual: bool,
    random: &mut Random,
) -> Vec<(&'static str, Option<usize>)> {
    let mut writer = nouns::Writer { random, casual, introduced: None, words: Vec::new() };
    writer.question(program);
    let nodes = program.nodes();
    let index_of = |node: &Program| nodes.iter().position(|other| std::ptr::eq(*other, node));
    writer.words.into_iter().map(|(word, node)| (word, node.and_then(index_of))).collect()
}

#[cfg(test)]
mod tests;
