//! The files that a visitor brings to the failure browser, told apart by their names.

use std::collections::HashMap;

use leptos::prelude::*;
use web_sys::File;

use crate::browser::host::Host;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Image,
    Scenes,
    Questions,
}

impl Kind {
    fn of(file: &File) -> Self {
        let name = file.name().to_lowercase();
        match name.rsplit('.').next() {
            Some("json") if name.contains("scene") && !name.contains("question") => Self::Scenes,
            Some("json" | "jsonl") => Self::Questions,
            _ => Self::Image,
        }
    }
}

/// Adds to those that there are. A data set's folder may have several JSON files, so the one that is
/// called "questions" goes last, and counts.
pub fn bring(host: Host, files: Vec<File>) {
    let (last, first): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|it| it.name().to_lowercase().contains("questions"));
    host.files.write().extend(first.into_iter().chain(last));
}

/// Of two files of one kind, or two images of one name, the later counts.
#[derive(Clone)]
pub struct Brought {
    /// By their names.
    pub images: HashMap<String, File>,
    pub scenes: Option<File>,
    pub questions: Option<File>,
}

impl Brought {
    pub fn sort(files: &[File]) -> Self {
        let all = |kind| files.iter().filter(move |file| Kind::of(file) == kind).cloned();
        Self {
            images: all(Kind::Image).map(|file| (file.name(), file)).collect(),
            scenes: all(Kind::Scenes).next_back(),
            questions: all(Kind::Questions).next_back(),
        }
    }

    pub fn summary(&self) -> String {
        let name = |file: &Option<File>, none: &str| {
            file.as_ref().map_or(none.into(), |it| format!("“{}”", it.name()))
        };
        format!(
            "Drop files in CLEVR’s formats on the page. Questions: {}. Scenes, for true boxes: {}. Images: {}.",
            name(&self.questions, "none yet"),
            name(&self.scenes, "none (its name must have “scene” in it)"),
            match (self.images.len(), &self.scenes) {
                (0, Some(_)) => "none, so the scenes will be rendered".to_owned(),
                (count, _) => count.to_string(),
            }
        )
    }
}
