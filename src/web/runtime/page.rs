//! What the page shows, as signals, and the ways to change it.

use std::sync::Arc;

use anyhow::Result;
use futures_channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use leptos::prelude::*;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::input::sentence::Task;
use reasonscope_core::wording::as_sentence;
use reasonscope_engine::Differences;
use reasonscope_engine::experiment::Experiment;
use web_sys::File;

use crate::lessons::format::{Lesson, LessonPage};
use crate::lessons::subject::{Region, Subject};
use crate::runtime::encoder_status::EncoderStatus;
use crate::runtime::history::HistoryState;
use crate::runtime::images::Image;
use crate::runtime::keyboard_focus::{keep_keyboard_focus, offer_for_typing_over};
use crate::runtime::outcome::{AllReplies, Outcome};
use crate::state::image_source::{ImageSource, Upload};
use crate::state::layout::{BoxMethod, DisplayOptions, Focus, Mode, Part, Tool};
use crate::state::link::Bookmark;
use crate::state::models::{Model, referring_model};
use crate::state::run_config::{ModelSelection, RunConfig};

/// For the session. Each but the last ends with an answer to the configuration as it then stands.
pub enum Request {
    Answer,
    /// Gives up whatever is being fetched.
    Cancel,
    FindContrast,
    /// On the backend that the display options name.
    Restart,
    CheckShaders,
    RunFigures,
}

/// For the file queue.
pub enum FileTask {
    /// Images, scenes files, lessons and weights, told apart by their names.
    Files(Vec<File>),
    /// Files, and then a link. One that names no model keeps those among the files.
    FromLaboratory(Vec<File>, String),
    /// One of the visitor's gallery.
    Image(File),
    /// A scenes file to edit, even if an upload is on show.
    SceneToEdit(File),
    /// A part of an upload, to show in its place.
    Crop(Upload, Bounds),
    Lesson {
        bookmark: Bookmark,
        applies_page: bool,
    },
}

/// How far the run of the page's configuration has come.
#[derive(Clone, Copy, PartialEq)]
pub enum RunState {
    Loading,
    /// Still loading, for long enough to say so.
    Delayed,
    Failed,
    Done,
}

#[derive(Clone, PartialEq)]
pub enum BackendStatus {
    Loading,
    Gpu {
        adapter: String,
    },
    /// With the reason, if the visitor did not choose it.
    Cpu {
        because: Option<String>,
    },
}

/// A run that is not the one on show, or the reason that it failed.
type SideRun = Result<Arc<Outcome>, String>;

#[derive(Clone, Copy)]
pub struct Page {
    requests: StoredValue<UnboundedSender<Request>>,
    tasks: StoredValue<UnboundedSender<FileTask>, LocalStorage>,
    pub history_state: StoredValue<HistoryState>,

    /// What the visitor wants to see. It changes at once, and the outcome follows.
    pub config: RwSignal<RunConfig>,
    pub focus: RwSignal<Focus>,
    pub display: RwSignal<DisplayOptions>,
    pub lesson: RwSignal<Option<(Bookmark, Arc<Lesson>)>>,
    /// What stands in the question box.
    pub draft: RwSignal<String>,
    /// From a keystroke in that box until Enter or a pause.
    pub is_typing: RwSignal<bool>,
    pub playing: RwSignal<bool>,

