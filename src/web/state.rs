//! What the page shows, as signals, and the ways to change it.

use std::sync::Arc;

use anyhow::Result;
use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use leptos::prelude::*;

use super::address::Trail;
use super::errands::Errand;
use super::images::Image;
use super::outcome::Outcome;
use super::photo::PhotoWait;
use super::survey::Survey;
use crate::classroom::experiment::Experiment;
use crate::classroom::layout::{BoxMethod, Focus, Frame, Mode, Part};
use crate::classroom::lesson::Lesson;
use crate::classroom::link::Bookmark;
use crate::classroom::setup::{Lineup, Setup};
use crate::classroom::subject::Subject;
use crate::engine::Differences;
use crate::input::sentence::Task;
use crate::models::config::Model;

/// For the session. Each ends with an answer to the set-up as it then stands.
pub enum Request {
    Answer,
    FindContrast,
    /// On the backend that the frame names.
    Restart,
    CheckShaders,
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
    requests: StoredValue<UnboundedSender<Request>>,
    errands: StoredValue<UnboundedSender<Errand>, LocalStorage>,
    pub trail: StoredValue<Trail>,

    /// What the visitor wants to see. It changes at once, and the outcome follows.
    pub setup: RwSignal<Setup>,
    pub focus: RwSignal<Focus>,
    pub frame: RwSignal<Frame>,
    pub lesson: RwSignal<Option<(Bookmark, Arc<Lesson>)>>,
    /// What stands in the question box.
    pub draft: RwSignal<String>,
    /// From a keystroke in that box until Enter or a pause.
    pub is_typing: RwSignal<bool>,
    pub playing: RwSignal<bool>,

    /// The networks wait while a drag goes on, and until every errand is done.
    is_held: StoredValue<bool>,
    pub errands_left: StoredValue<usize>,
    /// Whether any request is still unanswered.
    pub busy: RwSignal<bool>,
    pub image: RwSignal<Option<(Subject, Image)>>,
    /// The last good result. No error ever clears it.
    pub outcome: RwSignal<Option<Arc<Outcome>>>,
    pub survey: RwSignal<Survey>,
    pub runner: RwSignal<Runner>,
    /// The names of the weights that have been used.
    pub fetched: RwSignal<Vec<&'static str>>,
    /// What went wrong with the last requests.
    pub notice: RwSignal<Option<String>>,
    pub shader_check: RwSignal<Option<(Model, Differences)>>,
    pub photo: PhotoWait,
}

impl Page {
    pub fn new() -> (Self, UnboundedReceiver<Request>, UnboundedReceiver<Errand>) {
        let (requests, errands) = (unbounded(), unbounded());
        let page = Self {
            requests: StoredValue::new(requests.0),
            errands: StoredValue::new_local(errands.0),
            trail: StoredValue::default(),
            setup: RwSignal::default(),
            focus: RwSignal::default(),
            frame: RwSignal::default(),
            lesson: RwSignal::default(),
            draft: RwSignal::default(),
            is_typing: RwSignal::default(),
            playing: RwSignal::default(),
            is_held: StoredValue::default(),
            errands_left: StoredValue::default(),
            busy: RwSignal::default(),
            image: RwSignal::default(),
            outcome: RwSignal::default(),
            survey: RwSignal::default(),
            runner: RwSignal::new(Runner::Loading),
            fetched: RwSignal::default(),
            notice: RwSignal::default(),
            shader_check: RwSignal::default(),
            photo: PhotoWait::default(),
        };
        (page, requests.1, errands.1)
    }

    pub fn request(self, request: Request) {
        if !self.busy.get_untracked() {
            self.notice.set(None);
            self.busy.set(true);
        }
        self.playing.set(false);
        // The session outlives the page, so this cannot fail.
        self.requests.with_value(|requests| drop(requests.unbounded_send(request)));
    }

    pub fn send_for(self, errand: Errand) {
        self.errands_left.update_value(|left| *left += 1);
        self.request(Request::Answer);
        self.errands.with_value(|errands| drop(errands.unbounded_send(errand)));
    }

    pub fn hold(self) {
        self.is_held.set_value(true);
    }

