//! The true answer about a known scene. It is only ever shown beside a model's answer.

use reasonscope_core::trace::referent_count;

use super::executor::{Objects, execute, objects_at, select};
use super::program::{Function, Program};
use super::scene::Scene;

#[derive(Clone, Debug, PartialEq)]
pub enum Truth {
    Known(TrueAnswer),
    /// It is not certain what the sentence means. With the reason.
    Doubtful(String),
    /// What it means has no clear answer in this scene. With the reason.
    Misfit(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    /// What the sentence was taken to mean, in plain English or as a program. None if that is in doubt.
    pub reading: Option<String>,
    pub truth: Truth,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TrueAnswer {
    pub text: String,
    /// Other ways to give it: "the yellow sphere" for "the large yellow sphere".
    pub also: Vec<String>,
    /// What it rests on, as CLEVR-Answers has it.
    pub objects: Objects,
}

impl TrueAnswer {
    pub fn new(text: impl ToString, objects: Objects) -> Self {
        Self { text: text.to_string(), also: Vec::new(), objects }
    }

    pub fn accepts(&self, answer: &str) -> bool {
        let bare = answer.strip_prefix("the ").unwrap_or(answer);
        self.text == answer || self.also.iter().any(|other| other == bare)
    }
}

impl Judgement {
    /// For a program that was edited, and so has no sentence.
    pub fn of_program(program: &Program, scene: &Scene) -> Self {
        let known = match program.function.answers() {
            true => execute(program, scene).map(|it| TrueAnswer::new(it.text(scene), it.evidence)),
            false => {
                select(program, scene).map(|it| TrueAnswer::new(referent_count(it.count()), it))
            }
        };
        let truth = known.map_or_else(|| Truth::Misfit(misfit(program, scene)), Truth::Known);
        Self { reading: Some(program.to_string()), truth }
    }
}

/// Why the first node that fails does so.
fn misfit(program: &Program, scene: &Scene) -> String {
    let fails = |node: &&Program| objects_at(node, scene).is_none();
    let node = program.nodes().into_iter().find(fails).unwrap_or(program);
    let count =
        node.inputs.first().and_then(|input| select(input, scene)).map_or(0, Objects::count);
    match (node.function, count) {
        (Function::Unique, 0) => format!("nothing in the scene is “{}”", node.noun()),
        (Function::Unique, _) => format!("“{}” could be any of {count} objects", node.noun()),
        (Function::Visible(_), _) => {
            "an object is only slightly hidden, so it is neither fully nor partially visible".into()
        }
        (Function::Commonest(_) | Function::Rarest(_), 2..) => "there is a tie".into(),
        (Function::Occurring(..), _) => "no one value occurs so many times".into(),
        (Function::Between | Function::Midway, _) => "“between” needs two objects".into(),
        _ => format!("it speaks of several objects, and the scene has {count}"),
    }
}
