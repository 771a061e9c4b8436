//! The answer to one meaning of a sentence.

use glam::Vec2;
use reasonscope_core::trace::referent_count;
use reasonscope_core::wording::listed;

use super::english::noun_phrase;
use super::filters::{Context, Failure, TIE};
use super::term::{Op, Term};
use crate::clevr::attributes::{Attribute, Description, Value};
use crate::clevr::executor::Objects;
use crate::clevr::report::{Report, Seen};
use crate::clevr::scene::Direction;
use crate::clevr::truth::TrueAnswer;

impl Context<'_> {
    pub fn answer(self, sentence: &Term) -> Result<TrueAnswer, Failure> {
        use Term::Number;
        let (op, arguments) = sentence.parts().expect("a sentence is a call");
        Ok(match (op, arguments) {
            (Op::About, [it, rest]) => {
                Self { introduced: Some(self.select(it)?), ..self }.answer(rest)?
            }
            (Op::Without, [these, rest]) => {
                Self { everything: self.everything - self.select(these)?, ..self }.answer(rest)?
            }
            (Op::Find, [noun]) => {
                let objects = self.select(noun)?;
                TrueAnswer::new(referent_count(objects.count()), objects)
            }
            (Op::Count | Op::Kinds | Op::Plus | Op::Minus | Op::Difference, _) => {
                let (amount, objects) = self.amount(sentence)?;
                TrueAnswer::new(amount, objects)
            }
            (Op::Query, [Term::Attribute(of), subject]) => {
                let objects = self.select(subject)?;
                TrueAnswer::new(listed(self.values(objects, *of).map(Value::name), "and"), objects)
            }
            (Op::QueryBoth, [Term::Attribute(a), Term::Attribute(b), subject]) => {
                let objects = self.select(subject)?;
                let asked = Attribute::ALL.into_iter().filter(|of| of == a || of == b);
                let said = |i| Vec::from_iter(asked.clone().map(|of| self.value(i, of).name()));
                let text = listed(objects.iter().map(|i| said(i).join(" ")), "and");
                TrueAnswer { text, also: vec![self.report(Report::Description, objects)], objects }
            }
            (Op::List, []) => {
                TrueAnswer::new(self.report(Report::List, self.everything), self.everything)
            }
            (Op::Where, [subject]) => self.place(self.select(subject)?)?,
            (Op::Commonest | Op::Rarest, [Term::Attribute(of), noun]) => {
                let objects = self.select(noun)?;
                let counts = self.values(objects, *of).map(|v| self.having(objects, v).count());
                let wanted = if op == Op::Commonest { counts.max() } else { counts.min() };
                TrueAnswer::new(self.occurring(objects, *of, wanted.unwrap_or(1))?, objects)
            }
            (Op::Occurring, &[Term::Attribute(of), Number(times)]) => {
                TrueAnswer::new(self.occurring(self.everything, of, times)?, self.everything)
            }
            (Op::Choose, [subject, options @ ..]) => self.choice(subject, options)?,
            (Op::MoreOf | Op::FewerOf, [a, b]) => self.contest(op, [a, b])?,
            (Op::Which, [noun, filter]) => self.naming(noun, filter)?,
            _ => {
                let (holds, objects) = self.holds(op, arguments)?;
                TrueAnswer::new(if holds { "yes" } else { "no" }, objects)
            }
        })
    }

    fn report(self, report: Report, objects: Objects) -> String {
        report.text(&Seen::in_scene(self.places.scene, objects))
    }

    /// Near the border of two parts of the picture, either will do.
    fn place(self, objects: Objects) -> Result<TrueAnswer, Failure> {
        let [seen] = &Seen::in_scene(self.places.scene, objects)[..] else {
            return Err(Failure::Unclear("it asks for more than one place"));
        };
        let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]].map(Vec2::from);
        let also =
            corners.map(|corner| Seen { center: seen.center + 0.04 * corner, ..*seen }.place());
        Ok(TrueAnswer { text: seen.place(), also: also.into(), objects })
    }

    fn values(self, objects: Objects, of: Attribute) -> impl Iterator<Item = Value> {
        of.values().iter().copied().filter(move |&value| self.having(objects, value).count() > 0)
    }

    /// The one value that occurs so many times.
    fn occurring(self, objects: Objects, of: Attribute, times: usize) -> Result<String, Failure> {
        let fits = |value: &&Value| self.having(objects, **value).count() == times;
        match Vec::from_iter(of.values().iter().filter(fits))[..] {
            [value] => Ok(value.name().into()),
            [] => Err(Failure::Misfit(format!("no {} in the scene fits", of.name()))),
            _ => Err(TIE),
        }
    }

    fn amount(self, amount: &Term) -> Result<(usize, Objects), Failure> {
        let Some((op, arguments)) = amount.parts() else {
            let Term::Number(number) = amount else { unreachable!("{amount:?} is no amount") };
            return Ok((*number, Objects::default()));
        };
        match arguments {
            [noun] => self.select(noun).map(|objects| (objects.count(), objects)),
            [Term::Attribute(of), noun] => {
                self.select(noun).map(|objects| (self.values(objects, *of).count(), objects))
            }
            _ => {
                let ([a, b], objects) = self.amounts(arguments)?;
                let result = match op {
                    Op::Plus => Some(a + b),
                    Op::Minus => a.checked_sub(b),
                    _ => Some(a.abs_diff(b)),
                };
                let reversed = || Failure::Misfit("it is the other way round".into());
                Ok((result.ok_or_else(reversed)?, objects))
            }
        }
    }

    fn amounts(self, two: &[Term]) -> Result<([usize; 2], Objects), Failure> {
        let (a, b) = (self.amount(&two[0])?, self.amount(&two[1])?);
        Ok(([a.0, b.0], a.1 | b.1))
    }

    fn holds(self, op: Op, arguments: &[Term]) -> Result<(bool, Objects), Failure> {
        Ok(match (op, arguments) {
            (Op::Exists, [noun]) => self.select(noun).map(|found| (found.count() > 0, found))?,
            (Op::Is, [subject, filter]) => self.is(self.select(subject)?, filter)?,
            (Op::Alike | Op::Distinct, [Term::Attribute(of), subject]) => {
                let objects = self.select(subject)?;
                if objects.count() < 2 {
                    let reason = format!("“{}” is only one object", noun_phrase(subject));
                    return Err(Failure::Misfit(reason));
                }
                let wanted = if op == Op::Alike { 1 } else { objects.count() };
                (self.values(objects, *of).count() == wanted, objects)
            }
            (Op::Both, [a, b]) => {
                let (a, b) = (self.answer(a)?, self.answer(b)?);
                (a.text == "yes" && b.text == "yes", a.objects | b.objects)
            }
            (Op::Equal, _) => self.amounts(arguments).map(|([a, b], all)| (a == b, all))?,
            (Op::Greater, _) => self.amounts(arguments).map(|([a, b], all)| (a > b, all))?,
            (Op::AtLeast, _) => self.amounts(arguments).map(|([a, b], all)| (a >= b, all))?,
            _ => unreachable!("the grammar gives {op:?} the wrong arguments"),
        })
    }

    /// Whether all of `subject` pass. That rests on them, and on what they are compared with.
    fn is(self, subject: Objects, filter: &Term) -> Result<(bool, Objects), Failure> {
        let inner = Self { subject: Some(subject), ..self };
        let arguments = filter.conjuncts().iter().filter_map(Term::parts).flat_map(|call| call.1);
        let mut anchors = Objects::default();
        for anchor in arguments.filter(|argument| argument.is(Op::The) || argument.is(Op::It)) {
            anchors = anchors | inner.select(anchor)?;
        }
        if (anchors & subject).count() > 0 {
            return Err(Failure::Misfit("it compares an object with itself".into()));
        }
        Ok((inner.select(filter)? & subject == subject, subject | anchors))
    }

    fn choice(self, subject: &Term, options: &[Term]) -> Result<TrueAnswer, Failure> {
        let subject = self.select(subject)?;
        let (mut fitting, mut objects) = (Vec::new(), subject);
        for option in options {
            let (holds, evidence) = self.is(subject, option)?;
            fitting.extend(holds.then_some(option));
            objects = objects | evidence;
        }
        match fitting[..] {
            [option] => Ok(TrueAnswer::new(label(option).ok_or(UNNAMED)?, objects)),
            [] if subject.count() == 1 && !options[0].is(Op::Part) => {
                // Saying what it is instead is as good.
                let said =
                    options[0].values().take(1).flat_map(|it| self.values(subject, it.attribute()));
                let mut also = Vec::from_iter(said.map(|value| value.name().into()));
                if options[0].is(Op::Larger) || options[0].is(Op::Smaller) {
                    also.push("same size".into());
                }
                Ok(TrueAnswer { text: "neither".into(), also, objects })
            }
            _ => Err(Failure::Unclear("no one choice fits")),
        }
    }

    /// "Are there more cubes or spheres?" The winner is named by the value that sets it apart.
    fn contest(self, op: Op, sides: [&Term; 2]) -> Result<TrueAnswer, Failure> {
        let [a, b] = [self.select(sides[0])?, self.select(sides[1])?];
        if a.count() == b.count() {
            return Ok(TrueAnswer::new("the same number", a | b));
        }
        let won = usize::from((a.count() > b.count()) != (op == Op::MoreOf));
        let is_own = |value: &Value| sides[1 - won].values().all(|other| other != *value);
        let own = Vec::from_iter(sides[won].values().filter(is_own).map(Value::name));
        if own.is_empty() {
            return Err(UNNAMED);
        }
        let also = own.iter().map(|name| name.to_string()).collect();
        Ok(TrueAnswer { text: own.join(" "), also, objects: a | b })
    }

    /// "Which ball is shiny?" Any description will do that tells it from the other balls, and does
    /// not merely repeat the question. So will its shape, if the question left that open.
    fn naming(self, noun: &Term, filter: &Term) -> Result<TrueAnswer, Failure> {
        let candidates = self.select(noun)?;
        let objects = self.filter(filter, candidates)?;
        if objects.count() == 0 {
            return Err(Failure::Misfit("no object fits".into()));
        }
        if objects.count() > 1 && filter.mentions(Op::Between) {
            return Err(Failure::Unclear("several objects are more or less between them"));
        }
        let text = self.report(Report::Name, objects);
        let is_news = |value: Value| {
            matches!(value.attribute(), Attribute::Color | Attribute::Shape)
                && noun.values().chain(filter.values()).all(|said| said != value)
        };
        let fitting = |description: Description| {
            candidates.keep(|i| description.fits(&self.places.scene.objects[i].values))
        };
        let will_do = |description: &Description| {
            let is_shape = description.values().all(|v| v.attribute() == Attribute::Shape);
            let fitting = fitting(*description);
            description.values().any(is_news)
                && (fitting == objects || is_shape && fitting & objects == objects)
        };
        let words = |d: Description| Vec::from_iter(d.values().map(Value::name)).join(" ");
        let mut also = Vec::from_iter(Description::all().into_iter().filter(will_do).map(words));
        if noun.values().chain(filter.values()).all(|said| said.attribute() != Attribute::Shape) {
            also.push(self.report(Report::Values(Attribute::Shape), objects));
        }
        Ok(TrueAnswer { text, also, objects })
    }
}

const UNNAMED: Failure = Failure::Unclear("the answer has no short name");

/// An option of "A or B?", as an answer.
fn label(option: &Term) -> Option<&'static str> {
    match option.parts() {
        Some((Op::Part, [Term::Side(Direction::Behind)])) => Some("back"),
        Some((Op::Part | Op::Relate, [Term::Side(side), ..])) => Some(side.name()),
        Some((Op::Larger, _)) => Some("larger"),
        Some((Op::Smaller, _)) => Some("smaller"),
        _ => option.values().next().map(Value::name),
    }
}
