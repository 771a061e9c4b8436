//! What either backend hands back for one program, and how the CPU gets it.

use reasonscope_core::input::vocabulary::Token;
use reasonscope_data::clevr::program::Program;

use super::model::{Engine, Node, Seen};
use crate::nn::layers::values;
use crate::recording::record;

pub struct Execution {
    /// The root last.
    pub nodes: Vec<Segmentation>,
    pub answer_logits: Vec<f32>,
}

/// What the segmentation head makes of one node's output. Training only ever applies it to a root.
pub struct Segmentation {
    /// `[N, 2]` logits: whether a cell is selected, and how much of one object it stands for.
    pub cells: Vec<f32>,
    /// `[N, PATCH²]` logits.
    pub pixels: Vec<f32>,
}

impl Engine {
    /// `tokens` are the guidance's sentence; without one, G is 1.
    pub fn run_one(&self, seen: &Seen, program: &Program, tokens: Option<&[Token]>) -> Vec<Node> {
        let text = self.guidance.as_ref().zip(tokens);
        let text = text.and_then(|(guidance, tokens)| guidance.read([tokens].into_iter()).pop());
        self.run(seen, program, text.as_ref())
    }

    pub fn execute(&self, seen: &Seen, program: &Program, tokens: Option<&[Token]>) -> Execution {
        let outputs = self.run_one(seen, program, tokens);
        record("stem", &seen.stem);
        for Node { output, guidance } in &outputs {
            record("step.#.output", output);
            guidance.iter().for_each(|(guides, _)| record("guides.#", guides));
        }
        let selections =
            Vec::from_iter(outputs.into_iter().map(|node| self.readout.read(node.output)));
        let nodes = selections.iter().map(|selection| {
            let cells = selection.both_logits().transpose();
            let pixels = self.segmenter.forward(selection, seen.outlines.clone(), &self.plain());
            record("step.#.cell_logits", &cells);
            record("step.#.pixel_logits", &pixels);
            Segmentation { cells: values(cells), pixels: values(pixels) }
        });
        let answer_logits = self.classifier.forward(&selections[selections.len() - 1..]);
        record("answer_logits", &answer_logits);
        Execution { nodes: nodes.collect(), answer_logits: values(answer_logits) }
    }
}
