//! An image and its questions: what the failure browser hands to a worker. They are answered by the
//! same code as in `reasonscope eval`.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use encoding_rs::UTF_8;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::boxes::score::BoxScore;
use reasonscope_core::boxes::threshold::Thresholding;
use reasonscope_core::input::picture::Picture;
use reasonscope_core::random::Random;
use reasonscope_data::clevr::camera::WIDTH;
use reasonscope_data::clevr::formats::{QuestionFile, QuestionRecord, SceneFile, SceneRecord};
use reasonscope_data::clevr::grammar::{Family, Question, everyday};
use reasonscope_data::clevr::render::render;
use reasonscope_data::clevr::sampler::sample_scene;
use reasonscope_engine::Engine;
use reasonscope_train::evaluate::answers::Benchmark;
use reasonscope_train::evaluate::candidate::{Candidate, TestSet};
use serde::{Deserialize, Serialize};

use crate::results::{Reply, Row};

pub const QUESTIONS_PER_FRESH_SCENE: usize = 10;
/// Keeps fresh scenes apart from those that `generate` makes for training, with its small seeds.
const FRESH: u64 = 1 << 32;
const NO_FAMILY: &str = "no program";

#[derive(Clone, Serialize, Deserialize)]
pub struct Case {
    pub image: String,
    pub scene: Option<SceneRecord>,
    /// Each with its place among all the questions.
    pub questions: Vec<(usize, QuestionRecord)>,
}

/// What `eval --predictions` says of a question.
#[derive(Deserialize)]
struct Prediction {
    answer: Option<String>,
    right: Option<bool>,
    boxes: Vec<Bounds>,
    true_boxes: Option<Vec<Bounds>>,
}

impl Case {
    /// With questions of CLEVR's nine families, or else of the everyday kinds.
    pub fn fresh(seed: u32, index: usize, is_everyday: bool) -> Self {
        let (random, image) = (
            &mut Random::new(FRESH + u64::from(seed), index as u64),
            format!("scene {}", index + 1),
        );
        let scene = sample_scene(3 + random.below(8), random);
        let nine =
            Vec::from_iter(Family::MIX.into_iter().filter(|it| it.0 <= Family::CompareInteger));
        let drawn = std::iter::repeat_with(|| match is_everyday {
            true => everyday::draw(&scene, random),
            false => Some(Question::draw_worded(&scene, &nine, 0.0, random)),
        });
        let records = drawn.flatten().map(|question| question.record(&scene, (index, &image)));
        let places = index * QUESTIONS_PER_FRESH_SCENE..(index + 1) * QUESTIONS_PER_FRESH_SCENE;
        let questions = places.zip(records).collect();
        Self { scene: Some(SceneRecord::new(&scene, index, image.clone())), image, questions }
    }

    /// Without the bytes of an image, the scene is rendered.
    pub(super) fn answered_by(self, engines: &[Engine], image: &[u8]) -> Result<Vec<Row>> {
        let picture = match &self.scene {
            Some(record) if image.is_empty() => Picture(render(&record.scene()?, WIDTH)),
            _ => Picture::decode(image).with_context(|| format!("cannot read “{}”", self.image))?,
        };
        let set = TestSet {
            scenes: self.scene.map(|scene| vec![scene]),
            picture_of: Box::new(move |_, _| Ok(Picture(picture.0.clone()))),
            progress: |_| Box::new(|| ()),
            keeps_images_apart: false,
            keeps_predictions: true,
        };
        let mut rows = self.questions.iter().map(row).collect::<Result<Vec<_>>>()?;
        let questions = Vec::from_iter(self.questions.into_iter().map(|(_, question)| question));
        for engine in engines {
            let candidate =
                Candidate { engine, set: &set, true_programs: false, without_guidance: false };
            let thresholding = Thresholding::new(engine.capabilities().alpha, None, None);
            let report = Benchmark { candidate, boxes: None, thresholding }.predict(&questions)?;
            for (row, line) in rows.iter_mut().zip(report.predictions()) {
                let Prediction { answer, right, boxes, true_boxes } = serde_json::from_str(line)?;
                let boxes = true_boxes
                    .filter(|_| answer.is_some())
                    .map(|truth| BoxScore::of(&boxes, &truth));
                row.replies.push(Reply { answer, is_right: right, boxes });
            }
        }
        Ok(rows)
    }
}

fn row((place, record): &(usize, QuestionRecord)) -> Result<Row> {
    let program =
        record.program().with_context(|| format!("in the question “{}”", record.question))?;
    Ok(Row {
        place: *place,
        image: record.image_filename.clone(),
        question: record.question.clone(),
        family: program.map_or(NO_FAMILY, |program| Family::of(&program).name()).into(),
        truth: Some(record.answer.clone()).filter(|answer| !answer.is_empty()),
        replies: Vec::new(),
    })
}

/// Reads a visitor's files into cases.
#[derive(Default)]
pub(super) struct CaseFiles {
    scenes: Option<HashMap<String, SceneRecord>>,
}

impl CaseFiles {
    pub fn keep_scenes(&mut self, file: &[u8]) -> Result<()> {
        let file =
            SceneFile::parse(&UTF_8.decode(file).0).context("it is not a CLEVR scenes file")?;
        let records = file.with_distinct_names()?.scenes.into_iter();
        self.scenes = Some(records.map(|record| (record.image_filename.clone(), record)).collect());
        Ok(())
    }

    /// The cases, and how many questions were left out because their images are missing. With no
    /// `images` at all, the scenes stand in for them.
    pub fn cases(
        &mut self,
        file: &[u8],
        is_json_lines: bool,
        images: &[String],
    ) -> Result<(Vec<Case>, usize)> {
        let text = UTF_8.decode(file).0;
        let questions: Result<Vec<QuestionRecord>, _> = match is_json_lines {
            true => serde_json::Deserializer::from_str(&text).into_iter().collect(),
            false => serde_json::from_str::<QuestionFile>(&text).map(|file| file.questions),
        };
        let questions = questions.context("it is not a CLEVR questions file")?;
        let (mut scenes, all) = (self.scenes.take(), questions.len());
        let pictured: HashSet<String> = match &scenes {
            Some(scenes) if images.is_empty() => scenes.keys().cloned().collect(),
            _ => images.iter().cloned().collect(),
        };

        let mut by_image = BTreeMap::<String, Vec<_>>::new();
        for (place, question) in questions.into_iter().enumerate() {
            if pictured.contains(&question.image_filename) {
                by_image
                    .entry(question.image_filename.clone())
                    .or_default()
                    .push((place, question));
            }
        }
        ensure!(
            !by_image.is_empty(),
            "none of its {all} questions is about one of the images or scenes that were given"
        );
        let left_out = all - by_image.values().map(Vec::len).sum::<usize>();
        let case = |(image, questions): (String, _)| {
            let scene = scenes.as_mut().map(|scenes| {
                scenes
                    .remove(&image)
                    .with_context(|| format!("the scenes file has no scene for “{image}”"))
            });
            Ok(Case { scene: scene.transpose()?, image, questions })
        };
        Ok((by_image.into_iter().map(case).collect::<Result<_>>()?, left_out))
    }
}
