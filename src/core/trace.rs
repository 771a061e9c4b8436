//! The one result type: an answer, and how the network came to it.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::boxes::bounds::Bounds;
use crate::extent::Extent;
use crate::input::sentence::{Sentence, Task};
use crate::input::spelling::Correction;
use crate::input::vocabulary::token;

/// As JSON, this is what `reasonscope ask --json` prints. Later versions may add fields.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trace {
    /// The model's name, such as `snmn-caps`.
    pub model: String,
    /// Whether the sentence was taken as a question or as a referring expression.
    pub task: Task,
    /// In CLEVR's spelling: `3`, `yes`, `metal`. For an expression: `2 objects`, or `nothing`.
    pub answer: String,
    /// The probability that the network gives its answer. For a question, it is calibrated.
    pub confidence: f32,
    /// The probability of every answer that the model can give. For an expression, of this one alone.
    pub scores: BTreeMap<String, f32>,
    /// The question as the network read it.
    pub words: Vec<String>,
    /// The words that were typed otherwise.
    pub corrections: Vec<Correction>,
    /// The places, from 0, of the words that the model does not know and skipped.
    pub unknown_words: Vec<usize>,
    /// The program that the model wrote for the sentence, if it writes programs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub program: Option<String>,
    /// Every step that the network took. With a program, these are its nodes, the root last.
    pub steps: Vec<Step>,
    /// The objects that the answer rests on, or that the expression refers to, strongest first.
    pub boxes: Vec<Bounds>,
    /// How attention became boxes: `snapped` to the encoder's objects, `thresholded` as in Khan et
    /// al.'s paper, or `segmented`, around the parts of a mask.
    pub box_method: String,
    /// For an expression, the pixels of the objects that it refers to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mask: Option<Mask>,
    /// Every object that the encoder found.
    pub objects: Vec<Bounds>,
    /// Whatever else it found, such as a cone or lettering. The answer takes no account of these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub foreign: Vec<Bounds>,
    /// `[x, y, width, height]`: the part of the image that the attention and the mask cover. It is
    /// the whole of a 3:2 image with no border, and may reach beyond an image of another shape.
    pub frame: [i32; 4],
    /// Reasons to doubt the answer.
    pub warnings: Vec<Warning>,
}

impl Trace {
    /// A trace with no steps, boxes or warnings yet. `ImageState::trace` is the usual way to begin one.
    #[doc(hidden)]
    pub fn new(sentence: Sentence, task: Task, frame: [i32; 4]) -> Self {
        Self {
            model: String::new(),
            task,
            answer: String::new(),
            confidence: 0.0,
            scores: BTreeMap::new(),
            words: sentence.words,
            corrections: sentence.corrections,
            unknown_words: Vec::new(),
            program: None,
            steps: Vec::new(),
            boxes: Vec::new(),
            box_method: "snapped".to_owned(),
            mask: None,
            objects: Vec::new(),
            foreign: Vec::new(),
            frame,
            warnings: Vec::new(),
        }
    }

    /// The steps up to the last one that does something. Short questions end in no-ops.
    #[doc(hidden)]
    pub fn working_steps(&self) -> &[Step] {
        let last = self.steps.iter().rposition(|step| step.module != "no-op");
        &self.steps[..=last.unwrap_or(0)]
    }

    /// Whether the sentence has one of these words, or a synonym.
    #[doc(hidden)]
    pub fn has_word(&self, spellings: &[&str]) -> bool {
        self.words
            .iter()
            .any(|word| spellings.iter().any(|spelling| token(spelling) == token(word)))
    }

    /// Whether a step's boxes can be held against the answer's true evidence. A program's inner
    /// modules are not about that, so only its root can.
    #[doc(hidden)]
    pub fn is_about_evidence(&self, step: usize) -> bool {
        self.program.is_none() || step + 1 >= self.steps.len()
    }
}

