//! MAC's own blocks of the diagram, coached or as published.

use crate::inspection::diagram::{Block, BlockSpec, Code, Picture, stretched};
use crate::stepwise::diagram::{QUERY, READER, STATE};

const CONTROL: BlockSpec = BlockSpec {
    title: "Control",
    about: "The control unit attends to a few words, and averages them into one vector: what to look \
        for now.",
    ..QUERY
};

const READ: BlockSpec = BlockSpec {
    id: "read",
    title: "Read unit",
    symbols: "is",
    legend: "score of each cell",
    axes: "places",
    about: "The read unit compares each cell with the memory, and scores how well the result fits the \
        control. MAC has no modules: this one unit does every step.",
    equations: &["i_", "s_", "bound", "a_"],
    ..READER
};

const MEMORY: BlockSpec = BlockSpec {
    id: "memory",
    title: "Memory",
    symbols: "z",
    legend: "a row per step",
    axes: "steps × channels",
    about: "The write unit averages the attended cells, and mixes them into the memory. The next step \
        reads it, and the answer comes from its last row.",
    equations: &["z_"],
    ..STATE
};

/// MAC after one step.
pub struct Snapshot {
    /// `[steps, read]` and `[steps, memory]`
    pub controls: Vec<f32>,
    pub memories: Vec<f32>,
    pub steps: usize,
    /// The read unit's logit for each place.
    pub scores: Vec<f32>,
}

impl Snapshot {
    /// `code` is each block's.
    pub fn blocks(self, code: [Code; 3]) -> [Block; 3] {
        let Self { controls, memories, steps, scores } = self;
        let history = |spec: BlockSpec, values: Vec<f32>| {
            spec.showing(&[steps, values.len() / steps], Picture::History { values, steps })
        };
        let mut blocks = [
            history(CONTROL, controls),
            READ.showing(&[scores.len()], Picture::Maps(vec![stretched(&scores)])),
            history(MEMORY, memories),
        ];
        blocks.iter_mut().zip(code).for_each(|(block, code)| block.code = Some(code));
        blocks
    }
}
