//! CLEVR-Ref+'s files of referring expressions. We add one optional field, `contrasts_with`.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::programs::{NodeRecord, program_records, read_program};
use crate::clevr::executor::Objects;
use crate::clevr::program::Program;

#[derive(Serialize, Deserialize)]
pub struct ExpressionFile {
    #[serde(default)]
    pub info: serde_json::Value,
    pub refexps: Vec<ExpressionRecord>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ExpressionRecord {
    /// Written for other readers, like `image_index`.
    #[serde(skip_deserializing)]
    pub refexp_index: usize,
    #[serde(skip_deserializing)]
    image_index: usize,
    pub image_filename: String,
    pub refexp: String,
    program: Vec<ResultRecord>,
    /// The expression that this one is a small edit of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contrasts_with: Option<String>,
}

/// A node and what it gives: a list of objects, or for `unique` one object.
#[derive(Clone, Serialize, Deserialize)]
struct ResultRecord {
    #[serde(flatten)]
    node: NodeRecord,
    #[serde(rename = "_output", skip_serializing_if = "Option::is_none")]
    output: Option<serde_json::Value>,
}

impl ExpressionRecord {
    pub fn new(
        image: (usize, &str),
        refexp: String,
        program: &Program,
        referents: Objects,
    ) -> Self {
        let nodes = program_records(program).into_iter();
        let mut program: Vec<_> = nodes.map(|node| ResultRecord { node, output: None }).collect();
        program.last_mut().expect("a program has a root").output = Some(referents.iter().collect());
        let (image_index, image_filename) = (image.0, image.1.to_owned());
        Self { refexp_index: 0, image_index, image_filename, refexp, program, contrasts_with: None }
    }

    pub fn program(&self) -> Result<Option<Program>> {
        read_program(&Vec::from_iter(self.program.iter().map(|result| result.node.clone())))
    }

    /// The indices of the objects that it refers to.
    pub fn referents(&self) -> Result<Vec<usize>> {
        let output = self.program.last().and_then(|root| root.output.clone());
        let referents = output.and_then(|output| serde_json::from_value(output).ok());
        referents.context("its program's last node has no list of objects as its _output")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clevr::program::Function;
    use crate::clevr::scene::Direction;

    #[test]
    fn ref_plus_spellings_are_read() {
        let json = r#"{"image_filename": "a.png", "refexp": "?", "program": [
            {"type": "scene", "inputs": [], "value_inputs": [], "_output": [0, 1]},
            {"type": "filter_ordinal", "inputs": [0], "_output": [1],
             "value_inputs": ["the nineth one of the", "from front"]}]}"#;
        let record: ExpressionRecord = serde_json::from_str(json).unwrap();
        let expected = Program::scene().then(Function::Ordinal(9, Direction::Front));
        assert_eq!(record.program().unwrap(), Some(expected));
        assert_eq!(record.referents().unwrap(), [1]);
    }
}
