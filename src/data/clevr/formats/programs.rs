//! A program in a file: a list of nodes, root last.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::clevr::program::{Function, Program};

/// CLEVR's longest program has 25 nodes.
const MAX_PROGRAM_NODES: usize = 200;

#[derive(Clone, Serialize, Deserialize)]
pub struct NodeRecord {
    #[serde(alias = "type")]
    function: String,
    inputs: Vec<usize>,
    #[serde(default, alias = "side_inputs")]
    value_inputs: Vec<String>,
}

/// None if there are no nodes.
pub fn read_program(nodes: &[NodeRecord]) -> Result<Option<Program>> {
    let too_long = || format!("a program has over {MAX_PROGRAM_NODES} nodes, which is the limit");
    ensure!(nodes.len() <= MAX_PROGRAM_NODES, too_long());
    let mut built: Vec<(Program, usize)> = Vec::new();
    for NodeRecord { function: name, inputs, value_inputs } in nodes {
        let function = Function::from_spelling(name, value_inputs)
            .with_context(|| format!("unknown function {name} {value_inputs:?}"))?;
        ensure!(inputs.len() == function.arity(), "{name} has the wrong number of inputs");
        let inputs: Option<Vec<_>> = inputs.iter().map(|&i| built.get(i).cloned()).collect();
        let inputs = inputs.with_context(|| format!("{name} reads a node that follows it"))?;
        let size = 1 + inputs.iter().map(|(_, size)| size).sum::<usize>();
        // A node that is read twice counts twice.
        ensure!(size <= MAX_PROGRAM_NODES, too_long());
        let inputs = inputs.into_iter().map(|(program, _)| program).collect();
        built.push((Program { function, inputs }, size));
    }
    Ok(built.pop().map(|(program, _)| program))
}

pub fn program_records(program: &Program) -> Vec<NodeRecord> {
    let record = |(node, inputs): (&Program, Vec<usize>)| {
        let (function, value_inputs) = node.function.spelling();
        NodeRecord { function, inputs, value_inputs }
    };
    program.nodes().into_iter().zip(program.wiring()).map(record).collect()
}
