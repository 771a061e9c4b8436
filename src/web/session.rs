//! The one task that owns the engines. It takes requests in order and answers only the state that
//! they lead to, so a slow answer can never overwrite a newer one.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use futures_channel::mpsc::UnboundedReceiver;
use futures_channel::oneshot;
use gloo_file::ObjectUrl;
use leptos::prelude::*;

use super::edits::{self, BadEdit};
use super::inquiry::Inquiry;
use super::link::{self, Link, Source};
use super::networks::Networks;
use super::outcome::Outcome;
use super::state::{Image, Lineup, Page, Request, Runner};
use super::{gallery, images};
use crate::engine::{Backend, Sight, TooLong, View};
use crate::input::picture::Picture;
use crate::input::sentence::{Sentence, Task};
use crate::models::config::Model;
use crate::world::camera::WIDTH;

pub async fn run(page: Page, link: Link, mut requests: UnboundedReceiver<Request>) {
    let mut session = Session::open(page, link);
    loop {
        let_page_paint().await;
        while let Ok(request) = requests.try_recv() {
            session.take(request).await;
        }
        let outcome = session.answer().await;
        // If more was asked meanwhile, this outcome is out of date already.
        let next = match requests.try_recv() {
            Ok(request) => request,
            Err(_) => {
                session.publish(outcome);
                let Ok(request) = requests.recv().await else { return };
                request
            }
        };
        let_page_paint().await;
        session.take(next).await;
    }
}

/// Lets the browser show that the page is busy before the CPU becomes so.
async fn let_page_paint() {
    let (done, waiting) = oneshot::channel();
    set_timeout(move || done.send(()).unwrap_or_default(), Duration::ZERO);
    waiting.await.unwrap_or_default();
}

struct Subject {
    picture: Picture,
    image: Image,
    preview: ObjectUrl,
    view: Option<View>,
    sights: HashMap<Model, Arc<Sight>>,
}

impl Subject {
    fn new(picture: Picture, source: Source) -> Self {
        let preview = images::preview(&picture);
        let image = Image { source, url: preview.to_string(), size: picture.size() };
        Self { picture, image, preview, view: None, sights: HashMap::new() }
    }

    fn from_gallery(index: usize) -> Self {
        Self::new(gallery::picture(index, WIDTH), Source::Gallery(index))
    }
}

struct Session {
    page: Page,
    lineup: Lineup,
    /// As the visitor chose it. The CPU stands in while `gpu_fault` is set.
    backend: Backend,
    gpu_fault: Option<String>,
    networks: Networks,
    subject: Subject,
    inquiry: Inquiry,
    /// The step that the opening link asked for.
    linked_step: Option<usize>,
    /// Keeps the published outcome's image alive after the subject has changed.
    published_preview: Option<ObjectUrl>,
}

impl Session {
    fn open(page: Page, link: Link) -> Self {
        let mut session = Self {
            page,
            lineup: link.lineup,
            backend: link.backend,
            gpu_fault: None,
            networks: Networks::default(),
            subject: Subject::from_gallery(link.scene),
            inquiry: Inquiry::new(first_question(link.scene), link.task),
            linked_step: link.step,
            published_preview: None,
        };
        if let Some(complaint) = link.complaint {
            page.complain(&anyhow!(complaint));
        }
        if let Some(Err(error)) = link.question.map(|question| session.ask(question, link.task)) {
            page.complain(&error);
        }
        session.inquiry.edits = link.edits;
        page.image.set(Some(session.subject.image.clone()));
        page.draft.set(session.inquiry.text.clone());
        session
    }

    async fn take(&mut self, request: Request) {
        let taken = match request {
            Request::ShowScene(index) => {
                self.show(Subject::from_gallery(index));
                self.ask(first_question(index), None)
            }
            Request::Upload(file) => images::read(file)
                .await
                .map(|picture| self.show(Subject::new(picture, Source::Upload))),
            Request::Ask(text, task) => self.ask(text, task),
            Request::Edit(edit) => {
                self.inquiry.edits.retain(|earlier| earlier.node != edit.node);
                self.inquiry.edits.push(edit);
                Ok(())
            }
            Request::FindContrast => self.find_contrast().await,
            Request::UndoEdits => {
                self.inquiry.edits.clear();
                Ok(())
            }
            Request::Compare(lineup) => {
                // The edited program stands where a second model would.
                if lineup.versus != self.lineup.versus {
                    self.inquiry.edits.clear();
                }
                self.lineup = lineup;
                Ok(())
            }
            Request::Use(backend) => {
                self.backend = backend;
                self.restart(None);
                Ok(())
            }
            Request::CheckShaders => self.check_shaders().await,
        };
        taken.unwrap_or_else(|error| self.page.complain(&error));
    }

    fn show(&mut self, subject: Subject) {
        self.page.image.set(Some(subject.image.clone()));
        self.subject = subject;
    }

    fn ask(&mut self, text: String, task: Option<Task>) -> Result<()> {
        Sentence::parse(&text)?;
        self.inquiry = Inquiry::new(text, task);
        Ok(())
    }

