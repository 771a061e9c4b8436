//! The figures that a lesson can quote from the live run: `answer`, `other.step2.words`.
//! docs/lessons.md says what each means.

use anyhow::{Context, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fact {
    /// 0 for the chosen model's reply, and 1 for the one beside it.
    pub place: usize,
    /// From 0. None is the last.
    pub step: Option<usize>,
    pub measure: Measure,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Answer,
    Confidence,
    Truth,
    Steps,
    Program,
    Module,
    Words,
    Selects,
    Boxes,
    Precision,
    Recall,
    Capsule,
    CapsuleShare,
    WeakestGuidance,
    StrongestGuidance,
}

const MEASURES: [(&str, Measure); 15] = [
    ("answer", Measure::Answer),
    ("confidence", Measure::Confidence),
    ("truth", Measure::Truth),
    ("steps", Measure::Steps),
    ("program", Measure::Program),
    ("module", Measure::Module),
    ("words", Measure::Words),
    ("selects", Measure::Selects),
    ("boxes", Measure::Boxes),
    ("precision", Measure::Precision),
    ("recall", Measure::Recall),
    ("capsule", Measure::Capsule),
    ("capsule-share", Measure::CapsuleShare),
    ("weakest-guidance", Measure::WeakestGuidance),
    ("strongest-guidance", Measure::StrongestGuidance),
];

impl Fact {
    pub fn parse(name: &str) -> Result<Self> {
        let read = || {
            let name = name.trim().to_lowercase();
            let (place, rest) =
                name.strip_prefix("other.").map_or((0, &name[..]), |rest| (1, rest));
            let (step, rest) = match rest.strip_prefix("step").and_then(|rest| rest.split_once('.'))
            {
                Some((number, rest)) => (Some(number.parse::<usize>().ok()?.checked_sub(1)?), rest),
                None => (None, rest),
            };
            let &(_, measure) = MEASURES.iter().find(|(known, _)| *known == rest)?;
            Some(Self { place, step, measure })
        };
        read().with_context(|| {
            let known = MEASURES.map(|(known, _)| known).join(", ");
            format!("{{{name}}} is not a figure; after other. or step2. may come {known}")
        })
    }
}
