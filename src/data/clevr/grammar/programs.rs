//! Draws a program that fits a scene, with CLEVR's rules against degenerate and guessable questions.

use reasonscope_core::random::Random;

use super::family::Family;
use crate::clevr::attributes::{Attribute, Value};
use crate::clevr::executor::{execute, select};
use crate::clevr::program::{Answer, Function, Program};
use crate::clevr::scene::{Direction, Scene};

const QUESTION_TRIES: usize = 40;
const DESCRIPTION_TRIES: usize = 12;
/// How often a hop is kept although its description would select the same objects without it.
const TRIVIAL_HOP_CHANCE: f32 = 0.06;

/// None if the scene does not lend itself to the family.
pub fn draw_program(family: Family, scene: &Scene, random: &mut Random) -> Option<Program> {
    let exist_weight = if family == Family::SingleAnd { 0.3 } else { 2.0 };
    // A group is often too mixed for any "yes", so more are asked for than are wanted.
    let yes_chance = if family == Family::Group { 0.57 } else { 0.5 };
    draw_question(scene, [exist_weight, yes_chance], random, |drafter| drafter.draft(family))
}

/// Calls `draft` until it gives a question whose answer is hard to guess.
pub fn draw_question(
    scene: &Scene,
    [exist_weight, yes_chance]: [f32; 2],
    random: &mut Random,
    draft: impl Fn(&mut Drafter) -> Option<Program>,
) -> Option<Program> {
    // The ending and a yes-or-no answer are settled first, so that rejections cannot skew them.
    let attribute = random.pick(&Attribute::ALL);
    let ending = random.pick_weighted(&[
        (Function::Count, 3.0),
        (Function::Exist, exist_weight),
        (Function::Query(attribute), 5.0),
    ]);
    let wanted_truth = random.chance(yes_chance);
    let variant = random.below(60);

    let mut drafter = Drafter { scene, random, attribute, ending, variant };
    (0..QUESTION_TRIES).find_map(|_| {
        let program = draft(&mut drafter)?;
        let keep = match execute(&program, scene)?.answer {
            Answer::Truth(truth) => truth == wanted_truth,
            Answer::Number(0 | 1) => drafter.random.chance(0.4),
            answer => answer.index().is_some(),
        };
        keep.then_some(program)
    })
}

pub struct Drafter<'a> {
    pub scene: &'a Scene,
    pub random: &'a mut Random,
    /// The attribute that the question is about, if it is about one.
    pub attribute: Attribute,
    pub ending: Function,
    /// Chooses among a family's forms, by its remainders.
    pub variant: usize,
}

