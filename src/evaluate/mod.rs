//! Measures a model through the same engine that users get.

pub mod answers;
pub mod calibration;
mod grounding;
pub mod perception;
mod photo_exam;
pub mod photos;
pub mod referring;
mod report;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use indicatif::ParallelProgressIterator;
use pollster::block_on;
use rayon::prelude::*;

use crate::engine::{Engine, Reading, Sight, TooLong};
use crate::files;
use crate::input::picture::Picture;
use crate::input::sentence::{Sentence, Task};
use crate::trace::Trace;
use crate::train::progress;
use crate::world::bounds::Bounds;
use crate::world::camera::WIDTH;
use crate::world::clevr::SceneRecord;
use crate::world::program::Program;
use crate::world::render::render;
use crate::world::scene::Scene;
pub use report::Report;

pub struct TestSet {
    pub scenes: Vec<SceneRecord>,
    /// Without a folder of images, the scenes are rendered.
    pub images: Option<PathBuf>,
}

impl TestSet {
    fn picture(&self, record: &SceneRecord) -> Result<Picture> {
        match &self.images {
            Some(folder) => files::read_picture(&folder.join(&record.image_filename)),
            None => Ok(Picture(render(&record.scene()?, WIDTH))),
        }
    }
}

/// A model, and the images that it is tested on.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub engine: &'a Engine,
    pub set: &'a TestSet,
    /// Whether it runs the file's programs in place of its own.
    pub true_programs: bool,
}

/// One image of the set.
struct Sitting {
    sight: Sight,
    scene: Scene,
    /// Each object's true box.
    boxes: Vec<Bounds>,
}

impl Candidate<'_> {
    /// Measures each item on the image that it names. An image is encoded once.
    fn take<'i, Item: Sync>(
        &self,
        items: impl Iterator<Item = (&'i str, Item)>,
        measure: impl Fn(&Sitting, &Item, &mut Report) -> Result<()> + Sync,
    ) -> Result<Report> {
        let records: BTreeMap<&str, _> =
            self.set.scenes.iter().map(|s| (s.image_filename.as_str(), s)).collect();
        let mut by_image: BTreeMap<&str, Vec<Item>> = BTreeMap::new();
        items.for_each(|(name, item)| by_image.entry(name).or_default().push(item));

        let bar = progress::bar(by_image.len(), "evaluating");
        let reports = by_image.par_iter().progress_with(bar).map(|(name, items)| {
            let record = records
                .get(name)
                .with_context(|| format!("the scenes file has no scene for {name}"))?;
            let (picture, mut report) = (self.set.picture(record)?, Report::default());
            let sight = block_on(self.engine.see(&picture))?;
            let sitting =
                Sitting { sight, scene: record.scene()?, boxes: record.boxes(picture.size())? };
            items.iter().try_for_each(|item| measure(&sitting, item, &mut report))?;
            Ok(report)
        });
        reports.try_reduce(Report::default, |a, b| Ok(a.merge(b)))
    }

    /// The model's reply, and its reading if it has one. None if it refuses the sentence as too
    /// long, which counts as wrong.
    fn attempt(
        &self,
        sight: &Sight,
        (text, task): (&str, Task),
        program: Option<&Program>,
    ) -> Result<Option<(Trace, Option<Reading>)>> {
        let engine = self.engine;
        if !self.true_programs && !engine.model.runs_programs() {
            return Ok(Some((block_on(engine.ask_as(sight, text, task))?, None)));
        }
        let sentence = Sentence::parse(text)?;
        let reading = match self.true_programs {
            true => Reading::given(sentence, program.context("it has no program")?.clone()),
            false => block_on(engine.reader()?.read(sentence, task)),
        };
        match reading {
            Ok(reading) => Ok(Some((block_on(engine.run(sight, &reading))?, Some(reading)))),
            Err(error) if error.is::<TooLong>() => Ok(None),
            Err(error) => Err(error),
        }
    }
}
