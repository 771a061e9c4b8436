//! The one result type: an answer, and how the network came to it.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::world::bounds::Bounds;

/// As JSON, this is what `reasonscope ask --json` prints. Later versions may add fields.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trace {
    /// The model's name, such as `snmn-caps`.
    pub model: String,
    /// In CLEVR's spelling: `3`, `yes`, `metal`.
    pub answer: String,
    /// The probability that the network gives its answer.
    pub confidence: f32,
    /// The probability of every answer that the model can give.
    pub scores: BTreeMap<String, f32>,
    /// The question as the network read it.
    pub words: Vec<String>,
    /// Every step that the network took.
    pub steps: Vec<Step>,
    /// The objects that the answer rests on, strongest first.
    pub boxes: Vec<Bounds>,
    /// How attention became boxes: `snapped` to the encoder's objects, or `thresholded` as in the
    /// paper.
    pub box_method: String,
    /// Reasons to doubt the answer.
    pub warnings: Vec<Warning>,
}

impl Trace {
    /// The steps up to the last one that does something. Short questions end in no-ops.
    pub(crate) fn working_steps(&self) -> &[Step] {
        let last = self.steps.iter().rposition(|step| step.module != "no-op");
        &self.steps[..=last.unwrap_or(0)]
    }
}

/// One reasoning step.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The module that had the most weight, such as `find`. MAC's steps are `read` or `no-op`.
    pub module: String,
    /// That weight, from 0 to 1.
    pub module_weight: f32,
    /// One weight for each of the trace's words. They sum to one.
    pub word_attention: Vec<f32>,
    /// Whether the module uses those words at all.
    pub reads_words: bool,
    /// Rows of cells that evenly cover the image. All together sum to one.
    pub attention: Vec<Vec<f32>>,
    /// How many objects the step selects. Near zero, the attention above means little.
    pub selected: f32,
    /// The module's weight on each capsule type. Empty for a module or a model without a mask.
    pub capsule_mask: Vec<f32>,
    /// The objects that the step selects, strongest first.
    pub boxes: Vec<Bounds>,
}

/// A reason to doubt an answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// For programs: `unknown-word` or `no-objects`.
    pub kind: String,
    /// For people.
    pub message: String,
}
