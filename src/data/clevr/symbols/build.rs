//! Symbols -> the program that they stand for.

use reasonscope_core::math::sort_by_number;

use super::symbol::{Slot, Symbol};
use crate::clevr::attributes::Attribute;
use crate::clevr::program::{Function, Program};

/// A program, and for each of its nodes the places of the symbols that wrote it.
pub struct Built {
    pub program: Program,
    pub sources: Vec<Vec<usize>>,
}

/// `symbols` must fill every slot that they open, and no more.
pub fn build(symbols: &[Symbol]) -> Built {
    use Function::*;
    let rest = &mut symbols.iter().copied().enumerate();
    if Slot::Question.filled_by(symbols[0]).is_none() {
        return description(rest);
    }
    rest.next();
    let contest = |set: Built, root: fn(Attribute) -> Function| {
        let attribute = telling_attribute(&set.program);
        set.then(root(attribute), &[0])
    };
    let numbered = |rest: &mut Symbols, root: &dyn Fn(u8) -> Function| match rest.next() {
        Some((_, Symbol::Number(number))) => description(rest).then(root(number), &[0, 1]),
        _ => unreachable!("only a number fills that slot"),
    };
    match symbols[0] {
        Symbol::Is(value) => object(rest).then(All(value), &[0]),
        Symbol::Apply(root @ (Query(_) | Side(_))) => object(rest).then(root, &[0]),
        Symbol::Apply(root) if root.joins_answers() => {
            let mut side = || match root {
                Equal(attribute) => object(rest).then(Query(attribute), &[0]),
                Sizes => object(rest).then(Query(Attribute::Size), &[0]),
                Both => description(rest).then(Exist, &[0]),
                _ => description(rest).then(Count, &[0]),
            };
            side().join(root, side(), 0)
        }
        Symbol::Apply(root) => description(rest).then(root, &[0]),
        Symbol::WhichOfTwo => contest(description(rest), Commonest),
        Symbol::MoreOf => contest(description(rest), Majority),
        Symbol::FewerOf => contest(description(rest), Rarest),
        Symbol::Holds => object(rest).join(Intersect, description(rest), 0).then(Exist, &[0]),
        Symbol::Whether(way) => {
            let (subject, anchor) = (object(rest), object(rest));
            subject.join(Intersect, anchor.then(Relate(way), &[0]), 0).then(Choose(way), &[0])
        }
        Symbol::Compare(comparison) => numbered(rest, &|number| CountIs(comparison, number)),
        Symbol::Occurs(attribute) => numbered(rest, &|times| Occurring(attribute, times)),
        _ => unreachable!("it cannot fill a question's slot"),
    }
}

/// Each with its place.
type Symbols<'a> = dyn Iterator<Item = (usize, Symbol)> + 'a;

fn object(rest: &mut Symbols) -> Built {
    description(rest).then(Function::Unique, &[])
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
fn description(rest: &mut Symbols) -> Built {
    use Function::*;
    let (mut modifiers, mut rank) = (Vec::new(), (0, None));
    let (place, source) = loop {
        match rest.next().expect("every slot is filled") {
            (place, Symbol::Rank(n)) => rank = (place, Some(n)),
            (place, Symbol::Last) => rank = (place, None),
            (place, Symbol::From(side)) => {
                let ordinal = rank.1.map_or(Ordinal(1, side.opposite()), |n| Ordinal(n, side));
                modifiers.push((ordinal, vec![rank.0, place], None));
            }
            (place, Symbol::Apply(Except)) => {
                modifiers.push((Except, vec![place], Some(description(rest))));
            }
            (place, symbol @ Symbol::Apply(function))
                if Slot::Rest.filled_by(symbol) == Some(&[Slot::Rest]) =>
            {
                modifiers.push((function, vec![place], None));
            }
            source => break source,
        }
    };
    sort_by_number(&mut modifiers, |(function, ..)| match function {
        Filter(value) => f32::from(value.attribute() as u8),
        _ if function.describes() => 3.5,
        _ if function.picks_one() => 5.0,
        _ => 4.0,
    });
    let narrowed = |set| {
        modifiers.into_iter().fold(set, |set: Built, (function, places, operand)| match operand {
            Some(operand) => set.join(function, operand, places[0]),
            None => set.then(function, &places),
        })
    };
    let scene = Built { program: Program::scene(), sources: vec![Vec::new()] };
    match source {
        Symbol::Apply(Scene) => narrowed(scene),
        Symbol::Apply(pick @ (Nearest | Farthest)) => {
            object(rest).join(pick, narrowed(scene), place)
        }
        Symbol::Apply(Midway) => description(rest).join(Midway, narrowed(scene), place),
        Symbol::NearestOf => object(rest).join(Nearest, narrowed(description(rest)), place),
        Symbol::FarthestOf => object(rest).join(Farthest, narrowed(description(rest)), place),
        Symbol::Apply(join @ (Union | Intersect)) => {
            narrowed(description(rest).join(join, description(rest), place))
        }
        Symbol::Apply(Between) => narrowed(description(rest).then(Between, &[place])),
        Symbol::Apply(relation) => narrowed(object(rest).then(relation, &[place])),
        _ => unreachable!("it fills only a question's slot"),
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
    use crate::clevr::symbols::symbol::SYMBOLS;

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
            | (Part(_) | Absent | Hidden | Superlative(_) | Between, [Type::Set])
            | (Relate(_) | Same(_) | Relation(_), [Type::Object])
            | (Nearest | Farthest | Intersect, [Type::Object, Type::Set])
            | (Union | Intersect | Except | Midway, [Type::Set, Type::Set]) => Type::Set,
            (Unique, [Type::Set]) => Type::Object,
            (Count | Kinds(_), [Type::Set]) | (Sum | Difference, [Type::Number, Type::Number]) => {
                Type::Number
            }
            (Query(_) | Side(_), [Type::Object])
            | (Commonest(_) | Rarest(_) | Majority(_) | Occurring(..), [Type::Set])
            | (Choose(_) | Report(_), [Type::Set])
            | (Sizes, [Type::Value, Type::Value]) => Type::Value,
            (Exist | All(_) | Alike(_) | CountIs(..), [Type::Set])
            | (Distinct(_) | Repeats(_) | Mostly(_), [Type::Set])
            | (All(_), [Type::Object])
            | (Equal(_), [Type::Value, Type::Value])
            | (Both, [Type::Truth, Type::Truth])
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
