//! The kinds of question, and how to tell a program's kind.

use strum::IntoStaticStr;

use crate::clevr::program::{Function, Program};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Family {
    // CLEVR's nine.
    ZeroHop,
    OneHop,
    TwoHop,
    ThreeHop,
    SingleAnd,
    SingleOr,
    SameRelate,
    Comparison,
    CompareInteger,
    // What people ask besides.
    Negation,
    Extreme,
    Nearest,
    Group,
    /// Whatever only the everyday syllabus has. It is drawn from patterns, and is in no mix.
    Everyday,
}

impl Family {
    /// Each family's share of generated questions.
    pub const MIX: [(Self, f32); 13] = [
        (Self::ZeroHop, 12.0),
        (Self::OneHop, 7.0),
        (Self::TwoHop, 6.0),
        (Self::ThreeHop, 7.0),
        (Self::SingleAnd, 6.0),
        (Self::SingleOr, 8.0),
        (Self::SameRelate, 12.0),
        (Self::Comparison, 10.0),
        (Self::CompareInteger, 9.0),
        (Self::Negation, 5.0),
        (Self::Extreme, 9.0),
        (Self::Nearest, 7.0),
        (Self::Group, 15.0),
    ];

    /// CLEVR's families go by the names of its template files.
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn of(program: &Program) -> Self {
        let functions: Vec<Function> = program.nodes().iter().map(|node| node.function).collect();
        let telltale = |function: &Function| match function {
            Function::Intersect => Some(Self::SingleAnd),
            Function::Union => Some(Self::SingleOr),
            Function::Same(_) => Some(Self::SameRelate),
            Function::Equal(_) => Some(Self::Comparison),
            Function::EqualInteger | Function::LessThan | Function::GreaterThan => {
                Some(Self::CompareInteger)
            }
            Function::Exclude(_) => Some(Self::Negation),
            Function::Extreme(_) => Some(Self::Extreme),
            Function::Nearest => Some(Self::Nearest),
            Function::All(_) | Function::Alike(_) | Function::Commonest(_) => Some(Self::Group),
            _ => (!function.syllabus().is_clevr()).then_some(Self::Everyday),
        };
        let hops =
            functions.iter().filter(|function| matches!(function, Function::Relate(_))).count();
        let by_hops = [Self::ZeroHop, Self::OneHop, Self::TwoHop, Self::ThreeHop][hops.min(3)];
        functions.iter().filter_map(telltale).max().unwrap_or(by_hops)
    }
}
