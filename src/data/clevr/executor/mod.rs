//! Runs a program on a scene. This is the ground truth; no model's answer comes from here.

mod selection;
#[cfg(test)]
mod tests;

pub use self::selection::select;
use super::attributes::{Attribute, Value};
pub use super::objects::Objects;
use super::places::{Places, Sense};
use super::program::{Answer, Function, Program};
use super::report::Seen;
use super::scene::{Direction, Scene};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    pub answer: Answer,
    /// The objects that the answer rests on, as in CLEVR-Answers: down each branch from the root,
    /// the first node that gives objects.
    pub evidence: Objects,
}

impl Outcome {
    /// The answer in words, with a report spelled out.
    pub fn text(&self, scene: &Scene) -> String {
        match self.answer {
            Answer::Report(report) => report.text(&Seen::in_scene(scene, self.evidence)),
            answer => answer.to_string(),
        }
    }
}

/// None if the program does not fit the scene ("the cube" when there are two) or is ill-typed.
pub fn execute(program: &Program, scene: &Scene) -> Option<Outcome> {
    if let [first, second] = &program.inputs[..] {
        let (first, second) = (execute(first, scene)?, execute(second, scene)?);
        let answer = joined(program.function, first.answer, second.answer)?;
        return Some(Outcome { answer, evidence: first.evidence | second.evidence });
    }
    let evidence = select(program.inputs.first()?, scene)?;
    Some(Outcome { answer: answer_about(program.function, evidence, scene)?, evidence })
}

/// The objects that any node stands for: those it picks out, or those its answer rests on.
pub fn objects_at(node: &Program, scene: &Scene) -> Option<Objects> {
    select(node, scene).or_else(|| Some(execute(node, scene)?.evidence))
}

fn joined(function: Function, first: Answer, second: Answer) -> Option<Answer> {
    use Answer::{Number, Truth, Word};
    use Function::*;
    Some(match (function, first, second) {
        (Equal(_), Answer::Value(a), Answer::Value(b)) => Truth(a == b),
        (EqualInteger, Number(a), Number(b)) => Truth(a == b),
        (LessThan, Number(a), Number(b)) => Truth(a < b),
        (GreaterThan, Number(a), Number(b)) => Truth(a > b),
        (Sum, Number(a), Number(b)) => Number(a + b),
        (Difference, Number(a), Number(b)) => Number(a.abs_diff(b)),
        (Both, Truth(a), Truth(b)) => Truth(a && b),
        (Sizes, a, b) if a == b => Word("the same size"),
        (Sizes, Answer::Value(Value::Large), _) => Word("larger"),
        (Sizes, Answer::Value(Value::Small), _) => Word("smaller"),
        _ => return None,
    })
}

fn answer_about(function: Function, set: Objects, scene: &Scene) -> Option<Answer> {
    use Answer::{Number, Truth, Word};
    use Function::*;
    let size = set.count();
    let count_of = |value: Value| set.keep(|i| scene.objects[i].values.contains(&value)).count();
    let counts = |of: Attribute| of.values().iter().map(|&value| count_of(value));
    let kinds = |of: Attribute| counts(of).filter(|count| *count > 0).count();
    // None if no value occurs so many times, or several do.
    let occurring = |of: Attribute, times: usize| {
        let mut fitting = of.values().iter().filter(|&&value| count_of(value) == times);
        fitting.next().filter(|_| fitting.next().is_none()).copied().map(Answer::Value)
    };
    let either = |is_first: bool, words: [&'static str; 2]| Word(words[usize::from(!is_first)]);
    Some(match function {
        Count => Number(size),
        Exist => Truth(size > 0),
        Query(of) => Answer::Value(scene.objects[set.only()?].value(of)),
        All(value) if size > 0 => Truth(count_of(value) == size),
        Alike(of) if size > 1 => Truth(kinds(of) == 1),
        Commonest(of) => occurring(of, counts(of).max()?)?,
        CountIs(comparison, number) => Truth(comparison.holds(size, number.into())),
        Kinds(of) => Number(kinds(of)),
        Distinct(of) if size > 1 => Truth(kinds(of) == size),
        Repeats(of) => Truth(kinds(of) < size),
        Rarest(of) if kinds(of) > 1 => occurring(of, counts(of).filter(|n| *n > 0).min()?)?,
        Majority(of) => occurring(of, counts(of).max()?).unwrap_or(Word("the same number")),
        Occurring(of, times) => occurring(of, times.into())?,
        Mostly(value) if size > 0 => Truth(2 * count_of(value) > size),
        Side(side) => {
            let is_there = Places { scene, sense: Sense::Usual }.is_in_part(set.only()?, side);
            either(
                is_there,
                if side == Direction::Left { ["left", "right"] } else { ["front", "back"] },
            )
        }
        Choose(Direction::Left) => either(size > 0, ["left", "right"]),
        Choose(Direction::Front) => either(size > 0, ["front", "behind"]),
        Choose(Direction::Behind) => either(size > 0, ["farther", "closer"]),
        Report(report) => Answer::Report(report),
        _ => return None,
    })
}
