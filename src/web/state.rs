//! What the page shows, as signals, and the requests that change it.

use std::sync::Arc;

use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use leptos::prelude::*;

use super::edits::Edit;
use super::link::{Link, Source};
use super::outcome::Outcome;
use crate::engine::{Backend, Differences};
use crate::grounding::threshold::Thresholding;
use crate::input::sentence::Task;
use crate::models::config::Model;

pub enum Request {
    ShowScene(usize),
    Upload(web_sys::File),
    /// A sentence, and how to read it if the visitor has said.
    Ask(String, Option<Task>),
    Edit(Edit),
    FindContrast,
    UndoEdits,
    Compare(Lineup),
    Use(Backend),
    CheckShaders,
}

#[derive(Clone, PartialEq)]
pub struct Image {
    pub source: Source,
    pub url: String,
    pub size: [u32; 2],
}

/// The model to ask, and another to show beside it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Lineup {
    pub model: Model,
    pub versus: Option<Model>,
}

impl Lineup {
    pub fn models(self) -> Vec<Model> {
        [self.model].into_iter().chain(self.versus).collect()
    }

    /// Choosing the model that stands second swaps the two.
    pub fn led_by(self, model: Model) -> Self {
        Self {
            model,
            versus: self.versus.map(|second| if second == model { self.model } else { second }),
        }
    }
}

/// How attention becomes boxes. A slider that has not been moved leaves each model the paper's value.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct BoxMethod {
    pub is_thresholded: bool,
    pub alpha: Option<f32>,
    pub threshold: Option<f32>,
}

impl BoxMethod {
    pub fn thresholding(self, model: Model) -> Option<Thresholding> {
        self.is_thresholded.then(|| Thresholding::new(model, self.alpha, self.threshold))
    }
}

#[derive(Clone, PartialEq)]
pub enum Runner {
    Loading,
    Gpu {
        adapter: String,
    },
    /// With the reason, if the visitor did not choose it.
    Cpu {
        because: Option<String>,
    },
}

#[derive(Clone, Copy)]
pub struct Page {
    requests: StoredValue<UnboundedSender<Request>, LocalStorage>,
    /// Whether any request is still unanswered.
    pub busy: RwSignal<bool>,
    pub image: RwSignal<Option<Image>>,
    /// What stands in the question box.
    pub draft: RwSignal<String>,
    /// How to read it, if the visitor has said.
    pub task: RwSignal<Option<Task>>,
    pub lineup: RwSignal<Lineup>,
    pub box_method: RwSignal<BoxMethod>,
    /// The last good result. No error ever clears it.
    pub outcome: RwSignal<Option<Arc<Outcome>>>,
    /// The step on show, from 0.
    pub step: RwSignal<usize>,
    pub playing: RwSignal<bool>,
    pub runner: RwSignal<Runner>,
    /// What went wrong with the last requests.
    pub notice: RwSignal<Option<String>>,
    pub shader_check: RwSignal<Option<(Model, Differences)>>,
}

impl Page {
    pub fn new(link: &Link) -> (Self, UnboundedReceiver<Request>) {
        let (sender, receiver) = unbounded();
        let page = Self {
            requests: StoredValue::new_local(sender),
            busy: RwSignal::new(true),
            image: RwSignal::default(),
            draft: RwSignal::default(),
            task: RwSignal::new(link.task),
            lineup: RwSignal::new(link.lineup),
            box_method: RwSignal::new(link.box_method),
            outcome: RwSignal::default(),
            step: RwSignal::default(),
            playing: RwSignal::default(),
            runner: RwSignal::new(Runner::Loading),
            notice: RwSignal::default(),
            shader_check: RwSignal::default(),
        };
        (page, receiver)
    }

    pub fn request(self, request: Request) {
        if !self.busy.get_untracked() {
            self.notice.set(None);
        }
        self.busy.set(true);
        self.playing.set(false);
        // The session outlives the page, so this cannot fail.
        self.requests.with_value(|requests| drop(requests.unbounded_send(request)));
    }

    pub fn choose(self, lineup: Lineup) {
        self.lineup.set(lineup);
        self.request(Request::Compare(lineup));
    }

    /// Changes to LG-NMN, unless the chosen model can resolve expressions already.
    pub fn choose_a_model_that_refers(self) {
        let lineup = self.lineup.get_untracked();
        if !lineup.model.runs_programs() {
            self.choose(lineup.led_by(Model::LgCosatt));
        }
    }

    /// Puts a ready-made sentence in the question box.
    pub fn suggest(self, text: String) {
        self.draft.set(text);
        self.task.set(None);
    }

    pub fn complain(self, error: &anyhow::Error) {
        let mut message = format!("{error:#}.");
        if let Some(first_letter) = message.get_mut(..1) {
            first_letter.make_ascii_uppercase();
        }
        self.notice.set(Some(message));
    }

    /// The outcome, if it is about the image on show.
    pub fn outcome_for_image(self) -> Option<Arc<Outcome>> {
        self.outcome.get().filter(|outcome| self.image.read().as_ref() == Some(&outcome.image))
    }

    pub fn last_step(self) -> usize {
        let last =
            |outcome: Arc<Outcome>| outcome.replies.iter().map(|reply| reply.last_step()).max();
        self.outcome.get().and_then(last).unwrap_or(0)
    }

    pub fn is_comparing(self) -> bool {
        self.outcome.get().is_some_and(|outcome| outcome.replies.len() > 1)
    }

    /// Shows a step by hand, which stops playback.
    pub fn go_to_step(self, step: usize) {
        self.playing.set(false);
        self.step.set(step.min(self.last_step()));
    }

    pub fn move_by(self, steps: isize) {
        self.go_to_step(self.step.get().saturating_add_signed(steps));
    }
}

pub fn percent(share: f32) -> String {
    match 100.0 * share {
        ..0.1 => "<0.1%".to_owned(),
        99.9.. => ">99.9%".to_owned(),
        percent => format!("{percent:.1}%"),
    }
}
