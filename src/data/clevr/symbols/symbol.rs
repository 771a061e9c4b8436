//! The symbols, and the slots that each may fill.

use std::sync::LazyLock;

use strum::{IntoStaticStr, VariantArray};

use crate::clevr::attributes::{Attribute, Value};
use crate::clevr::function::{Comparison, RANKS};
use crate::clevr::program::{Function, NUMBERS};
use crate::clevr::scene::Direction;
use crate::clevr::syllabus::Syllabus;

#[derive(Clone, Copy, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Symbol {
    Apply(Function),
    /// "Is the cube red?": `all`, of one object.
    Is(Value),
    /// "Are there more cubes or balls?": `commonest`, in the attribute that the two differ in.
    WhichOfTwo,
    /// An ordinal's two arguments are two symbols, because they are two words.
    Rank(u8),
    /// The first, from the other side.
    Last,
    From(Direction),

    // The everyday syllabus adds the rest.
    /// "Is the cube bigger than the ball?": whether one object is in a set.
    Holds,
    /// "Is the cube left or right of the ball?": `choose`, on whether it lies in this direction.
    Whether(Direction),
    /// As `WhichOfTwo`, with `majority` or `rarest`.
    MoreOf,
    FewerOf,
    /// `count_is` and `occurring`, whose number is a symbol of its own.
    Compare(Comparison),
    Occurs(Attribute),
    Number(u8),
    /// "Which is closer to the ball, the cube or the cylinder?": the candidates follow the anchor.
    NearestOf,
    FarthestOf,
}

/// Weights depend on this order.
pub static SYMBOLS: LazyLock<Vec<Symbol>> =
    LazyLock::new(|| [Symbol::of_clevr(), Symbol::of_everyday()].concat());

impl Symbol {
    /// How many of [`SYMBOLS`] a generator has.
    pub fn count(syllabus: Syllabus) -> usize {
        if syllabus.is_clevr() { Self::of_clevr().len() } else { SYMBOLS.len() }
    }

    fn of_clevr() -> Vec<Self> {
        let written =
            Function::of_clevr().filter(|f| !matches!(f, Function::Unique | Function::Ordinal(..)));
        (written.map(Self::Apply))
            .chain(Value::ALL.map(Self::Is))
            .chain((1..=RANKS.len() as u8).map(Self::Rank))
            .chain(Direction::ALL.map(Self::From))
            .chain([Self::WhichOfTwo, Self::Last])
            .collect()
    }

    fn of_everyday() -> Vec<Self> {
        use Function::{Choose, CountIs, Majority, Occurring};
        let mut symbols =
            vec![Self::Holds, Self::MoreOf, Self::FewerOf, Self::NearestOf, Self::FarthestOf];
        symbols.extend(Function::of_everyday().filter_map(|function| match function {
            Choose(direction) => Some(Self::Whether(direction)),
            CountIs(..) | Occurring(..) | Majority(_) => None,
            _ => Some(Self::Apply(function)),
        }));
        symbols.extend(Comparison::VARIANTS.iter().copied().map(Self::Compare));
        symbols.extend(Attribute::ALL.map(Self::Occurs));
        symbols.extend((0..NUMBERS as u8).map(Self::Number));
        symbols
    }
}

/// A place in a program that waits for a symbol. The decoder is told the slots and not the symbols
/// that filled them, so it cannot tell `relate` from `same`, and treats the two alike.
#[derive(Clone, Copy, Debug, PartialEq, VariantArray)]
pub enum Slot {
    Question,
    Expression,
    /// What a question is about.
    Set,
    Object,
    /// The rest of a description.
    Rest,
    /// The rest, up to the side that its ordinal counts from.
    Ranked,
    /// What something is left of, next to or the same as.
    Anchor,
    FirstObject,
    SecondObject,
    FirstSet,
    SecondSet,
    Either,
    Or,
    Both,
    And,

    // The everyday syllabus adds the rest.
    Number,
    /// The two parts of "is the cube | bigger than the ball".
    Subject,
    Property,
    Excepted,
    /// What something is between.
    Pair,
    Candidates,
}

impl Slot {
    /// Those that a generator has.
    pub fn of(syllabus: Syllabus) -> &'static [Self] {
        if syllabus.is_clevr() { &Self::VARIANTS[..=Self::And as usize] } else { Self::VARIANTS }
    }

    /// The slots that `symbol` opens when it fills this one. None if it may not stand here.
    pub fn filled_by(self, symbol: Symbol) -> Option<&'static [Self]> {
        match (self, symbol) {
            (Self::Question, _) => Self::of_question(symbol),
            (Self::Number, Symbol::Number(_)) => Some(&[]),
            (Self::Ranked, Symbol::From(_)) => Some(&[Self::Rest]),
            (Self::Ranked, Symbol::Apply(Function::Filter(_))) => Some(&[Self::Ranked]),
            (Self::Number | Self::Ranked, _) => None,
            _ => Self::of_description(symbol),
        }
    }

    fn of_question(symbol: Symbol) -> Option<&'static [Self]> {
        use Function::*;
        Some(match symbol {
            Symbol::Is(_) | Symbol::Apply(Query(_) | Side(_)) => &[Self::Object],
            Symbol::Whether(_) | Symbol::Apply(Equal(_) | Sizes) => {
                &[Self::FirstObject, Self::SecondObject]
            }
            Symbol::Apply(function) if function.joins_answers() => {
                &[Self::FirstSet, Self::SecondSet]
            }
            Symbol::Apply(function) if function.answers() => &[Self::Set],
            Symbol::WhichOfTwo | Symbol::MoreOf | Symbol::FewerOf => &[Self::Set],
            Symbol::Compare(_) | Symbol::Occurs(_) => &[Self::Number, Self::Set],
            Symbol::Holds => &[Self::Subject, Self::Property],
            _ => return None,
        })
    }

    fn of_description(symbol: Symbol) -> Option<&'static [Self]> {
        use Function::*;
        Some(match symbol {
            Symbol::Rank(_) | Symbol::Last => &[Self::Ranked],
            Symbol::NearestOf | Symbol::FarthestOf => &[Self::Anchor, Self::Candidates],
            Symbol::Apply(Scene) => &[],
            Symbol::Apply(Relate(_) | Relation(_) | Same(_) | Nearest | Farthest) => {
                &[Self::Anchor]
            }
            Symbol::Apply(Between | Midway) => &[Self::Pair],
            Symbol::Apply(Union) => &[Self::Either, Self::Or],
            Symbol::Apply(Intersect) => &[Self::Both, Self::And],
            Symbol::Apply(Except) => &[Self::Excepted, Self::Rest],
            Symbol::Apply(function) if !function.answers() => &[Self::Rest],
            _ => return None,
        })
    }
}
