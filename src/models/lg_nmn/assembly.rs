//! Assembles a batch of programs into calls, each of which runs one module on many nodes.

use burn::prelude::*;
use reasonscope_data::clevr::program::{Function, Program};
use reasonscope_data::clevr::syllabus::Syllabus;

use super::modules::module_of;
use crate::nn::layers::{Pick, indices};

/// The nodes of all programs, one program after another.
pub struct Node {
    pub function: Function,
    pub module: usize,
    pub program: usize,
    pub inputs: Vec<usize>,
    /// How many nodes stand between it and its root.
    pub depth: usize,
}

pub fn flatten<'a>(programs: impl Iterator<Item = &'a Program>, syllabus: Syllabus) -> Vec<Node> {
    let mut nodes: Vec<Node> = Vec::new();
    for (program, tree) in programs.enumerate() {
        let start = nodes.len();
        for (Program { function, .. }, inputs) in tree.nodes().into_iter().zip(tree.wiring()) {
            let inputs = inputs.iter().map(|input| start + input).collect();
            nodes.push(Node {
                function: *function,
                module: module_of(*function, syllabus),
                program,
                inputs,
                depth: 0,
            });
        }
        for parent in (start..nodes.len()).rev() {
            for input in nodes[parent].inputs.clone() {
                nodes[input].depth = nodes[parent].depth + 1;
            }
        }
    }
    nodes
}

/// Each program's last node.
pub fn roots(nodes: &[Node]) -> Vec<usize> {
    (0..nodes.len()).filter(|&node| nodes[node].depth == 0).collect()
}

/// The nodes of each call. The deepest node that is ready goes next, and takes along every other
/// ready node of its module.
pub fn schedule(nodes: &[Node]) -> Vec<Vec<usize>> {
    let (mut calls, mut is_done) = (Vec::new(), vec![false; nodes.len()]);
    loop {
        let is_ready =
            |&node: &usize| !is_done[node] && nodes[node].inputs.iter().all(|&i| is_done[i]);
        let mut ready: Vec<usize> = (0..nodes.len()).filter(is_ready).collect();
        let Some(&deepest) = ready.iter().max_by_key(|&&node| nodes[node].depth) else {
            return calls;
        };
        ready.retain(|&node| nodes[node].module == nodes[deepest].module);
        ready.iter().for_each(|&node| is_done[node] = true);
        calls.push(ready);
    }
}

/// The maps that the calls so far have made.
pub struct Outputs {
    by_call: Vec<Tensor<3>>,
    /// Each finished node's (call, row).
    places: Vec<(usize, usize)>,
}

impl Outputs {
    pub fn new(nodes: usize) -> Self {
        Self { by_call: Vec::new(), places: vec![(0, 0); nodes] }
    }

    pub fn record(&mut self, call: &[usize], maps: Tensor<3>) {
        call.iter()
            .enumerate()
            .for_each(|(row, &node)| self.places[node] = (self.by_call.len(), row));
        self.by_call.push(maps);
    }

    /// `[nodes, N, D]`
    pub fn of(&self, nodes: impl Iterator<Item = usize>) -> Tensor<3> {
        let wanted: Vec<(usize, usize)> = nodes.map(|node| self.places[node]).collect();
        let mut sorted = wanted.clone();
        sorted.sort_unstable();
        let device = self.by_call[0].device();
        let parts = sorted.chunk_by(|a, b| a.0 == b.0).map(|rows| {
            self.by_call[rows[0].0].pick(indices(rows.iter().map(|row| row.1), &device))
        });
        let order = wanted.iter().map(|place| sorted.partition_point(|other| other < place));
        Tensor::cat(parts.collect(), 0).pick(indices(order, &device))
    }
}
