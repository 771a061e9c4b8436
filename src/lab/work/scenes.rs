//! The scenes that a run trains on, and those that it is measured on. Every run has the same ones.

use anyhow::Result;
use pollster::block_on;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::boxes::score::BoxScore;
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::input::picture::{INPUT_WIDTH, Picture};
use reasonscope_core::input::sentence::Task;
use reasonscope_core::random::Random;
use reasonscope_data::clevr::camera::{HEIGHT, WIDTH};
use reasonscope_data::clevr::executor::execute;
use reasonscope_data::clevr::grammar::Exercise;
use reasonscope_data::clevr::render::{boxes, render};
use reasonscope_data::clevr::sampler::sample_scene;
use reasonscope_data::clevr::scene::Scene;
use reasonscope_engine::{Encoder, Engine};
use reasonscope_models::training::data::{Encode, TrainingData};
use reasonscope_models::weights::Weights;
use serde_json::json;

const TRAINING_SEED: u64 = 1001;
/// Scenes have these numbers of objects in turn. Attention gets its start on the sparse ones.
const TRAINING_OBJECTS: [usize; 12] = [1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 8, 10];
pub const TRAINING_SCENES: usize = 48;

const UNSEEN_SEED: u64 = 1002;
pub const UNSEEN_SCENES: usize = 24;
pub const QUESTIONS_PER_SCENE: usize = 8;

pub struct TrainingScenes {
    encoder: Weights,
    scenes: Vec<Scene>,
}

impl TrainingScenes {
    pub fn new(encoder: Weights) -> Self {
        let counts = TRAINING_OBJECTS.into_iter().cycle().take(TRAINING_SCENES);
        let draw = |(index, count)| sample_scene(count, &mut Random::new(TRAINING_SEED, index));
        Self { encoder, scenes: (0..).zip(counts).map(draw).collect() }
    }
}

impl TrainingData for TrainingScenes {
    fn weights(&self, _: &str) -> Result<Weights> {
        Ok(self.encoder.clone())
    }

    fn scenes(&self) -> Result<(Vec<Scene>, serde_json::Value)> {
        Ok((
            self.scenes.clone(),
            json!({ "made by": "the laboratory", "scenes": self.scenes.len() }),
        ))
    }

    fn picture(&self, scene: usize) -> Result<Picture> {
        Ok(Picture(render(&self.scenes[scene], INPUT_WIDTH)))
    }

    fn scene_features(&self, _: &Weights, _: usize, encode: Encode) -> Result<Vec<f32>> {
        Ok((0..self.scenes.len()).map(encode).collect::<Result<Vec<_>>>()?.concat())
    }
}

/// Each scene's features and questions. They have 3 to 10 objects, as CLEVR's do.
pub struct UnseenScenes(Vec<(FeatureMap, Vec<TestQuestion>)>);

struct TestQuestion {
    text: String,
    answer: String,
    evidence: Vec<Bounds>,
}

impl UnseenScenes {
    pub fn new(encoder: &Encoder, exercises: &[Exercise]) -> Result<Self> {
        let draw = |index: usize| {
            let random = &mut Random::new(UNSEEN_SEED, index as u64);
            let scene = sample_scene(3 + index % 8, random);
            let (picture, boxes) = (Picture(render(&scene, INPUT_WIDTH)), boxes(&scene));
            let ask = |_| {
                let question = random.pick(exercises).draw(&scene, random);
                let evidence = execute(&question.program, &scene)
                    .into_iter()
                    .flat_map(|it| it.evidence.iter());
                TestQuestion {
                    text: question.wording.text(),
                    answer: question.answer.to_string(),
                    evidence: evidence
                        .map(|object| boxes[object].scaled([WIDTH, HEIGHT], picture.size()))
                        .collect(),
                }
            };
            let questions = (0..QUESTIONS_PER_SCENE).map(ask).collect();
            Ok((block_on(encoder.encode(&picture))?, questions))
        };
        (0..UNSEEN_SCENES).map(draw).collect::<Result<_>>().map(Self)
    }

    /// The accuracy and the boxes' F1, from 0 to 1.
    pub fn measure(&self, engine: &Engine) -> Result<[f32; 2]> {
        let (mut right, mut boxes) = (0, BoxScore::default());
        for (features, questions) in &self.0 {
            let image = block_on(engine.prepare(features))?;
            for TestQuestion { text, answer, evidence } in questions {
                let trace = block_on(engine.ask_as(&image, text, Task::Answer))?;
                right += usize::from(trace.answer == *answer);
                boxes += BoxScore::of(&trace.boxes, evidence);
            }
        }
        Ok([right as f32 / (UNSEEN_SCENES * QUESTIONS_PER_SCENE) as f32, boxes.f1()])
    }
}
