//! The program generator's language: a program as a list of symbols, each before its operands.
//!
//! A description's symbols come in the order of its words, and end in where its objects come from:
//! "the big cube left of the ball" is `large cube relate[left] sphere scene`. A `unique`, and the
//! `count` or `query` under a comparison, follow from the types and are never written.

mod build;
mod symbol;

pub use self::build::{Built, build};
pub use self::symbol::{SYMBOLS, Slot, Symbol};
