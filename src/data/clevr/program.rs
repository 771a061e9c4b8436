//! CLEVR's functional programs, as trees, and their answers.

use std::fmt;

use super::attributes::{Attribute, VALUES, Value};
pub use super::function::Function;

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
        let is_comparison = matches!(self.function, Function::Equal(_));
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
}

/// The first answers are 0, 1, 2 and so on.
pub const NUMBERS: usize = 11;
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
