//! The gallery: scenes, suggested questions, and the ground truth about them.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::engine::Reading;
use crate::input::picture::Picture;
use crate::input::sentence::Sentence;
use crate::input::vocabulary::TOKENS;
use crate::truth::Truth;
use crate::world::bounds::Bounds;
use crate::world::clevr::{QuestionRecord, SceneRecord};
use crate::world::render::{render, visible_pixels};
use crate::world::scene::Scene;

/// A CLEVR scenes file and a CLEVR questions file in one. Links name scenes by their place in it.
#[derive(Deserialize)]
struct Gallery {
    scenes: Vec<SceneRecord>,
    questions: Vec<QuestionRecord>,
}

static GALLERY: LazyLock<Gallery> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../public/gallery.json")).expect("tests read the gallery")
});

pub struct GroundTruth {
    /// The program that it comes from.
    pub reading: String,
    pub truth: Truth,
    pub boxes: Vec<Bounds>,
}

pub fn len() -> usize {
    GALLERY.scenes.len()
}

fn scene(index: usize) -> Scene {
    GALLERY.scenes[index].scene().expect("tests read the gallery")
}

pub fn picture(index: usize, width: u32) -> Picture {
    Picture(render(&scene(index), width))
}

/// "A large red metal cube, a small …", for those who cannot see the picture.
pub fn description(index: usize) -> String {
    let objects = scene(index).objects.into_iter();
    let names: Vec<_> =
        objects.map(|object| object.values.map(|value| value.name()).join(" ")).collect();
    format!("A {}", names.join(", a "))
}

pub fn questions(index: usize) -> impl Iterator<Item = &'static QuestionRecord> {
    GALLERY
        .questions
        .iter()
        .filter(move |q| q.image_filename == GALLERY.scenes[index].image_filename)
}

/// The suggested questions come with their programs, however they are typed.
pub fn suggested_reading(index: usize, question: &str) -> Option<Reading> {
    let tokens = |text: &str| Sentence::parse(text).ok().map(|sentence| sentence.tokens(TOKENS));
    let known = questions(index).find(|known| tokens(&known.question) == tokens(question))?;
    Reading::given(Sentence::parse(question).ok()?, known.program().ok()??).ok()
}

pub fn truth(index: usize, reading: &Reading) -> GroundTruth {
    let scene = scene(index);
    let truth = Truth::of(reading, &scene);
    let boxes = match truth {
        Truth::Known { objects, .. } => {
            objects.iter().map(|object| Bounds::around(visible_pixels(&scene, object))).collect()
        }
        _ => Vec::new(),
    };
    GroundTruth { reading: reading.program.to_string(), truth, boxes }
}
