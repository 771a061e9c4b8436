//! Measures the photo model: on plain questions made from annotations, and on GQA's own.

use std::path::Path;

use anyhow::{Context, Result};
use pollster::block_on;
use rayon::prelude::*;
use reasonscope_core::boxes::area::Area;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::boxes::metrics::{Criterion, best_step, gqa_score};
use reasonscope_core::boxes::score::{BoxScore, MATCH_AT};
use reasonscope_core::boxes::threshold::{Heat, Thresholding};
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::input::sentence::Task;
use reasonscope_core::random::Random;
use reasonscope_core::trace::Trace;
use reasonscope_data::photos::questions::Usage;
use reasonscope_data::photos::{Entry, GivenQuestion, Photo};
use reasonscope_engine::{EncodedImage, Engine};

use super::candidate::Progress;
use super::photo_benchmark::{Item, items};
use super::report::Report;

/// `features_of` gives a photo's features from the engine's encoder, which are slow to make.
pub fn measure(
    engine: &Engine,
    entries: &[Entry],
    features_of: impl Fn(&Path) -> Result<FeatureMap> + Sync,
    thresholding: Thresholding,
    progress: Progress,
) -> Result<Report> {
    let see = |entry: &Entry| block_on(engine.prepare(&features_of(&entry.photo.path)?));
    let usage = Usage::of(entries.iter().map(|entry| &entry.photo));
    let asked = Vec::from_iter(entries.iter().filter(|entry| !entry.questions.is_empty()));
    let advance = progress(entries.len());
    let reports = entries.par_iter().enumerate().inspect(|_| advance()).map(|(place, entry)| {
        let (image, mut report) = (see(entry)?, Report::default());
        for item in items(&entry.photo, &usage, &mut Random::new(0, place as u64)) {
            let trace = block_on(engine.ask(&image, &item.text))?;
            measure_item(
                &item,
                &trace,
                &image,
                !engine.reasoner().has_seen(item.word),
                &mut report,
            );
        }
        if let Some(own) = asked.iter().position(|other| std::ptr::eq(*other, entry)) {
            let wrong_image = see(asked[(own + 1) % asked.len()])?;
            for question in &entry.questions {
                let [trace, blind] = [&image, &wrong_image]
                    .map(|image| block_on(engine.ask_as(image, &question.text, Task::Answer)));
                let trace =
                    trace.with_context(|| format!("in the question {:?}", question.text))?;
                measure_given(question, [&trace, &blind?], &mut report);
                measure_grounding(
                    question,
                    &entry.photo,
                    (&trace, &image),
                    thresholding,
                    &mut report,
                );
            }
        }
        Ok::<_, anyhow::Error>(report)
    });
    Ok(reports.try_reduce(Report::default, |a, b| Ok(a.merge(b)))?.with_balanced(", answer "))
}

fn in_pixels(area: Area, image: &EncodedImage) -> Bounds {
    image.state.framing.place([area.from, area.to])
}

/// `is_new` says that no training photo had the item's noun.
fn measure_item(
    item: &Item,
    trace: &Trace,
    image: &EncodedImage,
    is_new: bool,
    report: &mut Report,
) {
    let is_right = |first: &Bounds| {
        item.areas.iter().any(|&area| first.iou(in_pixels(area, image)) >= MATCH_AT)
    };
    let groups = [("", true), ("new nouns: ", is_new), ("sizable things: ", item.is_sizable)];
    for measure in
        groups.iter().filter(|group| group.1).map(|(group, _)| format!("{group}{}", item.measure))
    {
        if let Some(answer) = &item.answer {
            report.count(&format!("{measure}, answer {answer}"), trace.answer == *answer);
            report.count(&format!("{measure}: unweighted"), trace.answer == *answer);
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
    report.count("GQA questions with no warning", traces[0].warnings.is_empty());
    if traces[0].warnings.is_empty() {
        report.count("GQA accuracy with no warning", traces[0].answer == question.answer);
    }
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
    (trace, image): (&Trace, &EncodedImage),
    thresholding: Thresholding,
    report: &mut Report,
) {
    let Some([asked, answered, in_full]) = &question.links else { return };
    let boxes_of = |things: &[usize]| {
        Vec::from_iter(things.iter().map(|&thing| in_pixels(photo.things[thing].area, image)))
    };
    let (framing, steps) = (image.state.framing, trace.working_steps());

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
