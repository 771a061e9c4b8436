//! The gallery: scenes, and suggested questions about them.

use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use crate::engine::Reading;
use crate::input::sentence::Sentence;
use crate::input::vocabulary::TOKENS;
use crate::world::clevr::{QuestionRecord, SceneRecord};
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

pub static SCENES: LazyLock<Vec<Arc<Scene>>> = LazyLock::new(|| {
    let scenes = GALLERY.scenes.iter().map(SceneRecord::scene);
    scenes.map(|scene| scene.expect("tests read the gallery").into()).collect()
});

pub fn questions(index: usize) -> impl Iterator<Item = &'static str> {
    let name = &GALLERY.scenes[index].image_filename;
    let own = GALLERY.questions.iter().filter(move |record| record.image_filename == *name);
    own.map(|record| record.question.as_str())
}

/// The suggested questions come with their programs, however they are typed.
pub fn suggested_reading(question: &str) -> Option<Reading> {
    let tokens = |text: &str| Sentence::parse(text).ok().map(|sentence| sentence.tokens(TOKENS));
    let asked = tokens(question);
    let known = GALLERY.questions.iter().find(|known| tokens(&known.question) == asked)?;
    Reading::given(Sentence::parse(question).ok()?, known.program().ok()??).ok()
}
