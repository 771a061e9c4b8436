//! How often a model picks out exactly the objects that an expression refers to.

use anyhow::{Context, Result, ensure};
use reasonscope_core::boxes::score::BoxScore;
use reasonscope_core::input::sentence::Task;
use reasonscope_core::trace::{Mask, referent_count};
use reasonscope_data::clevr::camera::{HEIGHT, WIDTH};
use reasonscope_data::clevr::executor::select;
use reasonscope_data::clevr::formats::ExpressionRecord;
use reasonscope_data::clevr::grammar::{Family, is_held_out};
use reasonscope_data::clevr::program::Program;
use reasonscope_data::clevr::render::visible_pixels;
use reasonscope_data::clevr::scene::Scene;

use super::candidate::{Candidate, KnownScene, TestImage};
use super::prediction::Prediction;
use super::report::Report;

pub fn measure(candidate: Candidate, expressions: &[ExpressionRecord]) -> Result<Report> {
    ensure!(!expressions.is_empty(), "the file has no expressions");
    let items = expressions.iter().enumerate().map(|item| (item.1.image_filename.as_str(), item));
    candidate.take(items, |image, &(place, record), report| {
        measure_expression(candidate, image, (place, record), report)
            .with_context(|| format!("in the expression {:?}", record.refexp))
    })
}

fn measure_expression(
    candidate: Candidate,
    image: &TestImage,
    (place, record): (usize, &ExpressionRecord),
    report: &mut Report,
) -> Result<()> {
    let (encoded, KnownScene { scene, boxes }) = (&image.encoded, image.known()?);
    let (program, referents) = (record.program()?, record.referents()?);
    let truth: Option<Vec<_>> =
        referents.iter().map(|&object| boxes.get(object).copied()).collect();
    let truth = truth.context("it refers to an object that its scene does not have")?;
    let attempt = candidate.attempt(encoded, (&record.refexp, Task::Refer), program.as_ref())?;
    let (trace, reading) = attempt.unzip();
    let found = trace.as_ref().map_or(&[][..], |trace| &trace.boxes);
    let score = BoxScore::of(found, &truth);
    let is_exact = score.is_exact();
    if candidate.set.keeps_predictions {
        let prediction = Prediction {
            id: place.into(),
            image: &record.image_filename,
            text: &record.refexp,
            trace: trace.as_ref(),
            boxes: found,
            truth: Some(&referent_count(truth.len())),
            is_right: Some(is_exact),
            true_boxes: Some(&truth),
        };
        report.keep(place, &prediction);
    }

    // F-Ref is every expression, and S-Ref those with a single referent.
    let mut groups = vec!["F-Ref".to_owned()];
    groups.extend((referents.len() == 1).then(|| "S-Ref".to_owned()));
    groups.extend(record.contrasts_with.as_ref().map(|_| "contrasts".to_owned()));
    if let Some(program) = &program {
        groups.push(format!("family {}", Family::of(program).name()));
        groups.extend(is_held_out(program).then(|| "unseen combinations".to_owned()));
    }
    groups.iter().for_each(|group| report.count(&format!("exact boxes, {group}"), is_exact));
    report.boxes("boxes".to_owned(), score);
    if let Some(mask) = trace.and_then(|trace| trace.mask) {
        let (shared, either) = overlap(&mask, scene, &referents);
        report.add("mask IoU", shared as f64, either);
    }

    let selects_referents = |program: &Program| {
        select(program, scene).is_some_and(|objects| objects.iter().eq(referents.iter().copied()))
    };
    report.count("taken for an expression", Task::of(&record.refexp) == Task::Refer);
    report.count("executor agrees with the file", program.as_ref().is_some_and(selects_referents));
    report.count(
        "reading right, by the executor",
        reading.flatten().is_some_and(|r| selects_referents(&r.program)),
    );
    Ok(())
}

/// How many of CLEVR's pixels lie in both the mask and the referents, and how many in either.
fn overlap(mask: &Mask, scene: &Scene, referents: &[usize]) -> (usize, usize) {
    let cells = mask.cells();
    let [width, height] = [WIDTH, HEIGHT].map(|side| side as usize);
    let is_masked = |&(x, y): &(u32, u32)| {
        cells[y as usize * mask.height / height * mask.width + x as usize * mask.width / width]
    };
    let truth: Vec<_> =
        referents.iter().flat_map(|&object| visible_pixels(scene, object)).collect();
    let shared = truth.iter().filter(|pixel| is_masked(pixel)).count();
    let masked =
        cells.iter().filter(|is_object| **is_object).count() * width * height / cells.len();
    (shared, masked + truth.len() - shared)
}
