//! What a model made of one sentence, beside the truth: a line of `eval --predictions`.

use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::boxes::score::BoxScore;
use reasonscope_core::trace::Trace;
use serde_json::{Value, json};

pub const FORMAT_VERSION: u32 = 1;

pub(super) struct Prediction<'a> {
    pub id: Value,
    pub image: &'a str,
    pub text: &'a str,
    /// None if the model refused the sentence.
    pub trace: Option<&'a Trace>,
    /// As `ask` gives them.
    pub boxes: &'a [Bounds],
    /// These three are None where the files do not tell.
    pub truth: Option<&'a str>,
    pub is_right: Option<bool>,
    pub true_boxes: Option<&'a [Bounds]>,
}

impl Prediction<'_> {
    pub fn to_json(&self) -> Value {
        let warnings = self.trace.iter().flat_map(|trace| &trace.warnings);
        let box_score = self.true_boxes.map(|truth| {
            let score = BoxScore::of(self.boxes, truth);
            let [precision, recall, f1] = (score.fractions())
                .map(|(part, whole)| (whole > 0).then(|| part as f64 / whole as f64));
            json!({ "matched": score.matched, "precision": precision, "recall": recall, "f1": f1 })
        });
        json!({
            "format": FORMAT_VERSION,
            "id": self.id,
            "image": self.image,
            "text": self.text,
            "truth": self.truth,
            "answer": self.trace.map(|trace| &trace.answer),
            "right": self.is_right,
            "confidence": self.trace.map(|trace| trace.confidence),
            "warnings": Vec::from_iter(warnings.map(|warning| &warning.kind)),
            "boxes": self.boxes,
            "true_boxes": self.true_boxes,
            "box_score": box_score,
        })
    }
}
