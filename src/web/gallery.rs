//! The gallery: scenes, and suggested questions whose programs give the ground truth.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::input::picture::Picture;
use crate::input::sentence::Sentence;
use crate::input::vocabulary::QUESTION_TOKENS;
use crate::world::bounds::Bounds;
use crate::world::clevr::{QuestionRecord, SceneRecord};
use crate::world::executor::execute;
use crate::world::render::{self, render};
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

pub struct Truth {
    pub answer: String,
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

/// Known for the suggested questions, however they are typed.
pub fn truth(index: usize, question: &str) -> Option<Truth> {
    let tokens =
        |text: &str| Sentence::parse(text).ok().map(|sentence| sentence.tokens(QUESTION_TOKENS));
    let known = questions(index).find(|known| tokens(&known.question) == tokens(question))?;
    let scene = scene(index);
    let (outcome, boxes) = (execute(&known.program().ok()??, &scene)?, render::boxes(&scene));
    let boxes = outcome.evidence.iter().map(|object| boxes[object]).collect();
    Some(Truth { answer: outcome.answer.to_string(), boxes })
}
