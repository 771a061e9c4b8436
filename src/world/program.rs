//! CLEVR's functional programs, as trees, and their answers.

use std::fmt;

use super::attributes::{Attribute, VALUES, Value};
use super::scene::Direction;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Scene,
    Filter(Value),
    Unique,
    Relate(Direction),
    Same(Attribute),
    Union,
    Intersect,
    Count,
    Exist,
    Query(Attribute),
    Equal(Attribute),
    EqualInteger,
    LessThan,
    GreaterThan,

    // The rest are ours, for what people ask and CLEVR's templates do not.
    /// The members that lack a value: "not red".
    Exclude(Value),
    /// The member farthest in a direction: "the leftmost".
    Extreme(Direction),
    /// Given an object and a set, the member closest to that object: "the cube next to it".
    Nearest,
    /// Whether every member of a set has a value.
    All(Value),
    /// Whether all members of a set agree in an attribute.
    Alike(Attribute),
    /// The value of an attribute that most members of a set have.
    Commonest(Attribute),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub function: Function,
    pub inputs: Vec<Program>,
}

impl Program {
    pub fn scene() -> Self {
        Self { function: Function::Scene, inputs: Vec::new() }
    }

    pub fn then(self, function: Function) -> Self {
        Self { function, inputs: vec![self] }
    }

    pub fn join(self, function: Function, second: Self) -> Self {
        Self { function, inputs: vec![self, second] }
    }

    /// Every node, each after its inputs.
    pub fn nodes(&self) -> Vec<&Self> {
        self.inputs.iter().flat_map(Self::nodes).chain([self]).collect()
    }
}

impl Function {
    pub fn arity(self) -> usize {
        use Function::*;
        match self {
            Scene => 0,
            Union | Intersect | Nearest | Equal(_) | EqualInteger | LessThan | GreaterThan => 2,
            _ => 1,
        }
    }

    /// The name and argument that stand for this function in a question file.
    pub fn spelling(self) -> (String, Option<&'static str>) {
        let plain = |name: &str| (name.to_owned(), None);
        let of_attribute = |verb: &str, of: Attribute| (format!("{verb}_{}", of.name()), None);
        let of_value = |verb: &str, value: Value| {
            (of_attribute(verb, value.attribute()).0, Some(value.name()))
        };
        match self {
            Self::Scene => plain("scene"),
            Self::Filter(value) => of_value("filter", value),
            Self::Unique => plain("unique"),
            Self::Relate(direction) => ("relate".to_owned(), Some(direction.name())),
            Self::Same(attribute) => of_attribute("same", attribute),
            Self::Union => plain("union"),
            Self::Intersect => plain("intersect"),
            Self::Count => plain("count"),
            Self::Exist => plain("exist"),
            Self::Query(attribute) => of_attribute("query", attribute),
            Self::Equal(attribute) => of_attribute("equal", attribute),
            Self::EqualInteger => plain("equal_integer"),
            Self::LessThan => plain("less_than"),
            Self::GreaterThan => plain("greater_than"),
            Self::Exclude(value) => of_value("exclude", value),
            Self::Extreme(direction) => ("extreme".to_owned(), Some(direction.name())),
            Self::Nearest => plain("nearest"),
            Self::All(value) => of_value("all", value),
            Self::Alike(attribute) => of_attribute("alike", attribute),
            Self::Commonest(attribute) => of_attribute("commonest", attribute),
        }
    }

    /// The inverse of [`Self::spelling`].
    pub fn from_spelling(name: &str, argument: Option<&str>) -> Option<Self> {
        use Function::*;
        let value = argument.and_then(Value::from_name);
        let direction = argument.and_then(Direction::from_name);
        let attribute = name.split_once('_').and_then(|(_, last)| Attribute::from_name(last));
        let plain = [
            Scene,
            Unique,
            Union,
            Intersect,
            Count,
            Exist,
            EqualInteger,
            LessThan,
            GreaterThan,
            Nearest,
        ];
        (value.into_iter().flat_map(|v| [Filter(v), Exclude(v), All(v)]))
            .chain(direction.into_iter().flat_map(|d| [Relate(d), Extreme(d)]))
            .chain(
                attribute
                    .into_iter()
                    .flat_map(|a| [Same(a), Query(a), Equal(a), Alike(a), Commonest(a)]),
            )
            .chain(plain)
            .find(|function| function.spelling().0 == name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Number(usize),
    Truth(bool),
    Value(Value),
}

const NUMBERS: usize = 11;
/// The models choose among 0 to 10, no, yes and the attribute values.
pub const ANSWERS: usize = NUMBERS + 2 + VALUES;

impl Answer {
    /// This answer's place among a model's scores. Numbers past ten have none.
    pub fn index(self) -> Option<usize> {
        match self {
            Self::Number(number) => (number < NUMBERS).then_some(number),
            Self::Truth(truth) => Some(NUMBERS + usize::from(truth)),
            Self::Value(value) => Some(NUMBERS + 2 + value as usize),
        }
    }

    pub fn from_index(index: usize) -> Self {
        match index.checked_sub(NUMBERS) {
            None => Self::Number(index),
            Some(past @ 0..2) => Self::Truth(past == 1),
            Some(past) => Self::Value(Value::ALL[past - 2]),
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => write!(formatter, "{number}"),
            Self::Truth(truth) => formatter.write_str(if *truth { "yes" } else { "no" }),
            Self::Value(value) => formatter.write_str(value.name()),
        }
    }
}
