//! Measures the photo model: on plain questions made from annotations, and on GQA's own.

use anyhow::{Context, Result};
use indicatif::ParallelProgressIterator;
use pollster::block_on;
use rayon::prelude::*;

use super::photo_exam::{Item, items};
use super::report::Report;
use crate::engine::{Engine, Sight};
use crate::grounding::metrics::{Criterion, best_step, gqa_score};
use crate::grounding::score::{BoxScore, MATCH_AT};
use crate::grounding::threshold::{Heat, Thresholding};
use crate::input::sentence::Task;
use crate::photo_data::encodings::{self, Encoded};
use crate::photo_data::questions::Usage;
use crate::photo_data::{Entry, GivenQuestion, Photo};
use crate::trace::Trace;
use crate::train::progress;
use crate::world::area::Area;
use crate::world::bounds::Bounds;
use crate::world::random::Random;

pub fn measure(engine: &Engine, entries: &[Entry], thresholding: Thresholding) -> Result<Report> {
    let mind = engine.photo().context("only the photo model is measured on photos")?;
    let see = |entry: &Entry| {
        let Encoded { encoding, square, size } = encodings::of(&entry.photo.path)?;
        block_on(mind.take_in(encoding, &square, size))
    };
    let usage = Usage::of(entries.iter().map(|entry| &entry.photo));
    let asked = Vec::from_iter(entries.iter().filter(|entry| !entry.questions.is_empty()));
    let bar = progress::bar(entries.len(), "evaluating");
    let reports = entries.par_iter().enumerate().progress_with(bar).map(|(place, entry)| {
        let (sight, mut report) = (see(entry)?, Report::default());
        for item in items(&entry.photo, &usage, &mut Random::new(0, place as u64)) {
            let trace = block_on(engine.ask(&sight, &item.text))?;
            measure_item(&item, &trace, &sight, mind.words.uses(item.word) == 0.0, &mut report);
        }
        if let Some(own) = asked.iter().position(|other| std::ptr::eq(*other, entry)) {
            let wrong_sight = see(asked[(own + 1) % asked.len()])?;
            for question in &entry.questions {
                let [trace, blind] = [&sight, &wrong_sight]
                    .map(|sight| block_on(engine.ask_as(sight, &question.text, Task::Answer)));
                let trace =
                    trace.with_context(|| format!("in the question {:?}", question.text))?;
                measure_given(question, [&trace, &blind?], &mut report);
                measure_grounding(
                    question,
                    &entry.photo,
                    (&trace, &sight),
                    thresholding,
                    &mut report,
                );
            }
        }
        Ok::<_, anyhow::Error>(report)
    });
    Ok(reports.try_reduce(Report::default, |a, b| Ok(a.merge(b)))?.with_balanced(", answer "))
}

fn in_pixels(area: Area, sight: &Sight) -> Bounds {
    sight.view.framing.place([area.from, area.to])
}

/// `is_new` says that no training photo had the item's noun.
fn measure_item(item: &Item, trace: &Trace, sight: &Sight, is_new: bool, report: &mut Report) {
    let is_right = |first: &Bounds| {
        item.areas.iter().any(|&area| first.iou(in_pixels(area, sight)) >= MATCH_AT)
    };
    let groups = [("", true), ("new nouns: ", is_new), ("sizable things: ", item.is_sizable)];
    for measure in
        groups.iter().filter(|group| group.1).map(|(group, _)| format!("{group}{}", item.measure))
    {
        if let Some(answer) = &item.answer {
            report.count(&format!("{measure}, answer {answer}"), trace.answer == *answer);
        }
        if !item.areas.is_empty() {
            report.count(
                &format!("{measure}: first box right"),
                trace.boxes.first().is_some_and(is_right),
            );
        }
    }
}

fn measure_given(question: &GivenQuestion, traces: [&Trace; 2], report: &mut Report) {
    let form = match question.answer.as_str() {
        "yes" | "no" => "yes or no",
        _ if question.text.contains(" or ") => "which of two",
        "left" | "right" => "which side",
        _ if question.text.contains("color") => "what color",
        _ if question.text.contains(" made ") || question.text.contains("material") => {
            "what material"
        }
        _ if question.text.starts_with("Who") => "who",
        _ => "what or where",
    };
    for (trace, name) in
        traces.into_iter().zip(["GQA accuracy", "GQA accuracy with the wrong photo"])
    {
        let is_right = trace.answer == question.answer;
        report.count(name, is_right);
        report.count(&format!("{name}, form {form}"), is_right);
        question.kinds.iter().for_each(|kind| report.count(&format!("{name}, {kind}"), is_right));
    }
}

/// Khan et al.'s scores, against each of their four sets of objects.
fn measure_grounding(
    question: &GivenQuestion,
    photo: &Photo,
    (trace, sight): (&Trace, &Sight),
    thresholding: Thresholding,
    report: &mut Report,
) {
    let Some([asked, answered, in_full]) = &question.links else { return };
    let boxes_of = |things: &[usize]| {
        Vec::from_iter(things.iter().map(|&thing| in_pixels(photo.things[thing].area, sight)))
    };
    let (framing, steps) = (sight.view.framing, trace.working_steps());

    let regions = boxes_of(&[&asked[..], in_full].concat());
    let scores = Vec::from_iter(
        trace.steps.iter().map(|step| gqa_score(&step.attention, &regions, framing)),
    );
    report.add("GQA grounding score, last step", scores[scores.len() - 1], 1);
    report.add(
        "GQA grounding score, mean of steps",
        scores.iter().sum::<f32>() / scores.len() as f32,
        1,
    );

    let thresholded = Vec::from_iter(
        steps.iter().map(|step| Heat::new(&step.attention).boxes(thresholding, framing)),
    );
    let all = [&asked[..], answered, in_full].concat();
    for (name, things) in
        [("question", asked), ("answer", answered), ("full-answer", in_full), ("all", &all)]
    {
        let mut things = things.clone();
        things.sort_unstable();
        things.dedup();
        let truth = boxes_of(&things);
        report
            .boxes(format!("{name} objects, snapped, strict"), BoxScore::of(&trace.boxes, &truth));
        for criterion in Criterion::ALL {
            let scores =
                Vec::from_iter(thresholded.iter().map(|boxes| criterion.score(boxes, &truth)));
            for (step, score) in [("best", best_step(&scores)), ("last", scores[scores.len() - 1])]
            {
                report.boxes(
                    format!("{name} objects, thresholded, {}, {step} step", criterion.name()),
                    score,
                );
            }
        }
    }
}