    /// The networks wait while a drag goes on, and until the file queue is empty.
    is_held: StoredValue<bool>,
    pub queued_files: StoredValue<usize>,
    pub state: RwSignal<RunState>,
    pub image: RwSignal<Option<(ImageSource, Image)>>,
    /// The configuration's result once it is done, and None if it failed. While it loads, this is the
    /// result before, which is shown dimmed until the delay is admitted, or for a frame the new one.
    pub outcome: RwSignal<Option<Arc<Outcome>>>,
    /// What Cancel goes back to.
    pub last_answered: RwSignal<Option<RunConfig>>,
    /// A lesson page's configuration, and its result or the reason that it has none.
    pub lesson_run: RwSignal<Option<(RunConfig, SideRun)>>,
    /// The article's figures that have been asked for.
    pub figures: RwSignal<Vec<(RunConfig, Option<SideRun>)>>,
    /// The models that a sample photo's took over from.
    before_photo: StoredValue<Option<ModelSelection>>,
    /// The image for which the visitor has said "Not now" to the photo model.
    pub declined: RwSignal<Option<Upload>>,
    /// The part of that upload that the visitor is about to crop to, or None once they have declined.
    crop: RwSignal<Option<(Upload, Option<Bounds>)>>,
    /// The drawn boxes before and after each change, for undoing it.
    pub box_changes: RwSignal<Vec<[Vec<Bounds>; 2]>>,
    pub all_replies: RwSignal<AllReplies>,
    pub backend: RwSignal<BackendStatus>,
    /// The names of the weights that have been used.
    pub fetched: RwSignal<Vec<&'static str>>,
    /// What went wrong with the last requests.
    pub notice: RwSignal<Option<String>>,
    pub shader_check: RwSignal<Option<(Model, Differences)>>,
    pub encoder: EncoderStatus,
    pub own_models: RwSignal<Vec<Model>>,
    /// The images that last came together.
    pub own_images: RwSignal<Vec<File>, LocalStorage>,
    /// Files that wait for the failure browser.
    pub for_laboratory: RwSignal<Vec<File>, LocalStorage>,
}

impl Page {
    pub fn new() -> (Self, UnboundedReceiver<Request>, UnboundedReceiver<FileTask>) {
        let (requests, tasks) = (unbounded(), unbounded());
        let page = Self {
            requests: StoredValue::new(requests.0),
            tasks: StoredValue::new_local(tasks.0),
            history_state: StoredValue::default(),
            config: RwSignal::default(),
            focus: RwSignal::default(),
            display: RwSignal::default(),
            lesson: RwSignal::default(),
            draft: RwSignal::default(),
            is_typing: RwSignal::default(),
            playing: RwSignal::default(),
            is_held: StoredValue::default(),
            queued_files: StoredValue::default(),
            state: RwSignal::new(RunState::Loading),
            image: RwSignal::default(),
            outcome: RwSignal::default(),
            last_answered: RwSignal::default(),
            lesson_run: RwSignal::default(),
            figures: RwSignal::default(),
            before_photo: StoredValue::default(),
            declined: RwSignal::default(),
            crop: RwSignal::default(),
            box_changes: RwSignal::default(),
            all_replies: RwSignal::default(),
            backend: RwSignal::new(BackendStatus::Loading),
            fetched: RwSignal::default(),
            notice: RwSignal::default(),
            shader_check: RwSignal::default(),
            encoder: EncoderStatus::default(),
            own_models: RwSignal::default(),
            own_images: RwSignal::new_local(Vec::new()),
            for_laboratory: RwSignal::new_local(Vec::new()),
        };
        (page, requests.1, tasks.1)
    }

    pub fn request(self, request: Request) {
        if !untrack(|| self.is_busy()) {
            self.notice.set(None);
            self.state.set(RunState::Loading);
            self.encoder.is_needed.set(false);
        }
        // A step that was only being passed through is not kept.
        if self.playing.get_untracked() {
            self.playing.set(false);
            self.focus.update(|focus| focus.step = None);
        }
        self.send(request);
    }

    fn send(self, request: Request) {
        // The session outlives the page, so this cannot fail.
        self.requests.with_value(|requests| drop(requests.unbounded_send(request)));
    }

    /// Whether any request is still unanswered.
    pub fn is_busy(self) -> bool {
        matches!(self.state.get(), RunState::Loading | RunState::Delayed)
    }

