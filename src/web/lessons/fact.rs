//! The figures that a lesson can quote from the live run: `answer`, `other.step2.words`.
//! docs/teaching.md says what each means.

use anyhow::{Context, Result};
use strum::{EnumString, IntoStaticStr, VariantNames};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fact {
    /// 0 for the chosen model's reply, and 1 for the one beside it.
    pub place: usize,
    /// From 0. None is the last.
    pub step: Option<usize>,
    pub measure: Measure,
}

#[derive(Clone, Copy, Debug, PartialEq, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "kebab-case")]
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
            Some(Self { place, step, measure: rest.parse().ok()? })
        };
        read().with_context(|| {
            let known = Measure::VARIANTS.join(", ");
            format!("{{{name}}} is not a figure; after other. or step2. may come {known}")
        })
    }
}

/// As a lesson writes it.
impl std::fmt::Display for Fact {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let step = self.step.map(|step| format!("step{}.", step + 1)).unwrap_or_default();
        write!(formatter, "{{{}{step}{}}}", ["", "other."][self.place], <&str>::from(self.measure))
    }
}