impl Drafter<'_> {
    fn draft(&mut self, family: Family) -> Option<Program> {
        match family {
            Family::ZeroHop => self.chain(0),
            Family::OneHop => self.chain(1),
            Family::TwoHop => self.chain(2),
            Family::ThreeHop => self.chain(3),
            Family::SingleAnd => self.both_relations(),
            Family::SingleOr => self.either_set(),
            Family::SameRelate => self.same_attribute(),
            Family::Comparison => self.compare_objects(),
            Family::CompareInteger => self.compare_counts(),
            Family::Negation => self.negation(),
            Family::Extreme => self.extreme(),
            Family::Nearest => self.nearest(),
            Family::Group => self.group(),
            Family::Everyday => None,
        }
    }

    fn chain(&mut self, hops: usize) -> Option<Program> {
        let source = self.hops(hops)?;
        self.finish(source, &[])
    }

    fn both_relations(&mut self) -> Option<Program> {
        let sides = [self.hops(1)?, self.hops(1)?];
        let program =
            self.finish(sides[0].clone().join(Function::Intersect, sides[1].clone()), &[])?;
        // Degenerate if either relation can be dropped without changing the outcome.
        let outcome = execute(&program, self.scene);
        let matters = |side: &Program| execute(&without(&program, side), self.scene) != outcome;
        sides.iter().all(matters).then_some(program)
    }

    fn either_set(&mut self) -> Option<Program> {
        let outer = (self.variant >= 32).then(|| self.random.pick(self.attribute.values()));
        let hidden: Vec<_> = outer.map(Value::attribute).into_iter().collect();
        let [first, second] = [1, 2].map(|bit| {
            let source = self.hops(usize::from(outer.is_none() && self.variant & bit != 0))?;
            self.some(source, &hidden)
        });
        let (first, second) = (first?, second?);
        let differ = select(&first, self.scene) != select(&second, self.scene);
        let union = filtered(first.join(Function::Union, second), outer);
        differ.then(|| union.then(Function::Count))
    }

    fn same_attribute(&mut self) -> Option<Program> {
        let shared = Attribute::ALL[self.variant % 4];
        let others = self.one(Program::scene(), &[shared])?.then(Function::Same(shared));
        match self.ending {
            Function::Query(asked) if asked == shared => None,
            Function::Count if self.variant < 28 => Some(others.then(self.ending)),
            // Without a description the answer is seldom "no", so some tries must have one.
            Function::Exist if self.variant < 28 && self.random.chance(0.8) => {
                Some(others.then(self.ending))
            }
            _ => self.finish(others, &[shared]),
        }
    }

    fn compare_objects(&mut self) -> Option<Program> {
        let [first, second] = [1, 2].map(|bit| {
            let source = self.hops(usize::from(self.variant & bit != 0))?;
            self.one(source, &[self.attribute])
        });
        self.compare(first?, second?)
    }

    pub fn compare(&self, first: Program, second: Program) -> Option<Program> {
        let differ = select(&first, self.scene) != select(&second, self.scene);
        let query = Function::Query(self.attribute);
        differ.then(|| first.then(query).join(Function::Equal(self.attribute), second.then(query)))
    }

    fn compare_counts(&mut self) -> Option<Program> {
        let comparison = [Function::EqualInteger, Function::LessThan, Function::GreaterThan];
        let hops = [[0, 0], [0, 0], [1, 0], [1, 0], [1, 1], [1, 1], [0, 1]][self.variant / 3 % 7];
        let [first, second] = hops.map(|hops| {
            let source = self.hops(hops)?;
            Some(self.some(source, &[])?.then(Function::Count))
        });
        let (first, second) = (first?, second?);
        (first != second).then(|| first.join(comparison[self.variant % 3], second))
    }

    fn negation(&mut self) -> Option<Program> {
        let excluded = self.random.pick(Attribute::ALL[self.variant % 4].values());
        let kept = self.briefly(&[excluded.attribute()])?;
        let rest = kept.clone().then(Function::Exclude(excluded));
        let matters = select(&rest, self.scene) != select(&kept, self.scene);
        (matters || self.random.chance(0.15)).then(|| match self.ending {
            Function::Query(_) => rest.then(Function::Unique).then(self.ending),
            _ => rest.then(self.ending),
        })
    }

    fn extreme(&mut self) -> Option<Program> {
        let direction = self.random.pick(&Direction::ALL);
        let object = self.briefly(&[])?.then(Function::Extreme(direction)).then(Function::Unique);
        match self.variant % 10 {
            0 => {
                let other = self.one(Program::scene(), &[self.attribute])?;
                if self.random.chance(0.5) {
                    self.compare(object, other)
                } else {
                    self.compare(other, object)
                }
            }
            1 => {
                let related = object.then(Function::Relate(self.random.pick(&Direction::ALL)));
                self.finish(related, &[])
            }
            _ => Some(self.ask_about(object)),
        }
    }

    fn nearest(&mut self) -> Option<Program> {
        let anchor = self.one(Program::scene(), &[])?;
        let object = anchor.join(Function::Nearest, self.briefly(&[])?).then(Function::Unique);
        Some(self.ask_about(object))
    }

    fn group(&mut self) -> Option<Program> {
        let attribute = self.attribute;
        let value = self.random.pick(attribute.values());
        let set = self.briefly(&[attribute])?;
        let is_plural = select(&set, self.scene)?.count() > 1;
        match self.variant % 10 {
            0 => Some(self.one(Program::scene(), &[attribute])?.then(Function::All(value))),
            1..=3 => is_plural.then(|| set.then(Function::All(value))),
            4..=6 => Some(set.then(Function::Alike(attribute))),
            7 | 8 => is_plural.then(|| set.then(Function::Commonest(attribute))),
            _ => {
                let rival = self.random.pick(attribute.values());
                let [first, second] = [value, rival].map(|value| filtered(set.clone(), [value]));
                (value != rival).then(|| {
                    first.join(Function::Union, second).then(Function::Commonest(attribute))
                })
            }
        }
    }

    /// "What color is it?" or, less often, "is it red?".
    fn ask_about(&mut self, object: Program) -> Program {
        if self.variant >= 52 {
            return object.then(Function::All(self.random.pick(self.attribute.values())));
        }
        object.then(Function::Query(self.attribute))
    }

    /// Describes some or one of the objects of `source`, and asks the chosen ending about them.
    pub fn finish(&mut self, source: Program, hidden: &[Attribute]) -> Option<Program> {
        let subject = match self.ending {
            Function::Query(asked) => self.one(source, &[hidden, &[asked]].concat())?,
            _ => self.some(source, hidden)?,
        };
        Some(subject.then(self.ending))
    }

    /// The objects reached by `count` hops of "left of the …", before any description.
    pub fn hops(&mut self, count: usize) -> Option<Program> {
        (0..count).try_fold(Program::scene(), |source, _| {
            let anchor = self.one(source, &[])?;
            Some(anchor.then(Function::Relate(self.random.pick(&Direction::ALL))))
        })
    }

    /// Singles out one object of `source` without naming the `hidden` attributes.
    pub fn one(&mut self, source: Program, hidden: &[Attribute]) -> Option<Program> {
        let candidates: Vec<usize> = select(&source, self.scene)?.iter().collect();
        (0..DESCRIPTION_TRIES.min(4 * candidates.len())).find_map(|_| {
            let model = self.random.pick(&candidates);
            let values = self.some_values(self.scene.objects[model].values, hidden, 0.5);
            self.narrowed(&source, &values, |count| count == 1)
                .map(|set| set.then(Function::Unique))
        })
    }

    /// Describes any number of the objects of `source`. Some descriptions are invented, and some
    /// are of objects outside `source`, so that "none" is an answer too.
    pub fn some(&mut self, source: Program, hidden: &[Attribute]) -> Option<Program> {
        (0..DESCRIPTION_TRIES).find_map(|_| {
            let model = match self.any_object() {
                Some(values) if self.random.chance(0.75) => values,
                _ => Attribute::ALL.map(|attribute| self.random.pick(attribute.values())),
            };
            let detail = self.random.between(0.2, 0.7);
            let values = self.some_values(model, hidden, detail);
            self.narrowed(&source, &values, |_| true)
        })
    }

    /// A short description, as people give, that fits at least one object.
    pub fn briefly(&mut self, hidden: &[Attribute]) -> Option<Program> {
        let model = self.any_object()?;
        Some(filtered(Program::scene(), self.some_values(model, hidden, 0.25)))
    }

    fn any_object(&mut self) -> Option<[Value; 4]> {
        let objects = &self.scene.objects;
        objects.get(self.random.below(objects.len().max(1))).map(|object| object.values)
    }

    pub fn some_values(
        &mut self,
        values: [Value; 4],
        hidden: &[Attribute],
        detail: f32,
    ) -> Vec<Value> {
        let allowed = values.into_iter().filter(|value| !hidden.contains(&value.attribute()));
        allowed.filter(|_| self.random.chance(detail)).collect()
    }

    /// `source` filtered by `values`, if that leaves an acceptable number and `source` mattered.
    fn narrowed(
        &mut self,
        source: &Program,
        values: &[Value],
        accepts: fn(usize) -> bool,
    ) -> Option<Program> {
        let set = filtered(source.clone(), values.iter().copied());
        let selected = select(&set, self.scene).filter(|objects| accepts(objects.count()))?;
        let is_trivial = source.function != Function::Scene
            && select(&filtered(Program::scene(), values.iter().copied()), self.scene)
                == Some(selected);
        (!is_trivial || self.random.chance(TRIVIAL_HOP_CHANCE)).then_some(set)
    }
}

pub fn filtered(source: Program, values: impl IntoIterator<Item = Value>) -> Program {
    values.into_iter().fold(source, |set, value| set.then(Function::Filter(value)))
}

/// `program` with the whole scene in place of `part`.
pub fn without(program: &Program, part: &Program) -> Program {
    if program == part {
        return Program::scene();
    }
    let inputs = program.inputs.iter().map(|input| without(input, part)).collect();
    Program { function: program.function, inputs }
}