    /// Takes away a result that is about anything else. If only the second run has changed, the first
    /// one's stays.
    pub fn admit_delay(self) {
        let config = self.config.get_untracked();
        let still_holds = |shown: &&Arc<Outcome>| {
            shown.config.has_query_of(&config)
                && shown.config.selection.model == config.selection.model
        };
        let kept = self.outcome.get_untracked().as_ref().filter(still_holds).map(|shown| {
            let config = config.with_only(config.selection.model);
            Arc::new(Outcome { config, replies: shown.replies[..1].into() })
        });
        if self.outcome.read_untracked().as_ref().is_some_and(|shown| shown.config != config) {
            keep_keyboard_focus();
            self.outcome.set(kept);
        }
        self.state.set(RunState::Delayed);
    }

    pub fn cancel(self) {
        self.request(Request::Cancel);
        if let Some(config) = self.last_answered.get_untracked() {
            self.open(config, self.focus.get_untracked());
        }
    }

    pub fn enqueue(self, task: FileTask) {
        self.queued_files.update_value(|left| *left += 1);
        self.request(Request::Answer);
        self.tasks.with_value(|tasks| drop(tasks.unbounded_send(task)));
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
        !self.is_held.get_value() && self.queued_files.get_value() == 0
    }

    /// An error leaves the configuration as it was, and is shown.
    pub fn try_change(self, change: impl FnOnce(&mut RunConfig) -> Result<()>) {
        let mut config = self.config.get_untracked();
        self.request(Request::Answer);
        match change(&mut config) {
            Ok(()) => self.config.set(config),
            Err(error) => self.show_error(&error),
        }
    }

    pub fn change(self, change: impl FnOnce(&mut RunConfig)) {
        self.request(Request::Answer);
        self.config.update(change);
    }

    pub fn experiment(self, change: impl FnOnce(&mut Experiment)) {
        self.change(|config| change(&mut config.experiment));
    }

    /// Shows an image. The next one after a sample photo gets back the models from before it.
    pub fn show(self, source: ImageSource) {
        let (selection, was_sample) =
            self.config.with_untracked(|it| (it.selection, it.source.sample().is_some()));
        let before = match (was_sample, source.sample().is_some()) {
            (true, true) => None,
            (_, is_sample) => {
                let now = (is_sample && !selection.has_photo_model()).then_some(selection);
                std::mem::replace(&mut *self.before_photo.write_value(), now).filter(|_| was_sample)
            }
        };
        let mut config = self.config.get_untracked();
        before.into_iter().for_each(|models| config.choose(models));
        config.show(source);
        if config.question != self.config.read_untracked().question {
            offer_for_typing_over(&config.question);
            self.draft.set(config.question.clone());
        }
        self.change(|now| *now = config);
    }

    /// Shows that page of the open lesson, if there is one.
    pub fn turn_lesson_to(self, number: usize) {
        let Some((bookmark, lesson)) = self.lesson.get_untracked() else { return };
        let Some(LessonPage { config, focus, .. }) = lesson.pages.get(number).cloned() else {
            return;
        };
        self.open(config, focus);
        self.lesson.set(Some((Bookmark { page: number, ..bookmark }, lesson)));
    }

    pub fn open(self, config: RunConfig, focus: Focus) {
        self.draft.set(config.question.clone());
        self.is_typing.set(false);
        self.change(|now| *now = config);
        self.focus.set(focus);
    }

    pub fn ask(self, question: String, task: Option<Task>) {
        self.draft.set(question.clone());
        self.is_typing.set(false);
        self.try_change(|config| config.ask(question, task));
        self.focus.update(|focus| focus.step = None);
    }

    /// Asks what has been typed so far. What cannot be asked leaves the last result, and shows no
    /// error.
    pub fn follow_typing(self, text: String) {
        let mut config = self.config.get_untracked();
        self.draft.set(text.clone());
        self.is_typing.set(true);
        if config.ask(text, config.task).is_ok() {
            self.change(|now| *now = config);
            self.focus.update(|focus| focus.step = None);
        }
    }