/// One reasoning step.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The module that had the most weight, such as `find`. MAC's steps are `read` or `no-op`.
    pub module: String,
    /// A program's module has an argument in words, such as `red`. Otherwise this is empty.
    pub argument: String,
    /// The earlier steps, from 0, that a program's module reads.
    pub inputs: Vec<usize>,
    /// The module's weight, from 0 to 1.
    pub module_weight: f32,
    /// One weight for each of the trace's words. They sum to one.
    pub word_attention: Vec<f32>,
    /// Whether the module uses those words at all.
    pub reads_words: bool,
    /// Rows of cells that evenly cover the trace's frame. All together sum to one.
    pub attention: Vec<Vec<f32>>,
    /// Whether that is the network's own softmax, and not a selection that was scaled to sum to one.
    #[doc(hidden)]
    #[serde(skip)]
    pub is_softmax: bool,
    /// How many objects the step selects. Near zero, the attention above means little. A model that
    /// knows of no objects gives the number of its boxes.
    pub selected: f32,
    /// The module's weight on each capsule type. Empty for a module or a model without a mask.
    pub capsule_mask: Vec<f32>,
    /// LG-Conv's kernel: row i says how much the module, at the trace's object i, draws on each object.
    /// Empty without guidance, or without objects.
    pub guidance: Vec<Vec<f32>>,
    /// The objects that the step selects, strongest first.
    pub boxes: Vec<Bounds>,
    /// Their pixels, for a model with a segmentation head.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mask: Option<Mask>,
}

impl Step {
    /// A step that reads words and selects no objects. `attention` has a weight for each cell of a grid
    /// that is `columns` wide, and is scaled here to sum to one.
    pub fn new(module: &str, word_attention: Vec<f32>, attention: &[f32], columns: usize) -> Self {
        let total: f32 = attention.iter().sum();
        let scaled = |row: &[f32]| row.iter().map(|weight| weight / total).collect();
        Self {
            module: module.to_owned(),
            argument: String::new(),
            inputs: Vec::new(),
            module_weight: 1.0,
            word_attention,
            reads_words: true,
            attention: attention.chunks(columns).map(scaled).collect(),
            is_softmax: false,
            selected: 0.0,
            capsule_mask: Vec::new(),
            guidance: Vec::new(),
            boxes: Vec::new(),
            mask: None,
        }
    }

    /// The module's name without what its argument already says: "filter", "ordinal", "less than".
    #[doc(hidden)]
    pub fn short_name(&self) -> String {
        let is_attribute = |part: &str| ["size", "color", "material", "shape"].contains(&part);
        let parts = self.module.split('_').filter(|part| !is_attribute(part));
        Vec::from_iter(parts).join(" ").replace("filter ", "")
    }

    /// Each word's attention as a share of the strongest word's. All zero if the step reads none.
    #[doc(hidden)]
    pub fn word_shares(&self) -> impl Iterator<Item = f32> {
        let strongest = self.word_attention.iter().copied().fold(0.0, f32::max);
        self.word_attention
            .iter()
            .map(move |weight| f32::from(self.reads_words) * weight / strongest)
    }

    /// The `words` that get more than a trace of attention, with their shares.
    #[doc(hidden)]
    pub fn words_read<'a>(&self, words: &'a [String]) -> Vec<(&'a str, f32)> {
        let shares = words.iter().map(String::as_str).zip(self.word_shares());
        shares.filter(|(_, share)| *share > 0.12).collect()
    }
}

/// The answer to a referring expression.
pub fn referent_count(count: usize) -> String {
    match count {
        0 => "nothing".to_owned(),
        1 => "1 object".to_owned(),
        _ => format!("{count} objects"),
    }
}

/// A coarse picture that evenly covers the trace's frame.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Mask {
    /// How many cells a row has.
    pub width: usize,
    /// How many rows there are.
    pub height: usize,
    /// Run lengths, row by row, as in CLEVR-Ref+: background first, then object, and so on.
    pub runs: Vec<usize>,
}

impl Mask {
    /// The mask of a grid in which these cells show an object.
    #[doc(hidden)]
    pub fn of_cells(extent: Extent, cells: impl Iterator<Item = usize>) -> Self {
        let mut is_object = vec![false; extent.cells()];
        cells.for_each(|cell| is_object[cell] = true);
        let runs = is_object.chunk_by(|a, b| a == b).map(<[bool]>::len);
        let runs = is_object[0].then_some(0).into_iter().chain(runs).collect();
        Self { width: extent.columns, height: extent.rows, runs }
    }

    /// Whether each cell shows an object, row by row.
    #[doc(hidden)]
    pub fn cells(&self) -> Vec<bool> {
        let runs = self.runs.iter().zip([false, true].into_iter().cycle());
        runs.flat_map(|(&length, is_object)| vec![is_object; length]).collect()
    }
}

/// A reason to doubt an answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// For programs: `unknown-word`, `no-match` and so on. docs/reference.md lists them.
    pub kind: String,
    /// For people.
    pub message: String,
}

impl Warning {
    /// `kind` is for programs, and `message` for people.
    pub fn new(kind: &str, message: impl Into<String>) -> Self {
        Self { kind: kind.to_owned(), message: message.into() }
    }
}
