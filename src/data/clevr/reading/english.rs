//! Says a meaning in plain English, so that a visitor can check what was judged. A phrase inside
//! another stands in brackets if it has a clause of its own.

use reasonscope_core::wording::listed;

use super::term::{Op, Term};
use crate::clevr::attributes::Attribute;
use crate::clevr::scene::Direction;

const RANKS: [&str; 10] =
    ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];

pub fn sentence(meaning: &Term) -> String {
    let text = clause(meaning);
    let end = if meaning.mentions(Op::Find) { '.' } else { '?' };
    format!("{}{}{end}", text[..1].to_uppercase(), &text[1..])
}

fn clause(meaning: &Term) -> String {
    let (op, parts) = meaning.parts().expect("a sentence is a call");
    let be = |subject: &Term| if subject.is_plural() { "are" } else { "is" };
    let said = |index: usize| inner(&parts[index]);
    let many = |index: usize| described(&parts[index], true);
    let amount = |index: usize| amount(&parts[index]);
    match op {
        Op::About => format!("take {}: {}", said(0), clause(&parts[1])),
        Op::Without => format!("leave out {}: {}", said(0), clause(&parts[1])),
        Op::Find => format!("find every {}", described(&parts[0], false)),
        Op::Where => format!("where {} {}", be(&parts[0]), said(0)),
        Op::List => "what objects are there".into(),
        Op::Count => format!("how many {} are there", many(0)),
        Op::Kinds | Op::Plus | Op::Minus | Op::Difference => {
            format!("what is {}", self::amount(meaning))
        }
        Op::Exists => format!("is there any {}", described(&parts[0], false)),
        Op::Is => format!("{} {} {}", be(&parts[0]), said(0), complement(&parts[1])),
        Op::Alike => format!("do {} have the same {}", said(1), said(0)),
        Op::Distinct => format!("do {} each have a different {}", said(1), said(0)),
        Op::Equal => format!("is {} exactly {}", amount(0), amount(1)),
        Op::Greater => format!("is {} greater than {}", amount(0), amount(1)),
        Op::AtLeast => format!("is {} at least {}", amount(0), amount(1)),
        Op::Both => format!("{}, and {}", clause(&parts[0]), clause(&parts[1])),
        Op::Query => format!("what {} {} {}", said(0), be(&parts[1]), noun_phrase(&parts[1])),
        Op::QueryBoth => format!("what {} and {} is {}", said(0), said(1), noun_phrase(&parts[2])),
        Op::Commonest => format!("which {} is the most common among the {}", said(0), many(1)),
        Op::Rarest => format!("which {} is the least common among the {}", said(0), many(1)),
        Op::Occurring => format!("which {} occurs exactly {} times", said(0), said(1)),
        Op::Choose => {
            format!("which is {}: {}", said(0), listed(parts[1..].iter().map(complement), "or"))
        }
        Op::MoreOf => format!("which are there more of: {} or {}", many(0), many(1)),
        Op::FewerOf => format!("which are there fewer of: {} or {}", many(0), many(1)),
        Op::Which if parts[0].mentions(Op::The) => {
            format!("which of {} is {}", noun_phrase(&parts[0]), complement(&parts[1]))
        }
        Op::Which => format!("which {} is {}", described(&parts[0], false), complement(&parts[1])),
        _ => unreachable!("{op:?} is no sentence"),
    }
}

fn amount(term: &Term) -> String {
    match term.parts() {
        Some((Op::Count, [noun])) => format!("the number of {}", described(noun, true)),
        Some((Op::Kinds, [of, noun])) => {
            format!("the number of different {}s among the {}", inner(of), described(noun, true))
        }
        Some((Op::Plus, [a, b])) => format!("{} plus {}", amount(a), amount(b)),
        Some((Op::Minus, [a, b])) => format!("{} minus {}", amount(a), amount(b)),
        Some((_, [a, b])) => format!("the difference between {} and {}", amount(a), amount(b)),
        _ => inner(term),
    }
}

/// With its article.
pub fn noun_phrase(term: &Term) -> String {
    match term {
        Term::Attribute(attribute) => attribute.name().into(),
        Term::Side(Direction::Behind) => "back".into(),
        Term::Side(side) => side.name().into(),
        Term::Number(number) => number.to_string(),
        Term::Call(Op::It, _) => "it".into(),
        Term::Call(Op::The, noun) => format!("the {}", described(&noun[0], term.is_plural())),
        Term::Call(Op::Some, noun) => format!("any {}", described(&noun[0], false)),
        Term::Call(Op::Or, nouns) => listed(nouns.iter().map(inner), "and"),
        _ => format!("the {}", described(term, term.is_plural())),
    }
}

fn inner(term: &Term) -> String {
    let text = noun_phrase(term);
    if text.contains(" that ") { format!("({text})") } else { text }
}

