//! The program generator's language: a program as a list of symbols, each before its operands.
//!
//! A description's symbols come in the order of its words, and end in where its objects come from:
//! "the big cube left of the ball" is `large cube relate[left] sphere scene`. A `unique`, and the
//! `count` or `query` under a comparison, follow from the types and are never written.

use std::sync::LazyLock;

use reasonscope_data::clevr::attributes::{Attribute, Value};
use reasonscope_data::clevr::function::RANKS;
use reasonscope_data::clevr::program::{Function, Program};
use reasonscope_data::clevr::scene::Direction;

use reasonscope_core::math::sort_by_number;

#[derive(Clone, Copy, Debug, PartialEq)]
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
}

/// Weights depend on this order.
pub static SYMBOLS: LazyLock<Vec<Symbol>> = LazyLock::new(|| {
    let written =
        Function::all().filter(|f| !matches!(f, Function::Unique | Function::Ordinal(..)));
    (written.map(Symbol::Apply))
        .chain(Value::ALL.map(Symbol::Is))
        .chain((1..=RANKS.len() as u8).map(Symbol::Rank))
        .chain(Direction::ALL.map(Symbol::From))
        .chain([Symbol::WhichOfTwo, Symbol::Last])
        .collect()
});

/// A place in a program that waits for a symbol. The decoder is told the slots and not the symbols
/// that filled them, so it cannot tell `relate` from `same`, and treats the two alike.
#[derive(Clone, Copy, Debug, PartialEq)]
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
}

impl Slot {
    #[rustfmt::skip]
    pub const ALL: [Self; 15] = [
        Self::Question, Self::Expression, Self::Set, Self::Object, Self::Rest, Self::Ranked,
        Self::Anchor, Self::FirstObject, Self::SecondObject, Self::FirstSet, Self::SecondSet,
        Self::Either, Self::Or, Self::Both, Self::And,
    ];

    /// The slots that `symbol` opens when it fills this one. None if it may not stand here.
    pub fn filled_by(self, symbol: Symbol) -> Option<&'static [Self]> {
        use Function::*;
        let Symbol::Apply(function) = symbol else {
            return match (self, symbol) {
                (Self::Question, Symbol::Is(_)) => Some(&[Self::Object]),
                (Self::Question, Symbol::WhichOfTwo) => Some(&[Self::Set]),
                (Self::Ranked, Symbol::From(_)) => Some(&[Self::Rest]),
                (Self::Question | Self::Ranked, _) => None,
                (_, Symbol::Rank(_) | Symbol::Last) => Some(&[Self::Ranked]),
                _ => None,
            };
        };
        match (self, function) {
            (Self::Question, Query(_)) => Some(&[Self::Object]),
            (Self::Question, Equal(_)) => Some(&[Self::FirstObject, Self::SecondObject]),
            (Self::Question, _) if function.compares_counts() => {
                Some(&[Self::FirstSet, Self::SecondSet])
            }
            (Self::Question, _) if function.answers() => Some(&[Self::Set]),
            (Self::Ranked, Filter(_)) => Some(&[Self::Ranked]),
            (Self::Question | Self::Ranked, _) => None,
            _ if function.answers() => None,
            (_, Scene) => Some(&[]),
            (_, Relate(_) | Same(_) | Nearest) => Some(&[Self::Anchor]),
            (_, Union) => Some(&[Self::Either, Self::Or]),
            (_, Intersect) => Some(&[Self::Both, Self::And]),
            _ => Some(&[Self::Rest]),
        }
    }
}

/// A program, and for each of its nodes the places of the symbols that wrote it.
pub struct Built {
    pub program: Program,
    pub sources: Vec<Vec<usize>>,
}

/// `symbols` must fill every slot that they open, and no more.
pub fn build(symbols: &[Symbol]) -> Built {
    use Function::*;
    let mut rest = symbols.iter().copied().enumerate();
    let root = match symbols[0] {
        Symbol::Apply(function) if function.answers() => function,
        Symbol::Is(value) => All(value),
        Symbol::WhichOfTwo => {
            let set = description(&mut rest.skip(1));
            let attribute = telling_attribute(&set.program);
            return set.then(Commonest(attribute), &[0]);
        }
        _ => return description(&mut rest),
    };
    rest.next();
    let mut operand = || {
        let set = description(&mut rest);
        match (root, symbols[0]) {
            (Equal(attribute), _) => set.then(Unique, &[]).then(Query(attribute), &[0]),
            (Query(_), _) | (_, Symbol::Is(_)) => set.then(Unique, &[]),
            _ if root.compares_counts() => set.then(Count, &[0]),
            _ => set,
        }
    };
    let first = operand();
    if root.arity() == 2 { first.join(root, operand(), 0) } else { first.then(root, &[0]) }
}