    async fn find_contrast(&mut self) -> Result<()> {
        let sight = self.sight(self.lineup.model).await?;
        let engine = self.networks.running(self.lineup.model)?;
        let reading = self.inquiry.read_by(engine).await?;
        self.inquiry.edits = vec![edits::find_contrast(engine, &sight, &reading).await?];
        Ok(())
    }

    async fn check_shaders(&mut self) -> Result<()> {
        let model = self.lineup.model;
        let engine = self.networks.running(model)?;
        self.page.shader_check.set(Some((model, engine.check_shaders().await?)));
        Ok(())
    }

    fn restart(&mut self, gpu_fault: Option<String>) {
        self.networks.stop();
        self.subject.sights.clear();
        (self.subject.view, self.gpu_fault) = (None, gpu_fault);
    }

    async fn answer(&mut self) -> Result<Outcome> {
        self.networks.fetch(self.lineup.models().into_iter().flat_map(Model::files)).await?;
        if self.inquiry.needs_reader(self.subject.image.source) {
            self.networks.fetch_reader().await;
        }
        if !self.lineup.model.runs_programs() {
            self.inquiry.edits.clear();
        }
        match self.run_with_fallback().await {
            Err(error) if error.is::<BadEdit>() => {
                self.page.complain(&error);
                self.inquiry.edits.clear();
                self.run_with_fallback().await
            }
            outcome => outcome,
        }
    }

    /// Goes on with the CPU if the GPU fails.
    async fn run_with_fallback(&mut self) -> Result<Outcome> {
        let is_fault = |error: &anyhow::Error| !error.is::<BadEdit>() && !error.is::<TooLong>();
        let mut outcome = self.run_networks().await;
        if let Err(error) = &outcome
            && is_fault(error)
            && self.backend == Backend::Gpu
            && self.gpu_fault.is_none()
        {
            let hint = if window().is_secure_context() {
                ""
            } else {
                " (WebGPU needs HTTPS or localhost)"
            };
            self.restart(Some(format!("{error:#}{hint}")));
            outcome = self.run_networks().await;
        }
        // Weights that do not work are fetched afresh for the next request.
        if outcome.as_ref().is_err_and(is_fault) {
            self.networks = Networks::default();
        }
        outcome
    }

    async fn run_networks(&mut self) -> Result<Outcome> {
        let mut replies = Vec::new();
        for model in
            self.lineup.models().into_iter().take(if self.inquiry.edits.is_empty() { 2 } else { 1 })
        {
            let (sight, source) = (self.sight(model).await?, self.subject.image.source);
            let engine = self.networks.running(model)?;
            replies.extend(self.inquiry.put_to(engine, &sight, source, &self.networks).await?);
        }
        let replies = replies.into_iter().map(Arc::new).collect();
        Ok(Outcome { image: self.subject.image.clone(), inquiry: self.inquiry.clone(), replies })
    }

    /// Starts a model that has been fetched, and shows it the image.
    async fn sight(&mut self, model: Model) -> Result<Arc<Sight>> {
        let backend = if self.gpu_fault.is_some() { Backend::Cpu } else { self.backend };
        let eye = self.networks.eye(backend).await?;
        self.page.runner.set(match eye.adapter() {
            Some(adapter) => Runner::Gpu { adapter: adapter.to_owned() },
            None => Runner::Cpu { because: self.gpu_fault.clone() },
        });
        let view = match &mut self.subject.view {
            Some(view) => view,
            unseen => unseen.insert(eye.view(&self.subject.picture).await?),
        };
        self.networks.start(&eye, model)?;
        Ok(Arc::clone(match self.subject.sights.entry(model) {
            Entry::Occupied(seen) => seen.into_mut(),
            Entry::Vacant(unseen) => {
                unseen.insert(self.networks.running(model)?.take_in(view.clone()).await?.into())
            }
        }))
    }

    fn publish(&mut self, outcome: Result<Outcome>) {
        let page = self.page;
        match outcome {
            Ok(outcome) => {
                link::write_scene(outcome.image.source);
                link::write_inquiry(&outcome.inquiry);
                link::write("model", Some(self.lineup.model.name()));
                link::write("versus", self.lineup.versus.map(Model::name));
                link::write("backend", (self.backend == Backend::Cpu).then_some("cpu"));
                let is_repeat = page.outcome.get_untracked().is_some_and(|old| {
                    let models =
                        |of: &Outcome| Vec::from_iter(of.replies.iter().map(|reply| reply.model));
                    (&old.image, &old.inquiry, models(&old))
                        == (&outcome.image, &outcome.inquiry, models(&outcome))
                });
                let step = if is_repeat {
                    Some(page.step.get_untracked())
                } else {
                    self.linked_step.take()
                };
                page.outcome.set(Some(Arc::new(outcome)));
                untrack(|| page.go_to_step(step.unwrap_or(usize::MAX)));
                self.published_preview = Some(self.subject.preview.clone());
            }
            Err(error) => page.complain(&error),
        }
        page.busy.set(false);
    }
}

pub fn first_question(scene: usize) -> String {
    gallery::questions(scene).next().map(|record| record.question.clone()).unwrap_or_default()
}