    pub fn release(self) {
        if self.is_held.get_value() {
            self.is_held.set_value(false);
            self.request(Request::Answer);
        }
    }

    pub fn is_settled(self) -> bool {
        !self.is_held.get_value() && self.errands_left.get_value() == 0
    }

    /// An error leaves the set-up as it was, and is shown.
    pub fn try_change(self, change: impl FnOnce(&mut Setup) -> Result<()>) {
        let mut setup = self.setup.get_untracked();
        self.request(Request::Answer);
        match change(&mut setup) {
            Ok(()) => self.setup.set(setup),
            Err(error) => self.complain(&error),
        }
    }

    pub fn change(self, change: impl FnOnce(&mut Setup)) {
        self.request(Request::Answer);
        self.setup.update(change);
    }

    pub fn experiment(self, change: impl FnOnce(&mut Experiment)) {
        self.change(|setup| change(&mut setup.experiment));
    }

    pub fn open(self, setup: Setup, focus: Focus) {
        self.draft.set(setup.question.clone());
        self.is_typing.set(false);
        self.change(|now| *now = setup);
        self.focus.set(focus);
    }

    pub fn ask(self, question: String, task: Option<Task>) {
        self.draft.set(question.clone());
        self.is_typing.set(false);
        self.try_change(|setup| setup.ask(question, task));
        self.focus.update(|focus| focus.step = None);
    }

    /// Asks what has been typed so far. What cannot be asked leaves the last result, without a complaint.
    pub fn follow_typing(self, text: String) {
        let mut setup = self.setup.get_untracked();
        self.draft.set(text.clone());
        self.is_typing.set(true);
        if setup.ask(text, setup.task).is_ok() {
            self.change(|now| *now = setup);
            self.focus.update(|focus| focus.step = None);
        }
    }

    pub fn choose(self, lineup: Lineup) {
        self.change(|setup| setup.choose(lineup));
        self.focus.update(|focus| focus.step = None);
    }

    /// Changes to LG-NMN, unless the chosen model can resolve expressions already.
    pub fn choose_a_model_that_refers(self) {
        let lineup = self.setup.read_untracked().lineup;
        if !lineup.model.can_refer() {
            self.choose(lineup.led_by(Model::LgCosatt));
        }
    }

    pub fn complain(self, error: &anyhow::Error) {
        self.notice.set(Some(as_sentence(error)));
    }

    pub fn lineup(self) -> Lineup {
        self.setup.read().lineup
    }

    pub fn box_method(self) -> BoxMethod {
        self.focus.get().box_method
    }

    pub fn hides(self, part: Part) -> bool {
        self.frame.with(|frame| frame.mode == Mode::Embed && frame.hidden.contains(&part))
    }

    /// The outcome, if it is about the image that the visitor has chosen.
    pub fn outcome_for_image(self) -> Option<Arc<Outcome>> {
        let outcome = self.outcome.get()?;
        outcome.setup.subject.has_pixels_of(&self.setup.read().subject).then_some(outcome)
    }

    pub fn is_comparing(self) -> bool {
        self.outcome.get().is_some_and(|outcome| outcome.replies.len() > 1)
    }

    pub fn last_step(self) -> usize {
        let last =
            |outcome: Arc<Outcome>| outcome.replies.iter().map(|reply| reply.last_step()).max();
        self.outcome.get().and_then(last).unwrap_or(0)
    }

    /// The step on show, from 0.
    pub fn step(self) -> usize {
        self.focus.get().step.unwrap_or(usize::MAX).min(self.last_step())
    }

    pub fn show_step(self, step: usize) {
        let step = (step < self.last_step()).then_some(step);
        self.focus.update(|focus| focus.step = step);
    }

    /// Shows a step by hand, which stops playback.
    pub fn go_to_step(self, step: usize) {
        self.playing.set(false);
        self.show_step(step);
    }

    pub fn move_by(self, steps: isize) {
        self.go_to_step(self.step().saturating_add_signed(steps));
    }
}

pub fn as_sentence(error: &anyhow::Error) -> String {
    let mut message = format!("{error:#}.");
    if let Some(first_letter) = message.get_mut(..1) {
        first_letter.make_ascii_uppercase();
    }
    message
}
