//! The visitor's changes to a program's arguments.

use anyhow::{Context, Result, ensure};

use crate::engine::{Engine, Reading, Sight};
use crate::trace::Trace;

/// Each try runs the network once.
const CONTRAST_TRIES: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// From 0.
    pub node: usize,
    /// As [`crate::trace::Step::argument`] spells it.
    pub argument: String,
}

/// An edit that does not fit the program, as a link may ask for.
#[derive(Debug)]
pub struct BadEdit(Edit);

impl std::fmt::Display for BadEdit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "step {} of this program cannot take “{}”",
            self.0.node + 1,
            self.0.argument
        )
    }
}

impl std::error::Error for BadEdit {}

/// The reading with the edits made. The sentence stays as it was, and so does the attention to it.
pub fn edited(reading: &Reading, edits: &[Edit]) -> Result<Reading> {
    let mut edited = reading.clone();
    for edit @ Edit { node, argument } in edits {
        ensure!(*node < edited.program.nodes().len(), BadEdit(edit.clone()));
        let alternatives = edited.program.alternatives(*node);
        let function =
            alternatives.into_iter().find(|function| function.argument_text() == *argument);
        let function = function.with_context(|| BadEdit(edit.clone()))?;
        edited.program = edited.program.edited(*node, function);
    }
    Ok(edited)
}

/// An edit after which the model still finds what the program speaks of, and gives another result.
pub async fn find_contrast(engine: &Engine, sight: &Sight, reading: &Reading) -> Result<Edit> {
    let original = engine.run(sight, reading).await?;
    let result = |trace: &Trace| (trace.answer.clone(), trace.mask.clone());
    let nodes = 0..original.steps.len();
    let edits = nodes.flat_map(|node| {
        let alternatives = reading.program.alternatives(node).into_iter();
        alternatives.map(move |function| Edit { node, argument: function.argument_text() })
    });
    for edit in edits.take(CONTRAST_TRIES) {
        let trace = engine.run(sight, &edited(reading, std::slice::from_ref(&edit))?).await?;
        let is_sound = trace.warnings.iter().all(|warning| original.warnings.contains(warning));
        if is_sound && result(&trace) != result(&original) {
            return Ok(edit);
        }
    }
    anyhow::bail!("no change of one argument was found that gives another result")
}
