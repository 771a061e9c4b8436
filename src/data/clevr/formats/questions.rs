//! CLEVR's question files, in the dialects of the official release and of its generator.

use anyhow::{Result, bail};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value as Json;

use super::programs::{NodeRecord, read_program};
use crate::clevr::program::Program;

#[derive(Serialize, Deserialize)]
pub struct QuestionFile {
    #[serde(default)]
    pub info: serde_json::Value,
    pub questions: Vec<QuestionRecord>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct QuestionRecord {
    /// Our addition: any value, which `eval` hands back with its prediction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Json>,
    /// What a CLEVR-Answers box file knows it by. Without one, that is its place in the file.
    #[serde(default, deserialize_with = "index")]
    pub question_index: Option<usize>,
    /// Written for other readers.
    #[serde(skip_deserializing)]
    pub image_index: usize,
    pub image_filename: String,
    pub question: String,
    /// Empty if the file gives none, as in CLEVR's test part.
    #[serde(default, deserialize_with = "answer_as_text")]
    pub answer: String,
    #[serde(default)]
    pub program: Vec<NodeRecord>,
    /// In CLOSURE, this names the test.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub template_filename: Option<String>,
}

/// The generator writes numbers and booleans where the release has "3" and "yes". A spreadsheet or a
/// script may make those "3.0" and "True".
fn answer_as_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let text = Option::deserialize(deserializer)?.map(as_text).unwrap_or_default().to_lowercase();
    Ok(match (text.as_str(), text.parse::<f64>()) {
        ("true", _) => "yes".to_owned(),
        ("false", _) => "no".to_owned(),
        (_, Ok(number)) => number.to_string(),
        _ => text,
    })
}

fn index<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<usize>, D::Error> {
    let text = Option::<Json>::deserialize(deserializer)?.map(as_text);
    let parse = |text: String| {
        let index = text.trim_end_matches(".0").parse();
        index.map_err(|_| {
            D::Error::custom(format!("the question_index {text:?} is no whole number"))
        })
    };
    text.map(parse).transpose()
}

fn as_text(value: Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned())
}

impl QuestionFile {
    /// Its questions, for a use that needs every one's answer.
    pub fn answered(self) -> Result<Vec<QuestionRecord>> {
        if let Some(open) = self.questions.iter().find(|record| record.answer.is_empty()) {
            bail!("the question {:?} has no answer", open.question);
        }
        Ok(self.questions)
    }
}

impl QuestionRecord {
    /// None for a question that comes without one, as in CLEVR-Humans.
    pub fn program(&self) -> Result<Option<Program>> {
        read_program(&self.program)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clevr::attributes::Value;
    use crate::clevr::program::Function;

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
    }

    #[test]
    fn an_answer_reads_the_same_however_it_is_spelled() {
        let spellings = ["3", "3.0", r#""3.0""#, r#""Yes""#, r#""True""#, "false", r#""Red ""#];
        let read = spellings.map(|answer| record(answer, "").answer);
        assert_eq!(read, ["3", "3", "3", "yes", "yes", "no", "red"]);
    }

    #[test]
    fn a_broken_program_names_its_fault() {
        let fault = |program| record("0", program).program().unwrap_err().to_string();
        assert!(fault(r#"{"type": "fly", "inputs": []}"#).contains("unknown function fly"));
        assert!(fault(r#"{"type": "count", "inputs": [0]}"#).contains("follows it"));
        assert!(fault(r#"{"type": "count", "inputs": []}"#).contains("number of inputs"));
        let unread = [r#"{"type": "scene", "inputs": []}"#; 201].join(",");
        assert!(fault(&unread).contains("over 200 nodes"));
    }
}
