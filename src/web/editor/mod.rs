//! The scene editor: its undo history here, and its three views beside this file.

mod handles;
mod panel;
mod preview;

use std::sync::Arc;

use anyhow::{Context, Result};
use leptos::prelude::*;

pub use self::handles::Handles;
pub use self::panel::EditorPanel;
pub use self::preview::Preview;
use super::state::Page;
use super::widgets::focus_on;
use crate::classroom::arranging;
use crate::classroom::subject::Subject;
use crate::world::random::Random;
use crate::world::scene::Scene;

#[derive(Clone, Copy)]
pub struct Editor {
    page: Page,
    /// The object that the panel restyles.
    chosen: RwSignal<usize>,
    history: RwSignal<History>,
}

#[derive(Default)]
struct History {
    past: Vec<Version>,
    future: Vec<Version>,
    /// What the last edit led to. If anything else is on show, the history is of another scene.
    present: Option<Subject>,
}

struct Version {
    subject: Subject,
    /// Only if the edit changed it too.
    question: Option<String>,
}

impl Editor {
    pub fn new(page: Page) -> Self {
        Self { page, chosen: RwSignal::default(), history: RwSignal::default() }
    }

    fn scene(self) -> Option<Arc<Scene>> {
        let subject = &self.page.setup.read().subject;
        subject.scene().filter(|_| subject.upload().is_none()).cloned()
    }

    fn is_current(self) -> bool {
        self.history.read().present.as_ref() == Some(&self.page.setup.read().subject)
    }

    /// Shows a version, and returns the one that it replaces.
    fn swap_in(self, Version { subject, question }: Version) -> Version {
        let before = self.page.setup.get();
        self.history.write().present = Some(subject.clone());
        self.page.change(|setup| setup.show(subject));
        let question = question.map(|question| {
            self.page.ask(question, None);
            before.question
        });
        Version { subject: before.subject, question }
    }

    /// The changes of one drag, or of one held key, are undone together.
    fn commit(self, scene: Scene, question: Option<String>) {
        if !self.is_current() {
            self.history.set(History::default());
        }
        let continues = !self.page.is_settled() && !self.history.read().past.is_empty();
        let replaced = self.swap_in(Version { subject: Subject::Made(scene.into()), question });
        let mut history = self.history.write();
        history.past.extend((!continues).then_some(replaced));
        history.future.clear();
    }

    fn edit(self, change: impl FnOnce(&mut Scene) -> Result<()>) -> Result<()> {
        let before = self.scene().context("an uploaded image cannot be edited")?;
        let mut scene = Scene::clone(&before);
        change(&mut scene)?;
        if scene != *before {
            self.commit(scene, None);
        }
        Ok(())
    }

    fn edit_or_complain(self, change: impl FnOnce(&mut Scene) -> Result<()>) {
        self.edit(change).unwrap_or_else(|error| self.page.complain(&error));
    }

    fn add(self) {
        self.edit_or_complain(|scene| {
            arranging::add(scene, &mut random())?;
            self.chosen.set(scene.objects.len() - 1);
            Ok(())
        });
    }

    fn delete(self, object: usize) {
        self.edit_or_complain(|scene| {
            scene.objects.remove(object);
            focus_on(format!("object-{}", object.saturating_sub(1)));
            Ok(())
        });
    }

    fn shuffle(self) {
        let (scene, question) = arranging::random_scene(&mut random());
        self.commit(scene, question);
    }

    fn can(self, stack: fn(&History) -> &Vec<Version>) -> bool {
        self.is_current() && !stack(&self.history.read()).is_empty()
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
