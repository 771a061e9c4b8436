//! The classifier's logits, read as a prediction.

use reasonscope_core::boxes::count::BoxCount;
use reasonscope_core::feature_map::Region;
use reasonscope_core::input::framing::Framing;
use reasonscope_core::math::{largest, softmax};
use reasonscope_core::prediction::Prediction;
use reasonscope_data::clevr::attributes::Value;
use reasonscope_data::clevr::program::Answer;
use reasonscope_data::clevr::report::Seen;

/// The objects that a network ends on, as its encoder sees them.
#[derive(Default)]
pub struct Selected {
    pub objects: Vec<Seen>,
    /// The probability of exactly this selection.
    certainty: f32,
}

impl Selected {
    /// `selection` is how surely each cell is selected.
    pub fn new(selection: &[f32], regions: &[Region], framing: Framing) -> Self {
        let seen = |region: &Region| {
            let values = Vec::from_iter(region.name.split(' ').filter_map(Value::from_name));
            Some(Seen {
                values: values.try_into().ok()?,
                center: framing.share_of(region.bounds.middle()),
            })
        };
        let shares = regions.iter().map(|region| selection[region.cell].min(1.0));
        Self {
            objects: regions
                .iter()
                .filter(|it| selection[it.cell] > 0.5)
                .filter_map(seen)
                .collect(),
            certainty: shares.map(|share| share.max(1.0 - share)).product(),
        }
    }
}

/// A report is spelled out from `selected`, and is only as likely as that selection is.
pub fn predict(logits: &[f32], temperature: f32, selected: &Selected) -> Prediction {
    let mut scores = Vec::<(String, f32)>::new();
    for (index, chance) in softmax(logits, temperature).into_iter().enumerate() {
        let (text, chance) = match Answer::from_index(index) {
            Answer::Report(report) => (report.text(&selected.objects), chance * selected.certainty),
            answer => (answer.to_string(), chance),
        };
        match scores.iter_mut().find(|score| score.0 == text) {
            Some(score) => score.1 += chance,
            None => scores.push((text, chance)),
        }
    }
    let mut prediction = Prediction::new(scores);
    // An attribute is always some object's.
    if matches!(Answer::from_index(largest(logits).0), Answer::Value(_)) {
        prediction.box_count = BoxCount::AtLeastOne;
    }
    prediction
}
