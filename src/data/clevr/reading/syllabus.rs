//! Which meanings the models' training covers. The checker reads many more.

use super::term::{Op, Term};
use crate::clevr::attributes::Attribute;
use crate::clevr::syllabus::Syllabus;

/// The first thing in a meaning that no training sentence asks, to follow "never taught".
pub fn untaught(meaning: &Term, syllabus: Syllabus) -> Option<&'static str> {
    match syllabus {
        Syllabus::Clevr => beyond_clevr(meaning),
        Syllabus::Everyday => beyond_everyday(meaning),
    }
}

fn beyond_everyday(meaning: &Term) -> Option<&'static str> {
    let (op, parts) = meaning.parts()?;
    let has = |op: Op| parts.iter().any(|part| part.is(op));
    let last = parts.first().and_then(|filter| filter.conjuncts().last());
    let own = match op {
        // "Do any two share a colour?" and "Is the cube a different colour from the ball?"
        Op::Exists if last.is_some_and(|filter| filter.is(Op::Paired)) => return None,
        Op::Is if parts[1].is(Op::Differs) => return None,
        Op::Differs | Op::Paired | Op::Odd => {
            Some("to pick out objects by what differs or repeats")
        }
        Op::CloserTo | Op::CloserThan => Some("to say which of two distances is shorter"),
        Op::Equal | Op::Greater | Op::AtLeast if has(Op::Kinds) => {
            Some("to check a number of different values")
        }
        Op::Both if has(Op::Alike) => Some("to compare two attributes at once"),
        _ => None,
    };
    own.or_else(|| parts.iter().find_map(beyond_everyday))
}

fn beyond_clevr(meaning: &Term) -> Option<&'static str> {
    let (op, parts) = meaning.parts()?;
    let has_number = parts.iter().any(|part| matches!(part, Term::Number(_)));
    let names_shape = |noun: &Term| noun.values().any(|v| v.attribute() == Attribute::Shape);
    let own = match op {
        Op::Choose | Op::FewerOf => Some("to choose between options"),
        Op::Equal | Op::Greater | Op::AtLeast if has_number => Some("to check a given number"),
        Op::Occurring => Some("to check a given number"),
        Op::Plus | Op::Minus | Op::Difference => Some("to add or subtract"),
        Op::Both | Op::QueryBoth => Some("to answer two things at once"),
        Op::Kinds | Op::Distinct | Op::Differs | Op::Paired | Op::Odd | Op::Rarest => {
            Some("to look for what differs, repeats or is rare")
        }
        Op::Larger | Op::Smaller => Some("which of two objects is larger"),
        Op::Further | Op::CloserTo | Op::CloserThan | Op::Farthest => Some("to compare distances"),
        Op::Part | Op::Middle => Some("about parts of the picture"),
        Op::Between => Some("what “between” means"),
        Op::Touching | Op::OnTop | Op::Hiding | Op::HiddenBy => {
            Some("about objects that touch or hide each other")
        }
        Op::Where | Op::List => Some("to say where or what the objects are"),
        Op::Without => Some("to leave an object out"),
        Op::Not if parts[0].is(Op::The) => Some("to leave an object out"),
        Op::Which if names_shape(&parts[0]) || parts[0].is(Op::Or) => Some("to name an object"),
        _ => None,
    };
    own.or_else(|| parts.iter().find_map(beyond_clevr))
}

/// A question whose answer settles this one, or else the same.
pub fn simplified(meaning: &Term) -> Term {
    let query =
        |of, subject: &Term| Term::call(Op::Query, vec![Term::Attribute(of), subject.clone()]);
    match meaning.parts() {
        Some((Op::Choose, [subject, Term::Value(value), ..])) => query(value.attribute(), subject),
        Some((Op::Choose, [subject, option, ..])) => {
            Term::call(Op::Is, vec![subject.clone(), option.clone()])
        }
        Some((
            Op::Equal | Op::Greater | Op::AtLeast,
            [amount, Term::Number(_)] | [Term::Number(_), amount],
        )) => amount.clone(),
        Some((Op::Is, [subject, filter])) => match filter.parts() {
            Some((Op::Further, parts)) => {
                Term::call(Op::Is, vec![subject.clone(), Term::call(Op::Relate, parts.into())])
            }
            _ => meaning.clone(),
        },
        Some((Op::Which, [noun, filter])) if !noun.is(Op::Or) => {
            let chosen = Term::call(Op::And, vec![noun.clone(), filter.clone()]);
            let is_open = |of: &Attribute| chosen.values().all(|said| said.attribute() != *of);
            let open = [Attribute::Color, Attribute::Material].into_iter().find(is_open);
            query(open.unwrap_or(Attribute::Size), &Term::call(Op::The, vec![chosen]))
        }
        _ => meaning.clone(),
    }
}
