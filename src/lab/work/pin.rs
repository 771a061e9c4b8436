//! The pinned question, whose maps show how far a model has come.

use anyhow::Result;
use pollster::block_on;
use reasonscope_core::boxes::threshold::Thresholding;
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::figure::Overlay;
use reasonscope_core::input::picture::Picture;
use reasonscope_core::input::sentence::Task;
use reasonscope_core::math::largest;
use reasonscope_core::random::Random;
use reasonscope_core::trace::Step;
use reasonscope_data::clevr::attributes::Attribute;
use reasonscope_data::clevr::camera::WIDTH;
use reasonscope_data::clevr::grammar::Exercise;
use reasonscope_data::clevr::program::Function;
use reasonscope_data::clevr::reading::judge;
use reasonscope_data::clevr::render::{boxes, render};
use reasonscope_data::clevr::sampler::sample_scene;
use reasonscope_data::clevr::scene::Scene;
use reasonscope_data::clevr::truth::Truth;
use reasonscope_engine::Engine;
use serde::{Deserialize, Serialize};

/// No run trains on this seed's scenes.
const SEED: u64 = 1003;
const OBJECTS: usize = 5;
const WORDINGS: usize = 8;
/// Stands for an overlay's id, which must be unique in the page.
pub const ID: &str = "@id";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    /// Any number.
    pub scene: usize,
    pub question: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub answer: String,
    /// The true answer, and whether it accepts that one. None if the checker is unsure.
    pub verdict: Option<(String, bool)>,
    pub warnings: Vec<String>,
    /// Each step in words, and the inside of an `<svg>` with its attention and boxes.
    pub steps: Vec<(String, String)>,
}

impl Pin {
    /// With a short question about an object's colour, which is hard to guess.
    pub fn new(scene: usize) -> Self {
        let (drawn, random) = (scene_of(scene), &mut Random::new(!SEED, scene as u64));
        let questions = std::iter::repeat_with(|| Exercise::OneWord.draw(&drawn, random));
        let of_color =
            questions.filter(|it| it.program.function == Function::Query(Attribute::Color));
        let texts = of_color.map(|question| question.wording.text()).take(WORDINGS);
        Self { scene, question: texts.min_by_key(String::len).unwrap_or_default() }
    }

    pub fn scene(&self) -> Scene {
        scene_of(self.scene)
    }

    pub fn picture(&self) -> Picture {
        Picture(render(&self.scene(), WIDTH))
    }
}

/// Some shape is there just once, so that one word can pick an object out.
fn scene_of(index: usize) -> Scene {
    let random = &mut Random::new(SEED, index as u64);
    let has_lone_shape = |scene: &Scene| {
        let count = |shape| scene.objects.iter().filter(|it| it.values.contains(shape)).count();
        Attribute::Shape.values().iter().any(|shape| count(shape) == 1)
    };
    std::iter::repeat_with(|| sample_scene(OBJECTS, random))
        .find(has_lone_shape)
        .expect("the draws never end")
}

impl Snapshot {
    /// The scene is consulted only after the model has answered.
    pub(super) fn new(engine: &Engine, features: &FeatureMap, pin: &Pin) -> Result<Self> {
        let image = block_on(engine.prepare(features))?;
        let trace = block_on(engine.ask_as(&image, &pin.question, Task::Answer))?;

        let scene = pin.scene();
        let truth = match judge(&pin.question, Task::Answer, &scene).truth {
            Truth::Known(truth) => Some(truth),
            _ => None,
        };
        let all = boxes(&scene);
        let true_boxes =
            Vec::from_iter(truth.iter().flat_map(|it| it.objects.iter()).map(|object| all[object]));
        let (capabilities, steps) = (engine.capabilities(), trace.working_steps());
        let show = |(index, step): (usize, &Step)| {
            let is_last = index + 1 == steps.len();
            let overlay = Overlay {
                size: features.crop.framing.size,
                frame: trace.frame,
                step,
                thresholding: capabilities
                    .only_thresholds()
                    .then(|| Thresholding::new(capabilities.alpha, None, None)),
                mask: None,
                true_mask: None,
                foreign: &[],
                predicted: if is_last { &trace.boxes } else { &step.boxes },
                truth: if is_last { &true_boxes } else { &[] },
            };
            let word = step
                .reads_words
                .then(|| format!(" “{}”", trace.words[largest(&step.word_attention).0]));
            (
                format!("{}. {}{}", index + 1, step.short_name(), word.unwrap_or_default()),
                overlay.svg(ID),
            )
        };
        let steps = steps.iter().enumerate().map(show).collect();
        // A model in training is unsure of everything.
        let warnings = trace
            .warnings
            .iter()
            .filter(|it| ["unknown-word", "corrected-word"].contains(&&*it.kind));
        Ok(Self {
            verdict: truth.map(|truth| (truth.text.clone(), truth.accepts(&trace.answer))),
            warnings: warnings.map(|warning| warning.message.clone()).collect(),
            answer: trace.answer.clone(),
            steps,
        })
    }
}