/// The attribute of the first filter that a program has only once.
fn telling_attribute(program: &Program) -> Attribute {
    let functions: Vec<Function> = program.nodes().iter().map(|node| node.function).collect();
    let told = functions.iter().find_map(|function| match function {
        Function::Filter(value) if functions.iter().filter(|f| *f == function).count() == 1 => {
            Some(value.attribute())
        }
        _ => None,
    });
    told.unwrap_or(Attribute::Shape)
}

/// Attributes apply first, in CLEVR's order, and then whatever picks among the objects that are left.
fn description(rest: &mut impl Iterator<Item = (usize, Symbol)>) -> Built {
    use Function::*;
    let (mut modifiers, mut rank) = (Vec::new(), (0, None));
    let (place, source) = loop {
        match rest.next().expect("every slot is filled") {
            (place, Symbol::Rank(n)) => rank = (place, Some(n)),
            (place, Symbol::Last) => rank = (place, None),
            (place, Symbol::From(side)) => {
                let ordinal = rank.1.map_or(Ordinal(1, side.opposite()), |n| Ordinal(n, side));
                modifiers.push((ordinal, vec![rank.0, place]));
            }
            (
                place,
                Symbol::Apply(function @ (Filter(_) | Exclude(_) | Visible(_) | Extreme(_))),
            ) => {
                modifiers.push((function, vec![place]));
            }
            (place, Symbol::Apply(source)) => break (place, source),
            (_, Symbol::Is(_) | Symbol::WhichOfTwo) => {
                unreachable!("they fill only a question's slot")
            }
        }
    };
    sort_by_number(&mut modifiers, |(function, _)| match function {
        Filter(value) => f32::from(value.attribute() as u8),
        Exclude(_) | Visible(_) => 4.0,
        _ => 5.0,
    });
    let narrowed = |set| modifiers.iter().fold(set, |set: Built, (f, places)| set.then(*f, places));
    let scene = Built { program: Program::scene(), sources: vec![Vec::new()] };
    match source {
        Scene => narrowed(scene),
        Nearest => description(rest).then(Unique, &[]).join(Nearest, narrowed(scene), place),
        Union | Intersect => narrowed(description(rest).join(source, description(rest), place)),
        _ => narrowed(description(rest).then(Unique, &[]).then(source, &[place])),
    }
}

impl Built {
    fn then(mut self, function: Function, places: &[usize]) -> Self {
        self.sources.push(places.into());
        Self { program: self.program.then(function), ..self }
    }

    fn join(mut self, function: Function, second: Self, place: usize) -> Self {
        self.sources.extend(second.sources.into_iter().chain([vec![place]]));
        Self { program: self.program.join(function, second.program), ..self }
    }
}

#[cfg(test)]
mod tests {
    use reasonscope_core::random::Random;

    use super::*;

    #[derive(Clone, Copy, Debug, PartialEq)]
    enum Type {
        Set,
        Object,
        Number,
        Value,
        Truth,
    }

    fn type_of(program: &Program) -> Type {
        use Function::*;
        let inputs: Vec<Type> = program.inputs.iter().map(type_of).collect();
        match (program.function, &inputs[..]) {
            (Scene, [])
            | (Filter(_) | Exclude(_) | Extreme(_) | Ordinal(..) | Visible(_), [Type::Set])
            | (Relate(_) | Same(_), [Type::Object])
            | (Nearest, [Type::Object, Type::Set])
            | (Union | Intersect, [Type::Set, Type::Set]) => Type::Set,
            (Unique, [Type::Set]) => Type::Object,
            (Count, [Type::Set]) => Type::Number,
            (Query(_), [Type::Object]) | (Commonest(_), [Type::Set]) => Type::Value,
            (Exist | All(_) | Alike(_), [Type::Set])
            | (All(_), [Type::Object])
            | (Equal(_), [Type::Value, Type::Value])
            | (EqualInteger | LessThan | GreaterThan, [Type::Number, Type::Number]) => Type::Truth,
            _ => panic!("ill-typed: {program:?}"),
        }
    }

    #[test]
    fn any_symbols_that_the_slots_allow_make_a_well_typed_program() {
        let mut random = Random::new(0, 0);
        for start in [Slot::Question, Slot::Expression].repeat(1500) {
            let (mut open, mut symbols) = (vec![start], Vec::new());
            while let Some(slot) = open.pop() {
                let stops = random.chance(0.3);
                let symbol =
                    if stops { Symbol::Apply(Function::Scene) } else { random.pick(&SYMBOLS) };
                symbols.extend(slot.filled_by(symbol).map(|_| symbol));
                open.extend(slot.filled_by(symbol).unwrap_or(&[slot]).iter().rev());
            }
            let Built { program, sources } = build(&symbols);
            assert_eq!(type_of(&program) == Type::Set, start == Slot::Expression);
            assert_eq!(sources.len(), program.nodes().len());
        }
    }
}
