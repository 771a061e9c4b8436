//! Questions in GQA's style, made up from a photo's annotations, with the steps that answer them.

mod counting;
mod descriptions;
mod draft;
mod naming;
mod phrases;
mod properties;
mod setting;
mod usage;
mod verifying;

use reasonscope_core::random::Random;

use self::draft::Draft;
pub use self::draft::Selection;
pub use self::usage::Usage;
use super::annotations::Photo;
use crate::clevr::grammar::pattern::expand;

/// The most steps that a question takes.
pub const STEPS: usize = 4;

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
    SameAs,
    Scene,
    Setting,
    Parts,
    Refer,
}

impl Family {
    /// Whether its answer is a noun, if it is a word of the lexicon.
    pub fn names_a_thing(self) -> bool {
        matches!(self, Self::Name | Self::SameAs | Self::Scene | Self::Setting)
    }
}

/// Many draws come to nothing, most of all for a family that needs rare annotations.
const MIX: [(Family, f32); 18] = [
    (Family::Exist, 3.0),
    (Family::Either, 1.5),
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
    (Family::SameAs, 0.6),
    (Family::Scene, 0.4),
    (Family::Setting, 0.5),
    (Family::Parts, 1.0),
    (Family::Refer, 1.0),
];

pub struct Question {
    pub family: Family,
    pub words: Vec<String>,
    pub steps: Vec<Selection>,
    /// None for a referring expression.
    pub answer: Option<String>,
}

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
            Family::SameAs => draft.same_as(),
            Family::Scene => draft.scene(),
            Family::Setting => draft.setting(),
            Family::Parts => draft.parts(),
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

#[cfg(test)]
mod tests;
