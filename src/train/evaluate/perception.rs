//! How well the encoder finds objects, in images as they are and once compressed, shrunk or cropped.

use anyhow::{Result, ensure};
use image::RgbImage;
use image::imageops::{FilterType, crop_imm, resize};
use pollster::block_on;
use rayon::prelude::*;
use reasonscope_core::boxes::score::BoxScore;
use reasonscope_core::input::picture::{Picture, through_jpeg};
use reasonscope_data::clevr::attributes::full_name;
use reasonscope_data::clevr::formats::SceneRecord;
use reasonscope_engine::Encoder;

use super::candidate::TestSet;
use super::report::Report;

pub fn measure(encoder: &Encoder, set: &TestSet) -> Result<Report> {
    let scenes = set.scenes()?;
    ensure!(!scenes.is_empty(), "the file has no scenes");
    let advance = (set.progress)(scenes.len());
    let reports = scenes.par_iter().inspect(|_| advance()).map(|record| {
        measure_image(encoder, (set.picture_of)(&record.image_filename, Some(record))?, record)
    });
    reports.try_reduce(Report::default, |a, b| Ok(a.merge(b)))
}

fn measure_image(encoder: &Encoder, picture: Picture, record: &SceneRecord) -> Result<Report> {
    let mut report = Report::default();
    let regions = block_on(encoder.encode(&picture))?.regions;
    let boxes = Vec::from_iter(regions.iter().map(|region| region.bounds));
    report.boxes("object boxes".to_owned(), BoxScore::of(&boxes, &record.boxes(picture.size())?));

    let truth = inventory(record.scene()?.objects.iter().map(|object| full_name(object.values)));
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
        let found = block_on(encoder.encode(&Picture(image)))?.regions;
        let counted = inventory(found.into_iter().map(|region| region.name));
        report.count(&format!("every count right{condition}"), counted == truth);
    }
    Ok(report)
}

/// Two lists of objects give the same answer to every "how many …?" just if these are equal.
fn inventory(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut names = Vec::from_iter(names);
    names.sort();
    names
}

/// Takes `margin` of the width or height off each side.
fn crop(image: &RgbImage, margin: f32) -> RgbImage {
    let [x, y] = [image.width(), image.height()].map(|side| (side as f32 * margin).round() as u32);
    crop_imm(image, x, y, image.width() - 2 * x, image.height() - 2 * y).to_image()
}
