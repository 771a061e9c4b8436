//! Named percentages, added up over a test set.

use std::collections::BTreeMap;

use serde_json::json;

use crate::grounding::score::BoxScore;
use crate::world::bounds::Bounds;

/// Each measure's numerator and denominator.
#[derive(Default)]
pub struct Report(BTreeMap<String, (usize, usize)>);

impl Report {
    fn add(&mut self, measure: &str, part: usize, whole: usize) {
        let sums = self.0.entry(measure.to_owned()).or_default();
        *sums = (sums.0 + part, sums.1 + whole);
    }

    pub fn count(&mut self, measure: &str, is_right: bool) {
        self.add(measure, is_right.into(), 1);
    }

    /// F1 is the share of all boxes, predicted and true, that have a match.
    pub fn box_f1(&mut self, measure: &str, predicted: &[Bounds], expected: &[Bounds]) {
        let score = BoxScore::of(predicted, expected);
        self.add(measure, 2 * score.matched, score.predicted + score.expected);
    }

    pub fn merge(mut self, other: Self) -> Self {
        other.0.iter().for_each(|(measure, &(part, whole))| self.add(measure, part, whole));
        self
    }

    fn rows(&self) -> impl Iterator<Item = (&String, f64, usize)> {
        self.0.iter().map(|(measure, &(part, whole))| {
            (measure, 100.0 * part as f64 / whole.max(1) as f64, whole)
        })
    }

    pub fn to_json(&self) -> serde_json::Value {
        self.rows()
            .map(|(measure, percent, of)| (measure, json!({ "percent": percent, "of": of })))
            .collect()
    }

    pub fn to_table(&self) -> String {
        let lines = self
            .rows()
            .map(|(measure, percent, of)| format!("{measure:<44} {percent:5.1}% of {of}"));
        lines.collect::<Vec<_>>().join("\n")
    }
}
