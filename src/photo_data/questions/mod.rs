//! Questions made up from a photo's annotations, worded as GQA and its readers word them. Each comes
//! with the steps that answer it: which words a step is about, and which things it selects.

mod descriptions;
mod naming;
mod properties;
mod verifying;

use super::Photo;
use crate::input::lexicon::{Kind, Word};
use crate::world::grammar::pattern::expand;
use crate::world::random::Random;

/// The most steps that a question takes.
pub const STEPS: usize = 4;
const IN_THE_PHOTO: &str = "{in|in|in|on} {the|this} {photo|picture|image|scene|photograph}";
/// No step is about these.
const SMALL_WORDS: [&str; 12] =
    ["a", "an", "the", "this", "that", "to", "of", "is", "are", "any", "some", "side"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Exist,
    Either,
    Count,
    Color,
    Material,
    OtherAttribute,
    VerifyAttribute,
    SameAttribute,
    Side,
    VerifySide,
    RelativeSide,
    VerifyRelation,
    Name,
    Scene,
    Refer,
}

/// Many draws come to nothing, most of all for a family that needs rare annotations.
const MIX: [(Family, f32); 15] = [
    (Family::Exist, 3.0),
    (Family::Either, 1.0),
    (Family::Count, 2.0),
    (Family::Color, 2.2),
    (Family::Material, 1.5),
    (Family::OtherAttribute, 1.0),
    (Family::VerifyAttribute, 2.5),
    (Family::SameAttribute, 1.0),
    (Family::Side, 1.0),
    (Family::VerifySide, 0.8),
    (Family::RelativeSide, 2.5),
    (Family::VerifyRelation, 4.0),
    (Family::Name, 7.0),
    (Family::Scene, 0.4),
    (Family::Refer, 1.0),
];

pub struct Question {
    pub family: Family,
    pub words: Vec<String>,
    pub steps: Vec<Selection>,
    /// None for a referring expression.
    pub answer: Option<String>,
}

#[derive(Clone)]
pub struct Selection {
    /// The places of the words that the step is about.
    pub phrase: Vec<usize>,
    /// Empty, with `is_definite`, for the photo as a whole.
    pub things: Vec<usize>,
    /// Whether the step picks the one best fit, as for "the dog", or all that fit, as for "a dog".
    pub is_definite: bool,
}

/// Every use of a word in some photos, so that what a photo lacks is drawn as often as what it has.
#[derive(Default)]
pub struct Usage {
    pub nouns: Vec<Word>,
    pub attributes: Vec<Word>,
}

impl Usage {
    pub fn of<'a>(photos: impl Iterator<Item = &'a Photo>) -> Self {
        let mut usage = Self::default();
        for photo in photos {
            let nouns = std::collections::BTreeSet::from_iter(
                photo.things.iter().filter_map(|thing| thing.word),
            );
            usage.nouns.extend(nouns);
            usage.attributes.extend(photo.things.iter().flat_map(|thing| &thing.attributes));
        }
        usage
    }

    /// A noun that the photo lacks. Where annotations are incomplete, that is only likely.
    pub fn absent_noun(&self, photo: &Photo, random: &mut Random) -> Option<Word> {
        let is_absent = |&word: &Word| {
            let has = |is_like: &dyn Fn(Word) -> bool| {
                photo.things.iter().filter_map(|thing| thing.word).any(is_like)
            };
            match Kind::of(word) {
                _ if !photo.complete.is_empty() => {
                    photo.complete.contains(&word) && !has(&|own| own == word)
                }
                // These are everywhere, and seldom all listed.
                Kind::Part | Kind::Nature | Kind::Plant | Kind::Place => false,
                kind @ (Kind::Person | Kind::Structure) => !has(&|own| Kind::of(own) == kind),
                _ => !has(&|own| own == word),
            }
        };
        (0..50).filter_map(|_| any(&self.nouns, random)).find(is_absent)
    }
}

fn any<T: Clone>(options: &[T], random: &mut Random) -> Option<T> {
    (!options.is_empty()).then(|| options[random.below(options.len())].clone())
}

/// A question in the making. Its text is a pattern, in which `dog#0` marks a word that step 0 is about.
struct Draft<'a> {
    photo: &'a Photo,
    usage: &'a Usage,
    random: &'a mut Random,
    steps: Vec<Selection>,
}

/// A pattern, and its answer.
type Worded = (String, String);

impl Question {
    /// None if the family that is drawn does not suit the photo.
    pub fn draw(photo: &Photo, usage: &Usage, random: &mut Random) -> Option<Self> {
        let family = random.pick_weighted(&MIX);
        let mut draft = Draft { photo, usage, random, steps: Vec::new() };
        let (pattern, answer) = match family {
            Family::Exist => draft.exist(),
            Family::Either => draft.either(),
            Family::Count => draft.count(),
            Family::Color => draft.color(),
            Family::Material => draft.material(),
            Family::OtherAttribute => draft.other_attribute(),
            Family::VerifyAttribute => draft.verify_attribute(),
            Family::SameAttribute => draft.same_attribute(),
            Family::Side => draft.side(),
            Family::VerifySide => draft.verify_side(),
            Family::RelativeSide => draft.relative_side(),
            Family::VerifyRelation => draft.verify_relation(),
            Family::Name => draft.name(),
            Family::Scene => draft.scene(),
            Family::Refer => draft.refer(),
        }?;
        let (mut steps, mut words) = (draft.steps, Vec::new());
        for (place, marked) in expand(&pattern, random).into_iter().enumerate() {
            let mut parts = marked.split('#');
            words.extend(parts.next().map(String::from));
            parts
                .filter_map(|step| step.parse().ok())
                .for_each(|step: usize| steps[step].phrase.push(place));
        }
        (steps.len() <= STEPS).then(|| Self {
            family,
            words,
            steps,
            answer: (family != Family::Refer).then_some(answer),
        })
    }
}

impl Draft<'_> {
    /// Adds a step, and returns `pattern` with its choices made and its words marked as that step's.
    fn step(&mut self, pattern: &str, things: Vec<usize>, is_definite: bool) -> String {
        self.steps.push(Selection { phrase: Vec::new(), things, is_definite });
        self.mark(pattern)
    }

    /// Adds a step that selects an earlier step's thing again, if its words are true of it.
    fn check(&mut self, pattern: &str, thing: usize, is_so: bool) -> String {
        self.step(pattern, Vec::from_iter(is_so.then_some(thing)), false)
    }

    /// As the last step's. Words that an earlier step is about are left to it.
    fn mark(&mut self, pattern: &str) -> String {
        let mark = |word: &str| match SMALL_WORDS.contains(&word) || word.contains('#') {
            true => word.to_owned(),
            false => format!("{word}#{}", self.steps.len() - 1),
        };
        Vec::from_iter(expand(pattern, self.random).into_iter().map(mark)).join(" ")
    }

    fn any<T: Clone>(&mut self, options: &[T]) -> Option<T> {
        any(options, self.random)
    }

    /// One that the lexicon has a word for.
    fn any_thing(&mut self, suits: impl Fn(&super::Thing) -> bool) -> Option<usize> {
        let things = &self.photo.things;
        self.any(&Vec::from_iter(
            (0..things.len())
                .filter(|&thing| things[thing].word.is_some() && suits(&things[thing])),
        ))
    }
}

fn yes_or_no(is_so: bool) -> String {
    if is_so { "yes" } else { "no" }.to_owned()
}

#[cfg(test)]
mod tests;
