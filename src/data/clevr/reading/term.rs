//! What a phrase means: a small tree, such as `(count (and red cube))`.

use std::rc::Rc;

use strum::EnumString;

use crate::clevr::attributes::{Attribute, Value};
use crate::clevr::scene::Direction;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Value(Value),
    /// A word for what no scene holds: "orange", "cone".
    Foreign(String),
    Attribute(Attribute),
    Side(Direction),
    Number(usize),
    Call(Op, Rc<[Term]>),
}

/// Each comment gives the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Op {
    // Filters that keep everything. Of `one` and `several`, the later gives a noun its number.
    Things,
    One,
    Several,
    // (filter…). `join` is "and" between adjectives: "red and shiny", but also "red and blue".
    And,
    Or,
    Join,
    Not,
    // (filter), applied to the whole scene: what must be there, and whatever is there.
    The,
    Some,
    // Filters of no arguments.
    It,
    Other,
    Hidden,
    Visible,
    Largest,
    Smallest,
    Middle,
    // (number)
    Numbering,
    // (side), or (number side)
    Part,
    Extreme,
    Last,
    Rank,
    // (attribute)
    Paired,
    Odd,
    // (side anchor), or (attribute anchor)
    Relate,
    Directly,
    Further,
    Same,
    Differs,
    // (anchor)
    Larger,
    Smaller,
    Beside,
    Touching,
    OnTop,
    Hiding,
    HiddenBy,
    Nearest,
    Farthest,
    Between,
    // (anchor anchor)
    CloserTo,
    CloserThan,
    // Amounts: (filter), (attribute filter), or (amount amount)
    Count,
    Kinds,
    Plus,
    Minus,
    Difference,
    // Yes or no: (filter), (subject filter), (attribute subject), (amount amount) or two questions
    Exists,
    Is,
    Alike,
    Distinct,
    Equal,
    Greater,
    AtLeast,
    Both,
    // Values: (attribute… subject), or (attribute number)
    Query,
    QueryBoth,
    Commonest,
    Rarest,
    Occurring,
    // Choices: (subject option…), or (filter filter)
    Choose,
    MoreOf,
    FewerOf,
    Which,
    // (filter)
    Find,
    Where,
    List,
    // (objects sentence): a sentence in which they are "it", or one that leaves them out.
    About,
    Without,
}

impl Term {
    pub fn things() -> Self {
        Self::Call(Op::Things, Rc::new([]))
    }

    /// Builds a call in its simplest form, so that two ways to one meaning give equal terms.
    pub fn call(op: Op, arguments: Vec<Self>) -> Self {
        match (op, &arguments[..]) {
            (Op::Join, [a, b]) => {
                let are_rivals = a.attribute().is_some() && a.attribute() == b.attribute();
                Self::call(if are_rivals { Op::Or } else { Op::And }, arguments)
            }
            (Op::And, _) => {
                let parts = arguments.iter().flat_map(Self::conjuncts);
                match &Vec::from_iter(parts.filter(|part| !part.is(Op::Things)).cloned())[..] {
                    [] => Self::things(),
                    [only] => only.clone(),
                    parts => Self::Call(op, parts.into()),
                }
            }
            _ => Self::Call(op, arguments.into()),
        }
    }

    pub fn parts(&self) -> Option<(Op, &[Self])> {
        match self {
            Self::Call(op, arguments) => Some((*op, arguments)),
            _ => None,
        }
    }

    pub fn is(&self, op: Op) -> bool {
        self.parts().is_some_and(|(own, _)| own == op)
    }

    /// Whether `op` stands anywhere in it.
    pub fn mentions(&self, op: Op) -> bool {
        self.parts().is_some_and(|(own, parts)| own == op || parts.iter().any(|p| p.mentions(op)))
    }

    /// The filters that this one applies in turn.
    pub fn conjuncts(&self) -> &[Self] {
        match self.parts() {
            Some((Op::And, parts)) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// The values among its conjuncts.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.conjuncts().iter().filter_map(|part| match part {
            Self::Value(value) => Some(*value),
            _ => None,
        })
    }

    /// As "red and blue" does.
    pub fn contradicts_itself(&self) -> bool {
        self.values().any(|a| self.values().any(|b| a != b && a.attribute() == b.attribute()))
    }

    pub fn is_plural(&self) -> bool {
        match self.parts() {
            Some((Op::The, [noun])) => noun.is_plural(),
            Some((Op::Or, _)) => true,
            _ => {
                let mark = self.conjuncts().iter().rfind(|p| p.is(Op::One) || p.is(Op::Several));
                mark.is_some_and(|mark| mark.is(Op::Several))
            }
        }
    }

    /// The attribute that an adjective speaks of, or the first of several.
    fn attribute(&self) -> Option<Attribute> {
        match self {
            Self::Value(value) => Some(value.attribute()),
            Self::Call(Op::And | Op::Or, parts) => parts[0].attribute(),
            _ => None,
        }
    }
}
