//! Patterns are followed blindly, so some questions are thrown away: those that nobody would ask, and
//! enough of the rest that an answer cannot be guessed.

use reasonscope_core::random::Random;

use crate::clevr::attributes::Attribute;
use crate::clevr::executor::{Outcome, select};
use crate::clevr::places::{Places, Sense};
use crate::clevr::program::{Answer, Function, Program};
use crate::clevr::scene::Scene;

pub fn is_sensible(program: &Program, scene: &Scene) -> bool {
    let nodes = program.nodes();
    let singled_out = nodes.iter().filter(|node| node.function == Function::Unique);
    let objects = Vec::from_iter(singled_out.map(|node| select(node, scene)));
    let names_one_twice = (1..objects.len()).any(|at| objects[..at].contains(&objects[at]));
    let repeats_itself = |node: &&Program| match &node.inputs[..] {
        [first, second] if first == second => true,
        [.., input] => {
            let said = attribute_of(node.function);
            said.is_some() && is_given(said, input) || node.function == input.function
        }
        [] => false,
    };
    let is_a_tie = |node: &Program| {
        node.function.picks_one() && select(node, scene).is_none_or(|it| it.count() != 1)
    };
    !names_one_twice
        && !nodes
            .iter()
            .any(|node| repeats_itself(node) || is_a_tie(node) || has_rival(node, scene))
}

/// Whether "the thing between them" could be either of two.
fn has_rival(node: &Program, scene: &Scene) -> bool {
    let (Function::Midway, [ends, candidates]) = (node.function, &node.inputs[..]) else {
        return false;
    };
    let (Some(ends), Some(candidates)) = (select(ends, scene), select(candidates, scene)) else {
        return false;
    };
    let places = Places { scene, sense: Sense::Strict };
    let is_between = |index| ends.pair().is_some_and(|pair| places.is_between(index, pair));
    candidates.keep(is_between).count() > 1
}

pub fn is_hard_to_guess(
    root: Function,
    outcome: Outcome,
    truth: bool,
    random: &mut Random,
) -> bool {
    let selected = outcome.evidence.count();
    match (root, outcome.answer) {
        (_, Answer::Truth(found)) if found != truth => false,
        // A number far from the count is too easy.
        (Function::CountIs(_, number), _) => {
            selected.abs_diff(number.into()) <= 1 || random.chance(0.3)
        }
        (_, Answer::Number(0)) => random.chance(0.3),
        (_, Answer::Number(1)) => random.chance(0.6),
        (_, Answer::Report(_)) => selected > 0 || random.chance(0.15),
        (Function::Majority(_), _) => selected > 0,
        (_, answer) => answer.index().is_some(),
    }
}

/// The attribute that a function names a value of, or asks about.
fn attribute_of(function: Function) -> Option<Attribute> {
    use Function::*;
    match function {
        Filter(value) | Exclude(value) | All(value) | Mostly(value) => Some(value.attribute()),
        Query(of) | Alike(of) | Commonest(of) | Kinds(of) | Distinct(of) | Repeats(of) => Some(of),
        Rarest(of) | Majority(of) | Occurring(of, _) => Some(of),
        Report(crate::clevr::report::Report::Values(of)) => Some(of),
        _ => None,
    }
}

/// Whether a description already says its objects' value of an attribute.
fn is_given(attribute: Option<Attribute>, set: &Program) -> bool {
    match (set.function, &set.inputs[..]) {
        (Function::Filter(_), _) if attribute_of(set.function) == attribute => true,
        (Function::Same(of), _) => Some(of) == attribute,
        (Function::Relate(_) | Function::Relation(_) | Function::Between | Function::Union, _) => {
            false
        }
        (Function::Except, [kept, _]) | (_, [.., kept]) => is_given(attribute, kept),
        (_, []) => false,
    }
}
