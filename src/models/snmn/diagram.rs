//! SNMN's own blocks of the diagram, coached or as published.

use reasonscope_core::math::softmax;
use strum::VariantArray;

use crate::inspection::diagram::{Block, BlockSpec, Code, Picture};
use crate::stepwise::diagram::{QUERY, READER, STATE};
use crate::stepwise::module_kind::Kind;

const MODULES: BlockSpec = BlockSpec {
    id: "modules",
    title: "Modules",
    symbols: "wf",
    legend: "weight of each",
    axes: "modules",
    about: "A module is a small network with one job. All nine run at every step, and their results are \
        blended by these weights. So the choice of a module can be learned like anything else.",
    equations: &["w_", "match", "mean", "pool", "bound", "f_", "a_", "a ="],
    ..READER
};

const STACK: BlockSpec = BlockSpec {
    id: "stack",
    title: "Stack",
    legend: "maps in waiting",
    axes: "slots × places",
    about: "Modules pass maps to each other on a stack. Find pushes one, Transform and Filter replace the \
        top one, and And and Or make one of two. The pointer marks the top.",
    equations: &[],
    ..STATE
};

/// SNMN after one step.
pub struct Snapshot {
    /// `[steps, embedding]`
    pub queries: Vec<f32>,
    pub steps: usize,
    pub module_logits: Vec<f32>,
    /// Each slot's logits, the dummy slot's first.
    pub slots: Vec<Vec<f32>>,
    pub pointer: usize,
}

impl Snapshot {
    /// `shade` gives a map of logits its numbers from 0 to 1, and `code` is each block's.
    pub fn blocks(self, shade: fn(&[f32]) -> Vec<f32>, code: [Code; 3]) -> [Block; 3] {
        let Self { queries, steps, module_logits, slots, pointer } = self;
        let names = Vec::from_iter(Kind::VARIANTS.iter().map(|kind| kind.name()));
        let slots = Vec::from_iter(slots[1..].iter().map(|logits| shade(logits)));
        let shapes = [[steps, queries.len() / steps], [slots.len(), slots[0].len()]];
        let weights = softmax(&module_logits, 1.0);
        let mut blocks = [
            QUERY.showing(&shapes[0], Picture::History { values: queries, steps }),
            MODULES.showing(&[names.len()], Picture::Bars { weights, names }),
            STACK.showing(&shapes[1], Picture::Stack { slots, depth: pointer }),
        ];
        blocks.iter_mut().zip(code).for_each(|(block, code)| block.code = Some(code));
        blocks
    }
}
