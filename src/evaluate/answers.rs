//! How often a model answers rightly, and whether it points at the right objects.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use indicatif::ParallelProgressIterator;
use pollster::block_on;
use rayon::prelude::*;

use super::TestSet;
use super::grounding::Case;
use super::report::Report;
use crate::engine::Engine;
use crate::grounding::threshold::Thresholding;
use crate::train::progress;
use crate::world::attributes::Value;
use crate::world::clevr::{AnswerBoxes, QuestionRecord, SceneRecord};
use crate::world::executor::execute;
use crate::world::grammar::Family;
use crate::world::program::{Function, Program};

pub struct Exam<'a> {
    pub engine: &'a Engine,
    pub set: &'a TestSet,
    /// The true boxes. Without them, they follow from each question's program.
    pub boxes: Option<AnswerBoxes>,
    pub thresholding: Thresholding,
}

impl Exam<'_> {
    pub fn measure(&self, questions: &[QuestionRecord]) -> Result<Report> {
        ensure!(!questions.is_empty(), "the file has no questions");
        let scenes: BTreeMap<&str, _> =
            self.set.scenes.iter().map(|s| (s.image_filename.as_str(), s)).collect();
        let mut by_image: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for (place, question) in questions.iter().enumerate() {
            let index = question.question_index.unwrap_or(place);
            by_image.entry(&question.image_filename).or_default().push((index, question));
        }

        let bar = progress::bar(by_image.len(), "evaluating");
        let reports = by_image.par_iter().progress_with(bar).map(|(name, questions)| {
            let record = scenes
                .get(name)
                .with_context(|| format!("the scenes file has no scene for {name}"))?;
            self.measure_image(record, questions)
        });
        reports.try_reduce(Report::default, |a, b| Ok(a.merge(b)))
    }

    fn measure_image(
        &self,
        record: &SceneRecord,
        questions: &[(usize, &QuestionRecord)],
    ) -> Result<Report> {
        let picture = self.set.picture(record)?;
        let (sight, scene) = (block_on(self.engine.see(&picture))?, record.scene()?);
        let object_boxes = record.boxes(picture.size())?;
        let mut report = Report::default();
        for &(index, question) in questions {
            let context = || format!("in the question {:?}", question.question);
            let trace =
                block_on(self.engine.ask(&sight, &question.question)).with_context(context)?;
            let program = question.program().with_context(context)?;
            let kinds = program.iter().flat_map(|program| {
                [
                    format!(", family {}", Family::of(program).name()),
                    format!(", type {}", question_type(program)),
                ]
            });
            let groups: Vec<_> = [String::new()].into_iter().chain(kinds).collect();
            for group in
                groups.iter().chain([&format!(", answer {}", answer_type(&question.answer))])
            {
                report.count(&format!("accuracy{group}"), trace.answer == question.answer);
            }

            let outcome = program.as_ref().and_then(|program| execute(program, &scene));
            if program.is_some() {
                let agrees =
                    outcome.is_some_and(|outcome| outcome.answer.to_string() == question.answer);
                report.count("executor agrees with the file", agrees);
            }
            let truth = match &self.boxes {
                Some(file) => Some(
                    file.of(index)
                        .with_context(|| format!("the boxes file has no question {index}"))?,
                ),
                None => {
                    outcome.map(|o| o.evidence.iter().map(|object| object_boxes[object]).collect())
                }
            };
            if let Some(truth) = &truth {
                let case = Case { trace: &trace, view: &sight.view, truth, groups: &groups };
                case.measure(self.thresholding, &mut report);
            }
        }
        Ok(report)
    }
}

/// CLEVR's five types of question, and "other" for our own endings.
fn question_type(program: &Program) -> &'static str {
    match program.function {
        Function::Count => "count",
        Function::Exist => "exist",
        Function::Query(_) => "query_attribute",
        Function::Equal(_) => "compare_attribute",
        Function::EqualInteger | Function::LessThan | Function::GreaterThan => "compare_number",
        _ => "other",
    }
}

fn answer_type(answer: &str) -> &'static str {
    match Value::from_name(answer) {
        Some(value) => value.attribute().name(),
        None if matches!(answer, "yes" | "no") => "yes or no",
        None => "number",
    }
}
