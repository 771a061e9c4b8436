//! Makes up questions and referring expressions about a scene: first a program, then words for it.

mod closure;
mod contrast;
pub mod everyday;
mod exercise;
mod expressions;
mod family;
mod held_out;
mod nesting;
mod nouns;
pub mod pattern;
mod programs;
mod qualifiers;
mod queries;
mod sentences;
mod wording;

pub use self::closure::ClosureTest;
pub use self::exercise::Exercise;
pub use self::family::Family;
pub use self::held_out::is_held_out;
pub use self::queries::{Expression, Question};
pub use self::wording::Wording;

#[cfg(test)]
mod tests;
#[cfg(test)]
mod word_counts;
