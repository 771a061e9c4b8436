//! The gallery: scenes, and suggested questions about them.

use std::sync::{Arc, LazyLock};

use reasonscope_core::input::sentence::Sentence;
use reasonscope_core::input::vocabulary::TOKENS;
use reasonscope_data::clevr::formats::{QuestionRecord, SceneRecord};
use reasonscope_data::clevr::scene::Scene;
use serde::Deserialize;

/// A CLEVR scenes file and a CLEVR questions file in one. Links name scenes by their place in it.
#[derive(Deserialize)]
struct Gallery {
    scenes: Vec<SceneRecord>,
    questions: Vec<QuestionRecord>,
}

static GALLERY: LazyLock<Gallery> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../public/gallery.json"))
        .expect("tests read the gallery")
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

/// However it is typed.
pub fn is_suggested(question: &str) -> bool {
    let tokens = |text: &str| Sentence::parse(text).ok().map(|sentence| sentence.tokens(TOKENS));
    let asked = tokens(question);
    GALLERY.questions.iter().any(|known| tokens(&known.question) == asked)
}