    pub fn choose(self, selection: ModelSelection) {
        self.change(|config| config.choose(selection));
        self.focus.update(|focus| focus.step = None);
    }

    /// Changes the model, unless the chosen one can resolve expressions already.
    pub fn choose_a_model_that_refers(self) {
        let selection = self.config.read_untracked().selection;
        if !selection.model.capabilities.refers {
            self.choose(selection.led_by(referring_model()));
        }
    }

    pub fn show_error(self, error: &anyhow::Error) {
        self.notice.set(Some(as_sentence(error)));
    }

    pub fn selection(self) -> ModelSelection {
        self.config.read().selection
    }

    pub fn running(self) -> ModelSelection {
        self.config.read().running()
    }

    pub fn box_method(self) -> BoxMethod {
        self.focus.get().box_method
    }

    /// Whether every model on show has the paper's boxes.
    pub fn shows_thresholded(self) -> bool {
        self.running()
            .models()
            .into_iter()
            .all(|model| self.box_method().thresholding(model).is_some())
    }

    pub fn hides(self, part: Part) -> bool {
        self.display.with(|display| display.mode == Mode::Embed && display.hidden.contains(&part))
    }

    /// The outcome, if it is about the image that the visitor has chosen.
    pub fn outcome_for_image(self) -> Option<Arc<Outcome>> {
        let outcome = self.outcome.get()?;
        outcome.config.source.has_pixels_of(&self.config.read().source).then_some(outcome)
    }

    /// The outcome, once it is that of the configuration.
    pub fn current_outcome(self) -> Option<Arc<Outcome>> {
        self.outcome.get().filter(|_| self.state.get() == RunState::Done)
    }

    pub fn is_comparing(self) -> bool {
        self.outcome.get().is_some_and(|outcome| outcome.replies.len() > 1)
    }

    /// The second image has its place from when the experiments are opened, so that starting one moves nothing.
    pub fn has_two_frames(self) -> bool {
        let is_experimenting =
            self.focus.get().tool == Tool::Experiment && !self.hides(Part::Tools);
        is_experimenting || self.is_comparing() || self.config.read().has_two_runs()
    }

    /// The scenes that the encoder found in an uploaded figure or screenshot.
    pub fn panels(self) -> Vec<Bounds> {
        let outcome = self.outcome_for_image().filter(|it| it.config.source.upload().is_some());
        outcome.map(|it| it.replies[0].encoded.state.panels.clone()).unwrap_or_default()
    }

    /// The crop that is on offer: the visitor's own, or else the first panel.
    pub fn crop(self) -> Option<Bounds> {
        match &*self.crop.read() {
            Some((upload, own)) if Some(upload) == self.config.read().source.upload() => *own,
            _ => self.panels().first().copied(),
        }
    }

    pub fn set_crop(self, bounds: Option<Bounds>) {
        let upload = self.config.read_untracked().source.upload().cloned();
        self.crop.set(upload.map(|upload| (upload, bounds)));
    }

    pub fn offers_photo_model(self) -> bool {
        let is_declined = self.declined.read().as_ref() == self.config.read().source.upload();
        !is_declined
            && self.crop().is_none()
            && self.outcome_for_image().is_some_and(|outcome| outcome.suits_photo_model())
    }

    /// What the lesson's page directs the eye to, until the visitor changes the image, question or model.
    pub fn subject(self) -> Option<Subject> {
        let (bookmark, lesson) = self.lesson.get()?;
        let LessonPage { config, subject, .. } = &lesson.pages[bookmark.page];
        subject.filter(|_| *self.config.read() == *config)
    }

    pub fn is_subject(self, region: Region) -> bool {
        self.subject().is_some_and(|subject| subject.region == region)
    }

    /// Has the session run one of the article's figures, once it is idle.
    pub fn run_figure(self, config: RunConfig) {
        self.figures.update(|figures| {
            figures.retain(|(other, _)| *other != config);
            figures.push((config, None));
        });
        self.send(Request::RunFigures);
    }
}
