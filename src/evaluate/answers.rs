//! How often a model answers rightly, and whether it points at the right objects.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use indicatif::ParallelProgressIterator;
use pollster::block_on;
use rayon::prelude::*;

use super::TestSet;
use super::report::Report;
use crate::engine::Engine;
use crate::train::progress;
use crate::world::attributes::Value;
use crate::world::clevr::{QuestionRecord, SceneRecord};
use crate::world::executor::execute;
use crate::world::grammar::Family;

pub fn measure(engine: &Engine, set: &TestSet, questions: &[QuestionRecord]) -> Result<Report> {
    ensure!(!questions.is_empty(), "the file has no questions");
    let scenes: BTreeMap<&str, _> =
        set.scenes.iter().map(|s| (s.image_filename.as_str(), s)).collect();
    let mut by_image: BTreeMap<&str, Vec<&QuestionRecord>> = BTreeMap::new();
    questions
        .iter()
        .for_each(|question| by_image.entry(&question.image_filename).or_default().push(question));

    let bar = progress::bar(by_image.len(), "evaluating");
    let reports = by_image.par_iter().progress_with(bar).map(|(name, questions)| {
        let record =
            scenes.get(name).with_context(|| format!("the scenes file has no scene for {name}"))?;
        measure_image(engine, set, record, questions)
    });
    reports.try_reduce(Report::default, |a, b| Ok(a.merge(b)))
}

fn measure_image(
    engine: &Engine,
    set: &TestSet,
    record: &SceneRecord,
    questions: &[&QuestionRecord],
) -> Result<Report> {
    let picture = set.picture(record)?;
    let (sight, scene) = (block_on(engine.see(&picture))?, record.scene()?);
    let true_boxes = record.boxes(picture.size())?;
    let mut report = Report::default();
    for question in questions {
        let context = || format!("in the question {:?}", question.question);
        let trace = block_on(engine.ask(&sight, &question.question)).with_context(context)?;
        let is_right = trace.answer == question.answer;
        report.count("accuracy", is_right);
        report.count(&format!("accuracy, answer {}", answer_type(&question.answer)), is_right);

        let Some(program) = question.program().with_context(context)? else { continue };
        report.count(&format!("accuracy, family {}", Family::of(&program).name()), is_right);
        let outcome = execute(&program, &scene);
        report.count(
            "executor agrees with the file",
            outcome.is_some_and(|o| o.answer.to_string() == question.answer),
        );
        if let Some(outcome) = outcome {
            let evidence: Vec<_> =
                outcome.evidence.iter().map(|object| true_boxes[object]).collect();
            report.box_f1("evidence box F1", &trace.boxes, &evidence);
        }
    }
    Ok(report)
}

fn answer_type(answer: &str) -> &'static str {
    match Value::from_name(answer) {
        Some(value) => value.attribute().name(),
        None if matches!(answer, "yes" | "no") => "yes or no",
        None => "number",
    }
}
