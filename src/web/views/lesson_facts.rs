//! Looks up the figures that a lesson quotes, in the run that the page has just made.

use reasonscope_core::math::largest;
use reasonscope_core::wording::listed;

use crate::lessons::fact::{Fact, Measure};
use crate::runtime::outcome::Outcome;
use crate::state::layout::BoxMethod;
use crate::views::widgets::percent;

/// None if the run has no such thing.
pub fn look_up(fact: Fact, outcome: &Outcome, method: BoxMethod) -> Option<String> {
    let reply = outcome.replies.get(fact.place)?;
    let (trace, index) = (&reply.trace, fact.step.unwrap_or(reply.last_step()));
    let step = trace.working_steps().get(index)?;
    let capsule = (!step.capsule_mask.is_empty()).then(|| largest(&step.capsule_mask));
    let between_objects = step.guidance.iter().enumerate().flat_map(|(site, weights)| {
        weights
            .iter()
            .enumerate()
            .filter(move |(other, _)| *other != site)
            .map(|(_, weight)| *weight)
    });
    Some(match fact.measure {
        Measure::Answer => trace.answer.clone(),
        Measure::Confidence => percent(trace.confidence),
        Measure::Truth => reply.true_answer()?.text.clone(),
        Measure::Steps => trace.working_steps().len().to_string(),
        Measure::Program => trace.program.clone()?,
        Measure::Module => format!("{} {}", step.short_name(), step.argument).trim_end().to_owned(),
        Measure::Words => {
            Vec::from_iter(step.words_read(&trace.words).into_iter().map(|(word, _)| word))
                .join(" ")
        }
        Measure::Selects => {
            let snapped = reply.boxes(index, BoxMethod::default());
            let objects = reply.encoded.state.objects.iter();
            let selected = objects.filter(|(_, bounds)| snapped.contains(bounds));
            let names = Vec::from_iter(selected.map(|(name, _)| format!("the {name}")));
            if names.is_empty() { "nothing".to_owned() } else { listed(names, "and") }
        }
        Measure::Boxes => reply.boxes(index, method).len().to_string(),
        Measure::Precision => reply.score(index, method)?.percentages()[0].clone(),
        Measure::Recall => reply.score(index, method)?.percentages()[1].clone(),
        Measure::Capsule => (capsule?.0 + 1).to_string(),
        Measure::CapsuleShare => format!("{:.0}%", 100.0 * capsule?.1),
        Measure::WeakestGuidance => format!("{:.2}", between_objects.reduce(f32::min)?),
        Measure::StrongestGuidance => format!("{:.2}", between_objects.reduce(f32::max)?),
    })
}
