//! The objects that a phrase picks out of a scene.

use std::iter::once;

use reasonscope_core::math::sort_by_number;

use super::english::noun_phrase;
use super::term::{Op, Term};
use crate::clevr::attributes::{Attribute, Value};
use crate::clevr::executor::Objects;
use crate::clevr::places::{NEAREST_MARGIN, Places, Sense, distance_from_side};
use crate::clevr::scene::{Direction, Scene};

/// Why a meaning has no answer.
#[derive(Debug)]
pub enum Failure {
    /// It takes for granted what is not so. The speaker may have meant something else.
    Misfit(String),
    /// It fits, but the scene is too close to call.
    Unclear(&'static str),
}

pub const TIE: Failure = Failure::Unclear("there is a tie, or nearly one");

/// A scene, and what the sentence has said so far.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub places: Places<'a>,
    /// All objects, less those that the sentence has set aside.
    pub everything: Objects,
    /// What "there is a …" introduced.
    pub introduced: Option<Objects>,
    /// What a yes-or-no question is about.
    pub subject: Option<Objects>,
}

impl<'a> Context<'a> {
    pub fn of(scene: &'a Scene, sense: Sense) -> Self {
        let everything = Objects::all(scene.objects.len());
        Self { places: Places { scene, sense }, everything, introduced: None, subject: None }
    }

    pub fn value(self, object: usize, attribute: Attribute) -> Value {
        self.places.scene.objects[object].value(attribute)
    }

    pub fn having(self, objects: Objects, value: Value) -> Objects {
        objects.keep(|i| self.value(i, value.attribute()) == value)
    }

    pub fn select(self, filter: &Term) -> Result<Objects, Failure> {
        self.filter(filter, self.everything)
    }

    pub fn filter(self, filter: &Term, given: Objects) -> Result<Objects, Failure> {
        use Term::{Attribute, Number, Side};
        let places = self.places;
        let (op, arguments) = match filter {
            Term::Value(value) => return Ok(self.having(given, *value)),
            Term::Call(op, arguments) => (*op, &arguments[..]),
            _ => return Ok(Objects::default()),
        };
        let sharing = |i: usize, attribute| self.having(given, self.value(i, attribute)).count();
        Ok(match (op, arguments) {
            (Op::Things | Op::One | Op::Several, []) => given,
            (Op::And, _) if filter.contradicts_itself() => {
                let reason = format!("nothing can be “{}”", noun_phrase(filter));
                return Err(Failure::Misfit(reason));
            }
            (Op::And, parts) => parts.iter().try_fold(given, |kept, p| self.filter(p, kept))?,
            (Op::Or, parts) => parts
                .iter()
                .try_fold(Objects::default(), |kept, part| Ok(kept | self.filter(part, given)?))?,
            (Op::Not, [part]) => given - self.filter(part, given)?,
            (Op::Some, [noun]) => given & self.select(noun)?,
            (Op::The, [noun]) => given & self.definite(filter, noun)?,
            (Op::It, []) => {
                let it = self.introduced.or(self.subject);
                given & it.ok_or_else(|| Failure::Misfit("“it” stands for nothing".into()))?
            }
            (Op::Other, []) => given - self.subject.or(self.introduced).unwrap_or_default(),
            (Op::Numbering, &[Number(wanted)]) if given.count() == wanted => given,
            (Op::Numbering, [Number(wanted)]) => {
                let found = given.count();
                let reason = format!("it speaks of {wanted} objects where the scene has {found}");
                return Err(Failure::Misfit(reason));
            }
            (Op::Hidden, []) => given.keep(|i| places.is_hidden(i)),
            (Op::Visible, []) => given.keep(|i| !places.is_hidden(i)),
            (Op::Part, &[Side(side)]) => given.keep(|i| places.is_in_part(i, side)),
            (Op::Paired, &[Attribute(of)]) => given.keep(|i| sharing(i, of) > 1),
            (Op::Odd, &[Attribute(of)]) => {
                let others_agree = given.iter().any(|i| sharing(i, of) + 1 == given.count());
                given.keep(|i| sharing(i, of) == 1 && others_agree)
            }
            (Op::Between, [ends]) => match self.select(ends)?.pair() {
                Some([a, b]) => given.keep(|i| i != a && i != b && places.is_between(i, [a, b])),
                None => return Err(Failure::Misfit("“between” needs two objects".into())),
            },
            (Op::CloserTo | Op::CloserThan, [a, b]) => {
                let (a, b) = (self.one(a)?, self.one(b)?);
                let rival = |i| places.distance(if op == Op::CloserTo { i } else { a }, b);
                given.keep(|i| i != a && i != b && places.is_less(places.distance(i, a), rival(i)))
            }
            _ => match self.superlative(op, arguments, given)? {
                Some(chosen) => chosen,
                None => self.related(op, arguments, given)?,
            },
        })
    }

