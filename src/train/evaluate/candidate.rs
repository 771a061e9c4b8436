//! A model, and the scenes that it is tested on.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use pollster::block_on;
#[cfg(not(target_arch = "wasm32"))]
use rayon::prelude::*;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::input::picture::Picture;
use reasonscope_core::input::sentence::{Sentence, Task};
use reasonscope_core::trace::Trace;
use reasonscope_data::clevr::formats::SceneRecord;
use reasonscope_data::clevr::parsed_query::{ParsedQuery, TooLong};
use reasonscope_data::clevr::program::Program;
use reasonscope_data::clevr::scene::Scene;
use reasonscope_engine::{EncodedImage, Engine};
use reasonscope_models::pending::ThreadSafe;
use reasonscope_models::reasoner::{Interventions, Query};

use super::report::Report;

#[cfg(not(target_arch = "wasm32"))]
const NO_SCENES: &str = "this needs a scenes file";

/// Announces a job of so many parts. What it returns is called as each is begun.
pub type Progress = fn(usize) -> Box<dyn Fn() + Sync>;

/// From an image's name, and its scene if the set has scenes.
pub type PictureOf = Box<dyn Fn(&str, Option<&SceneRecord>) -> Result<Picture> + Sync>;

pub struct TestSet {
    /// None if nothing is known about the images.
    pub scenes: Option<Vec<SceneRecord>>,
    pub picture_of: PictureOf,
    pub progress: Progress,
    /// Whether a report also holds each image's own figures.
    pub keeps_images_apart: bool,
    /// Whether it also holds each sentence's prediction.
    pub keeps_predictions: bool,
}

#[cfg(not(target_arch = "wasm32"))]
impl TestSet {
    pub(super) fn scenes(&self) -> Result<&[SceneRecord]> {
        self.scenes.as_deref().context(NO_SCENES)
    }
}

#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub engine: &'a Engine,
    pub set: &'a TestSet,
    /// Whether it runs the file's programs in place of its own.
    pub true_programs: bool,
    /// Whether its G is set to 1.
    pub without_guidance: bool,
}

/// One image of the set.
pub(super) struct TestImage {
    pub features: FeatureMap,
    pub encoded: EncodedImage,
    pub known: Option<KnownScene>,
}

pub(super) struct KnownScene {
    pub scene: Scene,
    /// Each object's true box.
    pub boxes: Vec<Bounds>,
}

#[cfg(not(target_arch = "wasm32"))]
impl TestImage {
    pub fn known(&self) -> Result<&KnownScene> {
        self.known.as_ref().context(NO_SCENES)
    }
}

impl Candidate<'_> {
    /// Measures each item on the image that it names. An image is encoded once.
    pub(super) fn take<'i, Item: Sync>(
        &self,
        items: impl Iterator<Item = (&'i str, Item)>,
        measure: impl Fn(&TestImage, &Item, &mut Report) -> Result<()> + ThreadSafe,
    ) -> Result<Report> {
        let records: BTreeMap<&str, _> =
            self.set.scenes.iter().flatten().map(|s| (s.image_filename.as_str(), s)).collect();
        let mut by_image: BTreeMap<&str, Vec<Item>> = BTreeMap::new();
        items.for_each(|(name, item)| by_image.entry(name).or_default().push(item));
        if self.set.scenes.is_some()
            && let Some(name) = by_image.keys().find(|name| !records.contains_key(*name))
        {
            bail!("the scenes file has no scene for {name}");
        }

        let advance = (self.set.progress)(by_image.len());
        let measure_image = |(name, items): (&&str, &Vec<Item>)| {
            advance();
            let record = records.get(name).copied();
            let (picture, mut report) = ((self.set.picture_of)(name, record)?, Report::default());
            let known = |record: &SceneRecord| {
                anyhow::Ok(KnownScene {
                    scene: record.scene()?,
                    boxes: record.boxes(picture.size())?,
                })
            };
            let features = block_on(self.engine.encoder().encode(&picture))?;
            let image = TestImage {
                encoded: block_on(self.engine.prepare(&features))?,
                features,
                known: record.map(known).transpose()?,
            };
            items.iter().try_for_each(|item| measure(&image, item, &mut report))?;
            anyhow::Ok(if self.set.keeps_images_apart { report.about_image(name) } else { report })
        };
        #[cfg(target_arch = "wasm32")]
        return by_image.iter().try_fold(Report::default(), |all, it| {
            measure_image(it).map(|own: Report| all.merge(own))
        });
        #[cfg(not(target_arch = "wasm32"))]
        by_image.par_iter().map(measure_image).try_reduce(Report::default, |a, b| Ok(a.merge(b)))
    }

    /// The model's trace, and its program if it has one. None if it refuses the sentence as empty or too long,
    /// which counts as wrong.
    pub(super) fn attempt(
        &self,
        image: &EncodedImage,
        (text, task): (&str, Task),
        program: Option<&Program>,
    ) -> Result<Option<(Trace, Option<ParsedQuery>)>> {
        let Ok(sentence) = Sentence::parse(text) else { return Ok(None) };
        let parsed = match self.true_programs {
            true => ParsedQuery::given(sentence, program.context("it has no program")?.clone())
                .map(Some),
            false => block_on(self.engine.reasoner().parse(text, task)),
        };
        let parsed = match parsed {
            Err(error) if error.is::<TooLong>() => return Ok(None),
            parsed => parsed?,
        };
        let query = Query::new(text, task, parsed.as_ref());
        let mut changes = Interventions::default();
        changes.without_guidance = self.without_guidance;
        Ok(Some((block_on(self.engine.run(image, query, &changes))?, parsed)))
    }
}
