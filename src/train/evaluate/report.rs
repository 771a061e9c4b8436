//! Named percentages, added up over a test set.

use std::collections::BTreeMap;

use reasonscope_core::boxes::score::BoxScore;
use serde_json::json;

use super::prediction::Prediction;

#[derive(Clone, Default)]
pub struct Report {
    /// Each measure's numerator and denominator.
    shares: BTreeMap<String, (f64, usize)>,
    boxes: BTreeMap<String, BoxScore>,
    /// The same for each image alone, by its name.
    images: BTreeMap<String, Report>,
    /// Lines of JSON, by their sentences' places in the file.
    predictions: BTreeMap<usize, String>,
}

impl Report {
    pub fn add(&mut self, measure: &str, part: impl Into<f64>, whole: usize) {
        let sums = self.shares.entry(measure.to_owned()).or_default();
        *sums = (sums.0 + part.into(), sums.1 + whole);
    }

    pub fn count(&mut self, measure: &str, is_right: bool) {
        self.add(measure, is_right, 1);
    }

    pub fn boxes(&mut self, measure: String, score: BoxScore) {
        *self.boxes.entry(measure).or_default() += score;
    }

    pub(super) fn keep(&mut self, place: usize, prediction: &Prediction) {
        self.predictions.insert(place, prediction.to_json().to_string());
    }

    /// Lines of JSON, in the order of the file.
    pub fn predictions(&self) -> impl Iterator<Item = &String> {
        self.predictions.values()
    }

    pub fn has(&self, measure: &str) -> bool {
        self.shares.contains_key(measure)
    }

    pub fn cases(&self, measure: &str) -> usize {
        self.shares.get(measure).map_or(0, |share| share.1)
    }

    pub fn percent(&self, measure: &str) -> f64 {
        percent(self.shares.get(measure).copied().unwrap_or_default())
    }

    /// For each family of measures such as "count, answer 2", adds "count: balanced", which is the
    /// mean of their shares. That is what a set with equally many of each answer would give.
    pub fn with_balanced(mut self, separator: &str) -> Self {
        let mut families: BTreeMap<String, Vec<(f64, usize)>> = BTreeMap::new();
        for (measure, share) in &self.shares {
            if let Some((family, _)) = measure.split_once(separator) {
                families.entry(format!("{family}: balanced")).or_default().push(*share);
            }
        }
        for (measure, shares) in families {
            let whole = shares.iter().map(|share| share.1).sum();
            let mean = shares.iter().map(|&share| percent(share) / 100.0).sum::<f64>()
                / shares.len() as f64;
            self.add(&measure, mean * whole as f64, whole);
        }
        self
    }

    pub fn merge(mut self, other: Self) -> Self {
        other.shares.iter().for_each(|(measure, &(part, whole))| self.add(measure, part, whole));
        other.boxes.into_iter().for_each(|(measure, score)| self.boxes(measure, score));
        self.images.extend(other.images);
        self.predictions.extend(other.predictions);
        self
    }

    /// Keeps a copy of itself as one image's, through any merging.
    pub fn about_image(self, name: &str) -> Self {
        Self { images: [(name.to_owned(), self.clone())].into(), ..self }
    }

    /// As [`to_json`](Self::to_json), by the names of the images.
    pub fn to_json_by_image(&self) -> serde_json::Value {
        self.images.iter().map(|(name, report)| (name.clone(), report.to_json())).collect()
    }

    /// A measure of boxes is three entries: "…: precision", "…: recall" and "…: F1".
    pub fn to_json(&self) -> serde_json::Value {
        let shares = self.shares.iter().map(|(measure, &share)| (measure.clone(), share));
        let boxes = self.boxes.iter().flat_map(|(measure, score)| {
            let named = ["precision", "recall", "F1"].into_iter().zip(fractions(score));
            named.map(move |(name, share)| (format!("{measure}: {name}"), share))
        });
        let entry =
            |(measure, share)| (measure, json!({ "percent": percent(share), "of": share.1 }));
        shares.chain(boxes).map(entry).collect()
    }

    pub fn to_table(&self) -> String {
        let shares = (self.shares.iter()).map(|(measure, &share)| {
            format!("{measure:<44} {:5.1}% of {}", percent(share), share.1)
        });
        let heading = format!("\n{:<62} precision recall     F1", "");
        let boxes = self.boxes.iter().map(|(measure, score)| {
            let [precision, recall, f1] = fractions(score).map(percent);
            format!("{measure:<62} {precision:9.1} {recall:6.1} {f1:6.1}")
        });
        let heading = (!self.boxes.is_empty()).then_some(heading);
        shares.chain(heading).chain(boxes).collect::<Vec<_>>().join("\n")
    }
}

/// Precision, recall and F1.
fn fractions(score: &BoxScore) -> [(f64, usize); 3] {
    score.fractions().map(|(part, whole)| (part as f64, whole))
}

fn percent((part, whole): (f64, usize)) -> f64 {
    100.0 * part / whole.max(1) as f64
}
