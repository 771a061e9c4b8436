//! CLEVR's functional programs, as trees, and their answers.

use std::fmt;

use super::attributes::{Attribute, VALUES, Value};
pub use super::function::Function;
use super::report::Report;
use super::syllabus::Syllabus;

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

    /// Each node's inputs, as places in [`Self::nodes`].
    pub fn wiring(&self) -> Vec<Vec<usize>> {
        let mut unread: Vec<usize> = Vec::new();
        let inputs_of = |(index, node): (usize, &Self)| {
            let inputs = unread.split_off(unread.len() - node.inputs.len());
            unread.push(index);
            inputs
        };
        self.nodes().into_iter().enumerate().map(inputs_of).collect()
    }

    /// The functions that differ from a node's only in their argument. The two queries under a
    /// comparison have none, because they follow it.
    pub fn alternatives(&self, node: usize) -> Vec<Function> {
        let function = self.nodes()[node].function;
        let is_comparison = matches!(self.function, Function::Equal(_) | Function::Sizes);
        let follows = is_comparison && matches!(function, Function::Query(_));
        Function::all().filter(|other| !follows && function.is_akin_to(*other)).collect()
    }

    /// The same program with one of its [`Self::alternatives`] at a node.
    pub fn edited(&self, node: usize, function: Function) -> Self {
        let (mut edited, mut start) = (self.clone(), 0);
        for input in &mut edited.inputs {
            let end = start + input.nodes().len();
            if (start..end).contains(&node) {
                *input = input.edited(node - start, function);
                return edited;
            }
            start = end;
        }
        edited.function = function;
        if let Function::Equal(attribute) = function {
            edited.inputs.iter_mut().for_each(|query| query.function = Function::Query(attribute));
        }
        edited
    }

    /// With each function [`Function::within`] a syllabus.
    pub fn within(&self, syllabus: Syllabus) -> Self {
        let inputs = self.inputs.iter().map(|input| input.within(syllabus)).collect();
        Self { function: self.function.within(syllabus), inputs }
    }

    /// A short name for a described object: "the red cube", or "the red cube …" if more is said.
    pub fn noun(&self) -> String {
        let (mut node, mut words, mut says_more) = (self, Vec::new(), false);
        while let Some(input) = node.inputs.last() {
            match node.function {
                Function::Filter(value) => words.insert(0, value),
                Function::Unique if std::ptr::eq(node, self) => {}
                Function::Unique | Function::Union => break,
                _ => says_more = true,
            }
            node = input;
        }
        let has_shape = words.iter().any(|value| value.attribute() == Attribute::Shape);
        let words = words.iter().map(|value| value.name()).chain((!has_shape).then_some("thing"));
        Vec::from_iter(["the"].into_iter().chain(words).chain(says_more.then_some("…"))).join(" ")
    }
}

/// In the order that it runs: `scene → filter_color[red] → count`, or `(…, …) → union`.
impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.inputs[..] {
            [] => {}
            [input] => write!(formatter, "{input} → ")?,
            [first, .., second] => write!(formatter, "({first}, {second}) → ")?,
        }
        let (name, spelled) = self.function.spelling();
        match spelled.is_empty() {
            true => formatter.write_str(&name),
            false => write!(formatter, "{name}[{}]", self.function.argument_text()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Number(usize),
    Truth(bool),
    Value(Value),
    /// One of [`WORDS`].
    Word(&'static str),
    /// Stands for what that report says of the objects that the answer rests on.
    Report(Report),
}

/// The first answers are 0, 1, 2 and so on.
pub const NUMBERS: usize = 11;
/// CLEVR's answers: 0 to 10, no, yes and the attribute values.
pub const ANSWERS: usize = NUMBERS + 2 + VALUES;
/// The everyday syllabus adds these, and then the reports.
#[rustfmt::skip]
const WORDS: [&str; 11] = [
    "left", "right", "front", "back", "behind", "closer", "farther", "larger", "smaller",
    "the same size", "the same number",
];
const EVERYDAY_ANSWERS: usize = ANSWERS + WORDS.len() + Report::ALL.len();

impl Answer {
    /// How many scores a model has.
    pub fn count(syllabus: Syllabus) -> usize {
        if syllabus.is_clevr() { ANSWERS } else { EVERYDAY_ANSWERS }
    }

    /// This answer's place among a model's scores. Numbers past ten have none.
    pub fn index(self) -> Option<usize> {
        match self {
            Self::Number(number) => (number < NUMBERS).then_some(number),
            Self::Truth(truth) => Some(NUMBERS + usize::from(truth)),
            Self::Value(value) => Some(NUMBERS + 2 + value as usize),
            _ => (ANSWERS..EVERYDAY_ANSWERS).find(|&index| Self::from_index(index) == self),
        }
    }

    pub fn from_index(index: usize) -> Self {
        match (index.checked_sub(NUMBERS), index.checked_sub(ANSWERS)) {
            (None, _) => Self::Number(index),
            (Some(past @ 0..2), _) => Self::Truth(past == 1),
            (Some(past), None) => Self::Value(Value::ALL[past - 2]),
            (_, Some(past)) if past < WORDS.len() => Self::Word(WORDS[past]),
            (_, Some(past)) => Self::Report(Report::ALL[past - WORDS.len()]),
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => write!(formatter, "{number}"),
            Self::Truth(truth) => formatter.write_str(if *truth { "yes" } else { "no" }),
            Self::Value(value) => formatter.write_str(value.name()),
            Self::Word(word) => formatter.write_str(word),
            Self::Report(report) => formatter.write_str(report.name()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clevr::attributes::Attribute::{Color, Size};
    use crate::clevr::function::Function::*;

    fn comparison(attribute: Attribute, second: Value) -> Program {
        let side = |value| Program::scene().then(Filter(value)).then(Unique).then(Query(attribute));
        side(Value::Cube).join(Equal(attribute), side(second))
    }

    #[test]
    fn an_edit_changes_one_argument_and_keeps_the_program_well_typed() {
        let program = comparison(Color, Value::Sphere);
        assert_eq!(program.wiring()[8], [3, 7]);
        assert_eq!(
            program.alternatives(5),
            [Value::Cube, Value::Sphere, Value::Cylinder].map(Filter)
        );
        assert_eq!(program.edited(5, Filter(Value::Cylinder)), comparison(Color, Value::Cylinder));
        assert_eq!(program.edited(8, Equal(Size)), comparison(Size, Value::Sphere));
        assert_eq!(program.alternatives(3), []);
    }
}