    /// "The cube" needs exactly one, and "the cubes" at least one.
    fn definite(self, phrase: &Term, noun: &Term) -> Result<Objects, Failure> {
        let objects = self.select(noun)?;
        Err(Failure::Misfit(match objects.count() {
            0 => format!("nothing in the scene is “{}”", noun_phrase(phrase)),
            count if count == 1 || noun.is_plural() => return Ok(objects),
            count => format!("“{}” could be any of {count} objects", noun_phrase(phrase)),
        }))
    }

    fn one(self, phrase: &Term) -> Result<usize, Failure> {
        let several = || Failure::Misfit(format!("“{}” is not one object", noun_phrase(phrase)));
        self.select(phrase)?.only().ok_or_else(several)
    }

    /// None if `op` is not one that chooses among what it is given.
    fn superlative(
        self,
        op: Op,
        arguments: &[Term],
        given: Objects,
    ) -> Result<Option<Objects>, Failure> {
        use Term::{Number, Side};
        let (places, scene) = (self.places, self.places.scene);
        let radius = |i: usize| scene.objects[i].radius();
        let ranked = |rank: usize, side| {
            let mut order = Vec::from_iter(given.iter());
            sort_by_number(&mut order, |&i| distance_from_side(scene, i, side));
            given.keep(|i| order.get(rank - 1) == Some(&i))
        };
        Ok(Some(match (op, arguments) {
            (Op::Largest, []) => least(given, 0.1, |i| -radius(i))?,
            (Op::Smallest, []) => least(given, 0.1, radius)?,
            (Op::Rank, &[Number(rank), Side(side)]) => ranked(rank, side),
            (Op::Last, &[Side(side)]) => ranked(1, side.opposite()),
            // The floor and the picture must agree.
            (Op::Extreme, &[Side(side)]) => {
                let first = least(given, 0.2, |i| -scene.objects[i].position.dot(scene.axis(side)));
                first.ok().filter(|first| *first == ranked(1, side)).ok_or(TIE)?
            }
            (Op::Middle, []) if places.sense == Sense::Strict && given.count() % 2 == 1 => {
                ranked(given.count().div_ceil(2), Direction::Left)
            }
            (Op::Middle, []) => least(given, 20.0, |i| places.seen_at(i).length())?,
            (Op::Nearest | Op::Farthest, [anchor]) => {
                let anchor = self.one(anchor)?;
                let sign = if op == Op::Nearest { 1.0 } else { -1.0 };
                let others = given.keep(|i| i != anchor);
                least(others, NEAREST_MARGIN, |i| sign * places.distance(i, anchor))?
            }
            _ => return Ok(None),
        }))
    }

    /// The objects that stand in a relation to all of "the cubes", or to any of "a cube".
    fn related(self, op: Op, arguments: &[Term], given: Objects) -> Result<Objects, Failure> {
        use Term::{Attribute, Side};
        let (places, scene) = (self.places, self.places.scene);
        let (anchor, settings) = arguments.split_last().expect("a relation has an anchor");
        let radius = |i: usize| scene.objects[i].radius();
        let candidates = Vec::from_iter(given.iter());
        let holds = |i: usize, a: usize| match (op, settings) {
            (Op::Relate, &[Side(side)]) => scene.lies(i, side, a),
            (Op::Directly, &[Side(side)]) => places.is_directly(i, side, a),
            (Op::Further, &[Side(side)]) => places.is_further(i, side, a),
            (Op::Same, &[Attribute(of)]) => self.value(i, of) == self.value(a, of),
            (Op::Differs, &[Attribute(of)]) => self.value(i, of) != self.value(a, of),
            (Op::Larger, []) => radius(i) > radius(a),
            (Op::Smaller, []) => radius(i) < radius(a),
            (Op::Beside, []) => places.is_beside(i, a, &candidates),
            (Op::Touching, []) => places.is_touching(i, a),
            (Op::Hiding, []) => places.is_hidden_by(a, once(i)),
            (Op::HiddenBy, []) => places.is_hidden_by(i, once(a)),
            // Every object stands on the floor.
            (Op::OnTop, []) => false,
            _ => unreachable!("the grammar gives {op:?} the wrong arguments"),
        };
        let anchors = self.select(anchor)?;
        // In "left of the other cubes", each cube is measured against the rest.
        let are_the_rest = anchor.is_plural() && anchor.mentions(Op::Other);
        Ok(given.keep(|i| {
            let mut others = anchors.iter().filter(|&a| a != i).peekable();
            if anchor.is(Op::Some) {
                return others.any(|a| holds(i, a));
            }
            (are_the_rest || !anchors.contains(i))
                && others.peek().is_some()
                && others.all(|a| holds(i, a))
        }))
    }
}

/// The object whose measure is least, by a clear margin. Of no objects, none.
fn least(given: Objects, margin: f32, measure: impl Fn(usize) -> f32) -> Result<Objects, Failure> {
    let best = given.least(margin, measure);
    if best.count() > 1 { Err(TIE) } else { Ok(best) }
}