/// Without an article: "red cubes that are left of the sphere".
fn described(filter: &Term, is_plural: bool) -> String {
    match filter.parts() {
        Some((Op::The | Op::Some, [noun])) => return described(noun, is_plural),
        Some((Op::Or, nouns)) => {
            return listed(nouns.iter().map(|n| described(n, is_plural)), "or");
        }
        _ => {}
    }
    let (mut adjectives, mut noun, mut clauses) = (Vec::new(), None, Vec::new());
    for part in filter.conjuncts() {
        // What follows a superlative must stay behind it: the largest cube may not be red.
        let may_lead = !clauses.iter().any(|clause: &String| clause.starts_with("the "));
        match part {
            Term::Call(Op::Things | Op::One | Op::Several, _) => {}
            Term::Call(Op::Other, _) => adjectives.insert(0, "other".into()),
            Term::Call(Op::Numbering, number) => adjectives.insert(0, inner(&number[0])),
            Term::Value(value) if value.attribute() == Attribute::Shape => match noun {
                None if may_lead => noun = Some(value.name()),
                _ => clauses.push(complement(part)),
            },
            Term::Value(_) | Term::Foreign(_) if may_lead => adjectives.push(complement(part)),
            _ => clauses.push(complement(part)),
        }
    }
    let (ending, verb) = if is_plural { ("s", "are") } else { ("", "is") };
    adjectives.push(format!("{}{ending}", noun.unwrap_or("object")));
    if !clauses.is_empty() {
        adjectives.push(format!("that {verb} {}", clauses.join(" and ")));
    }
    adjectives.join(" ")
}

/// What follows "is".
fn complement(filter: &Term) -> String {
    let (op, parts) = match filter {
        Term::Value(value) if value.attribute() == Attribute::Shape => {
            return format!("a {}", value.name());
        }
        Term::Value(value) => return value.name().into(),
        Term::Foreign(word) => return format!("“{word}”"),
        _ => filter.parts().expect("a filter is a value or a call"),
    };
    let said = |index: usize| inner(&parts[index]);
    let relation = |side: &Term| match side {
        Term::Side(Direction::Front) => "in front of".into(),
        Term::Side(Direction::Behind) => "behind".into(),
        _ => format!("{} of", inner(side)),
    };
    let is_said = |part: &&Term| !part.is(Op::One) && !part.is(Op::Several);
    match op {
        Op::Things | Op::One | Op::Several => "an object".into(),
        Op::And => listed(parts.iter().filter(is_said).map(complement), "and"),
        Op::Or => format!("either {}", listed(parts.iter().map(complement), "or")),
        Op::Not => format!("not {}", complement(&parts[0])),
        Op::Some if matches!(parts[0], Term::Value(_)) => complement(&parts[0]),
        Op::Some | Op::The | Op::It => inner(filter),
        Op::Other => "another object".into(),
        Op::Numbering => format!("one of {}", said(0)),
        Op::Hidden => "partly hidden".into(),
        Op::Visible => "fully visible".into(),
        Op::Largest => "the largest".into(),
        Op::Smallest => "the smallest".into(),
        Op::Middle => "the one in the middle".into(),
        Op::Part => format!("in the {} half", said(0)),
        Op::Extreme => format!("the farthest to the {}", said(0)),
        Op::Last => format!("the last from the {}", said(0)),
        Op::Rank => {
            let Term::Number(rank) = parts[0] else { unreachable!("a rank is a number") };
            format!("the {} from the {}", RANKS[rank - 1], said(1))
        }
        Op::Paired => format!("alike in {}", said(0)),
        Op::Odd => format!("the odd one out in {}", said(0)),
        Op::Relate => format!("{} {}", relation(&parts[0]), said(1)),
        Op::Directly => format!("directly {} {}", relation(&parts[0]), said(1)),
        Op::Further => format!("farther to the {} than {}", said(0), said(1)),
        Op::Same => format!("of the same {} as {}", said(0), said(1)),
        Op::Differs => format!("of a different {} from {}", said(0), said(1)),
        Op::Larger => format!("larger than {}", said(0)),
        Op::Smaller => format!("smaller than {}", said(0)),
        Op::Beside => format!("next to {}", said(0)),
        Op::Touching => format!("touching {}", said(0)),
        Op::OnTop => format!("on top of {}", said(0)),
        Op::Hiding => format!("partly hiding {}", said(0)),
        Op::HiddenBy => format!("partly hidden by {}", said(0)),
        Op::Nearest => format!("the nearest to {}", said(0)),
        Op::Farthest => format!("the farthest from {}", said(0)),
        Op::Between => format!("between {}", said(0)),
        Op::CloserTo => format!("closer to {} than to {}", said(0), said(1)),
        Op::CloserThan => format!("closer to {} than {} is", said(0), said(1)),
        _ => unreachable!("{op:?} is no filter"),
    }
}
