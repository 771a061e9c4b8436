//! CLEVR's question files, in the dialects of the official release and of its generator.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Deserializer, Serialize};

use crate::world::program::{Function, Program};

/// CLEVR's longest program has 25 nodes.
const MAX_PROGRAM_NODES: usize = 200;

#[derive(Serialize, Deserialize)]
pub struct QuestionFile {
    #[serde(default)]
    pub info: serde_json::Value,
    pub questions: Vec<QuestionRecord>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct QuestionRecord {
    /// What a CLEVR-Answers box file knows it by. Without one, that is its place in the file.
    pub question_index: Option<usize>,
    /// Written for other readers.
    #[serde(default)]
    pub image_index: usize,
    pub image_filename: String,
    pub question: String,
    #[serde(deserialize_with = "answer_as_text")]
    pub answer: String,
    #[serde(default)]
    pub program: Vec<NodeRecord>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct NodeRecord {
    #[serde(alias = "type")]
    function: String,
    inputs: Vec<usize>,
    #[serde(default, alias = "side_inputs")]
    value_inputs: Vec<String>,
}

/// The generator writes numbers and booleans where the release has "3" and "yes".
fn answer_as_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::String(text) => text,
        serde_json::Value::Bool(truth) => if truth { "yes" } else { "no" }.to_owned(),
        number => number.to_string(),
    })
}

impl QuestionRecord {
    /// None for a question that comes without one, as in CLEVR-Humans.
    pub fn program(&self) -> Result<Option<Program>> {
        let mut built: Vec<(Program, usize)> = Vec::new();
        for node in &self.program {
            let argument = node.value_inputs.first().map(String::as_str);
            let function =
                Function::from_spelling(&node.function, argument).with_context(|| {
                    format!("unknown function {} {:?}", node.function, node.value_inputs)
                })?;
            let name = &node.function;
            ensure!(node.inputs.len() == function.arity(), "{name} has the wrong number of inputs");
            let inputs: Option<Vec<_>> =
                node.inputs.iter().map(|&i| built.get(i).cloned()).collect();
            let inputs = inputs.with_context(|| format!("{name} reads a node that follows it"))?;
            let size = 1 + inputs.iter().map(|(_, size)| size).sum::<usize>();
            ensure!(size <= MAX_PROGRAM_NODES, "a program has over {MAX_PROGRAM_NODES} nodes");
            let inputs = inputs.into_iter().map(|(program, _)| program).collect();
            built.push((Program { function, inputs }, size));
        }
        Ok(built.pop().map(|(program, _)| program))
    }
}

/// A program as a list of nodes, root last.
pub fn program_records(program: &Program) -> Vec<NodeRecord> {
    let mut unread: Vec<usize> = Vec::new();
    let record = |(index, node): (usize, &Program)| {
        let inputs = unread.split_off(unread.len() - node.inputs.len());
        unread.push(index);
        let (function, argument) = node.function.spelling();
        NodeRecord {
            function,
            inputs,
            value_inputs: argument.map(String::from).into_iter().collect(),
        }
    };
    program.nodes().into_iter().enumerate().map(record).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::attributes::Value;

    fn record(answer: &str, program: &str) -> QuestionRecord {
        let json = format!(
            r#"{{"image_filename": "a.png", "question": "?", "answer": {answer}, "program": [{program}]}}"#
        );
        serde_json::from_str(&json).unwrap()
    }

    #[test]
    fn both_dialects_read_alike() {
        let release = record(
            r#""yes""#,
            r#"{"function": "scene", "inputs": [], "value_inputs": []},
               {"function": "filter_color", "inputs": [0], "value_inputs": ["red"]},
               {"function": "exist", "inputs": [1], "value_inputs": []}"#,
        );
        let generator = record(
            "true",
            r#"{"type": "scene", "inputs": [], "_output": [0, 1]},
               {"type": "filter_color", "inputs": [0], "side_inputs": ["red"], "_output": [1]},
               {"type": "exist", "inputs": [1], "_output": true}"#,
        );
        let expected = Program::scene().then(Function::Filter(Value::Red)).then(Function::Exist);
        for read in [release, generator] {
            assert_eq!(read.answer, "yes");
            assert_eq!(read.program().unwrap().as_ref(), Some(&expected));
        }
        assert_eq!(record("3", "").answer, "3");
    }

    #[test]
    fn a_broken_program_names_its_fault() {
        let fault = |program| record("0", program).program().unwrap_err().to_string();
        assert!(fault(r#"{"type": "fly", "inputs": []}"#).contains("unknown function fly"));
        assert!(fault(r#"{"type": "count", "inputs": [0]}"#).contains("follows it"));
        assert!(fault(r#"{"type": "count", "inputs": []}"#).contains("number of inputs"));
    }
}
