//! How well the encoder finds objects, in images as they are and after rough handling.

use anyhow::{Result, ensure};
use image::RgbImage;
use image::imageops::{FilterType, crop_imm, resize};
use indicatif::ParallelProgressIterator;
use pollster::block_on;
use rayon::prelude::*;

use super::TestSet;
use super::report::Report;
use crate::engine::Engine;
use crate::grounding::score::BoxScore;
use crate::input::picture::Picture;
use crate::train::augment::through_jpeg;
use crate::train::progress;
use crate::world::attributes::{Description, Value};
use crate::world::clevr::SceneRecord;

pub fn measure(engine: &Engine, set: &TestSet) -> Result<Report> {
    ensure!(!set.scenes.is_empty(), "the file has no scenes");
    let records =
        set.scenes.par_iter().progress_with(progress::bar(set.scenes.len(), "evaluating"));
    let reports = records.map(|record| measure_image(engine, set.picture(record)?, record));
    reports.try_reduce(Report::default, |a, b| Ok(a.merge(b)))
}

fn measure_image(engine: &Engine, picture: Picture, record: &SceneRecord) -> Result<Report> {
    let mut report = Report::default();
    let view = block_on(engine.see(&picture))?.view;
    let boxes: Vec<_> = view.objects.iter().map(|object| object.bounds(view.framing)).collect();
    report.boxes("object boxes".to_owned(), BoxScore::of(&boxes, &record.boxes(picture.size())?));

    let truth = counts(record.scene()?.objects.iter().map(|object| object.values).collect());
    let [width, height] = picture.size();
    for (condition, image) in [
        ("", picture.0.clone()),
        (", JPEG 80", through_jpeg(&picture.0, 80)?),
        (
            ", half size",
            resize(&picture.0, width.div_ceil(2), height.div_ceil(2), FilterType::Lanczos3),
        ),
        (", 5% crop", crop(&picture.0, 0.025)),
        (", 5% off each side", crop(&picture.0, 0.05)),
    ] {
        let found = block_on(engine.see(&Picture(image)))?.view.objects;
        let counted = counts(found.iter().map(|object| object.values).collect());
        report.count(&format!("every count right{condition}"), counted == truth);
    }
    Ok(report)
}

/// The answers to all 324 "how many …?" questions.
fn counts(objects: Vec<[Value; 4]>) -> Vec<usize> {
    let count =
        |description: Description| objects.iter().filter(|values| description.fits(values)).count();
    Description::all().into_iter().map(count).collect()
}

/// Takes `margin` of the width or height off each side.
fn crop(image: &RgbImage, margin: f32) -> RgbImage {
    let [x, y] = [image.width(), image.height()].map(|side| (side as f32 * margin).round() as u32);
    crop_imm(image, x, y, image.width() - 2 * x, image.height() - 2 * y).to_image()
}
