//! A photograph's annotations, whichever data set they come from.

use std::path::PathBuf;
use std::sync::Arc;

#[cfg(not(target_arch = "wasm32"))]
use glam::Vec2;
use reasonscope_core::boxes::area::Area;

use super::lexicon::{self, Word};

#[derive(Clone, Default)]
pub struct Photo {
    pub path: PathBuf,
    pub things: Vec<Thing>,
    /// The words of which every instance is among `things`. GQA promises that of none.
    pub complete: Arc<[Word]>,
    /// Those that also stand in a crowd that has one box.
    pub crowded: Vec<Word>,
}

#[derive(Clone)]
pub struct Thing {
    /// As annotated, which may be in the plural.
    pub name: String,
    /// None if the lexicon lacks it.
    pub word: Option<Word>,
    pub area: Area,
    pub attributes: Vec<Word>,
    /// "It is `.0` thing number `.1`." Left and right are not listed, as they follow from the boxes.
    pub relations: Vec<(String, usize)>,
}

/// One of GQA's own questions.
pub struct GivenQuestion {
    pub text: String,
    pub answer: String,
    /// Such as "type existRelS".
    pub kinds: Vec<String>,
    /// The things that the question, the answer and the full answer name, if the file links them.
    pub links: Option<[Vec<usize>; 3]>,
}

pub struct Entry {
    pub photo: Photo,
    pub questions: Vec<GivenQuestion>,
}

impl Thing {
    /// `bounds` is `[x, y, width, height]` in a photo of `size`.
    #[cfg(not(target_arch = "wasm32"))]
    pub(super) fn new(name: &str, bounds: [f32; 4], size: [f32; 2]) -> Self {
        let [corner, sides] =
            [0, 2].map(|start| Vec2::from_slice(&bounds[start..]) / Vec2::from(size));
        Self {
            name: name.to_owned(),
            word: lexicon::thing(name),
            area: Area { from: corner, to: corner + sides },
            attributes: Vec::new(),
            relations: Vec::new(),
        }
    }

    /// As a part does in its owner.
    pub fn lies_in(&self, other: &Self) -> bool {
        let size = self.area.size();
        self.area.shared(other.area) > 0.8 * size && size < other.area.size() / 2.0
    }

    pub fn is_plural(&self) -> bool {
        self.word.is_some_and(|word| lexicon::spellings()[word] != self.name)
            && !self.name.contains('-')
    }
}

impl Photo {
    pub fn instances(&self, word: Word) -> Vec<usize> {
        (0..self.things.len()).filter(|&thing| self.things[thing].word == Some(word)).collect()
    }

    pub fn can_count(&self, word: Word) -> bool {
        self.complete.contains(&word) && !self.crowded.contains(&word)
    }
}
