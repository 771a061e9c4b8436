//! The editor's changes to the scene, and their undo history.

use std::sync::Arc;

use anyhow::{Context, Result};
use leptos::prelude::*;
use reasonscope_core::random::Random;
use reasonscope_data::clevr::scene::Scene;

use crate::runtime::keyboard_focus::focus_on;
use crate::runtime::page::Page;
use crate::state::arranging;
use crate::state::image_source::ImageSource;

#[derive(Clone, Copy)]
pub struct Editor {
    pub(super) page: Page,
    /// The object that the panel restyles.
    pub(super) chosen: RwSignal<usize>,
    history: RwSignal<History>,
}

#[derive(Default)]
struct History {
    past: Vec<Version>,
    future: Vec<Version>,
    /// What the last edit led to. If anything else is on show, the history is of another scene.
    present: Option<ImageSource>,
}

struct Version {
    source: ImageSource,
    /// Only if the edit changed it too.
    question: Option<String>,
}

impl Editor {
    pub fn new(page: Page) -> Self {
        Self { page, chosen: RwSignal::default(), history: RwSignal::default() }
    }

    pub(super) fn scene(self) -> Option<Arc<Scene>> {
        let source = &self.page.config.read().source;
        source.scene().filter(|_| source.upload().is_none()).cloned()
    }

    fn is_current(self) -> bool {
        self.history.read().present.as_ref() == Some(&self.page.config.read().source)
    }

    /// Shows a version, and returns the one that it replaces.
    fn swap_in(self, Version { source, question }: Version) -> Version {
        let before = self.page.config.get();
        self.history.write().present = Some(source.clone());
        self.page.show(source);
        let question = question.map(|question| {
            self.page.ask(question, None);
            before.question
        });
        Version { source: before.source, question }
    }

    /// A change that `continues` a drag or a held key is undone with the one before.
    fn commit(self, scene: Scene, question: Option<String>, continues: bool) {
        if !self.is_current() {
            self.history.set(History::default());
        }
        let continues = continues && !self.history.read().past.is_empty();
        let replaced =
            self.swap_in(Version { source: ImageSource::Edited(scene.into()), question });
        let mut history = self.history.write();
        history.past.extend((!continues).then_some(replaced));
        history.future.clear();
    }

    pub(super) fn edit(self, change: impl FnOnce(&mut Scene) -> Result<()>) -> Result<()> {
        let before = self.scene().context("an uploaded image cannot be edited")?;
        let mut scene = Scene::clone(&before);
        change(&mut scene)?;
        if scene != *before {
            self.commit(scene, None, !self.page.is_settled());
        }
        Ok(())
    }

    pub(super) fn edit_or_show_error(self, change: impl FnOnce(&mut Scene) -> Result<()>) {
        self.edit(change).unwrap_or_else(|error| self.page.show_error(&error));
    }

    pub(super) fn add(self) {
        self.edit_or_show_error(|scene| {
            arranging::add(scene, &mut random())?;
            self.chosen.set(scene.objects.len() - 1);
            Ok(())
        });
    }

    pub(super) fn delete(self, object: usize) {
        self.edit_or_show_error(|scene| {
            scene.objects.remove(object);
            self.chosen.set(object.saturating_sub(1));
            focus_on(format!("object-{}", object.saturating_sub(1)));
            Ok(())
        });
    }

    pub(super) fn shuffle(self) {
        let (scene, question) = arranging::random_scene(&mut random());
        self.commit(scene, question, false);
    }

    pub fn open(self, scene: Scene) {
        self.commit(scene, None, false);
    }

    pub(super) fn can_undo(self) -> bool {
        self.is_current() && !self.history.read().past.is_empty()
    }

    pub(super) fn can_redo(self) -> bool {
        self.is_current() && !self.history.read().future.is_empty()
    }

    pub fn undo(self) {
        let version = self.is_current().then(|| self.history.write().past.pop()).flatten();
        let replaced = version.map(|version| self.swap_in(version));
        self.history.write().future.extend(replaced);
    }

    pub fn redo(self) {
        let version = self.is_current().then(|| self.history.write().future.pop()).flatten();
        let replaced = version.map(|version| self.swap_in(version));
        self.history.write().past.extend(replaced);
    }
}

fn random() -> Random {
    Random::new(js_sys::Math::random().to_bits(), 0)
}
