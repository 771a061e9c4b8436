//! What the page shows, as signals, and the requests that change it.

use std::sync::Arc;

use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use leptos::prelude::*;

use super::gallery::Truth;
use super::link::Source;
use crate::engine::{Backend, Differences};
use crate::trace::Trace;

pub enum Request {
    ShowScene(usize),
    Upload(web_sys::File),
    Ask(String),
    Use(Backend),
    CheckShaders,
}

#[derive(Clone, PartialEq)]
pub struct Image {
    pub source: Source,
    pub url: String,
    pub size: [u32; 2],
}

/// An answer, with what it is an answer to.
pub struct Outcome {
    pub image: Image,
    pub question: String,
    pub trace: Trace,
    pub truth: Option<Truth>,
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
    /// The last good result. No error ever clears it.
    pub outcome: RwSignal<Option<Arc<Outcome>>>,
    /// The step on show, from 0.
    pub step: RwSignal<usize>,
    pub playing: RwSignal<bool>,
    pub runner: RwSignal<Runner>,
    /// What went wrong with the last requests.
    pub notice: RwSignal<Option<String>>,
    pub shader_check: RwSignal<Option<Differences>>,
}

impl Page {
    pub fn new() -> (Self, UnboundedReceiver<Request>) {
        let (sender, receiver) = unbounded();
        let page = Self {
            requests: StoredValue::new_local(sender),
            busy: RwSignal::new(true),
            image: RwSignal::default(),
            draft: RwSignal::default(),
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
        self.outcome.get().map_or(0, |outcome| outcome.trace.working_steps().len() - 1)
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
