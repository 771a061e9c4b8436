//! The one task that owns the engines. It takes requests in order and answers only the state that
//! they lead to, so a slow answer can never overwrite a newer one.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use futures_channel::mpsc::UnboundedReceiver;
use futures_channel::oneshot;
use gloo_file::ObjectUrl;
use leptos::prelude::*;

use super::link::{self, Link, Source};
use super::networks::Networks;
use super::outcome::{Outcome, Reply};
use super::state::{Image, Lineup, Page, Request, Runner};
use super::{gallery, images};
use crate::engine::{Backend, Sight, View};
use crate::input::picture::Picture;
use crate::input::sentence::Sentence;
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
    question: String,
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
            question: first_question(link.scene),
            linked_step: link.step,
            published_preview: None,
        };
        if let Some(complaint) = link.complaint {
            page.complain(&anyhow!(complaint));
        }
        if let Some(Err(error)) = link.question.map(|question| session.ask(question)) {
            page.complain(&error);
        }
        page.image.set(Some(session.subject.image.clone()));
        page.draft.set(session.question.clone());
        session
    }

    async fn take(&mut self, request: Request) {
        let taken = match request {
            Request::ShowScene(index) => {
                self.show(Subject::from_gallery(index));
                self.ask(first_question(index))
            }
            Request::Upload(file) => images::read(file)
                .await
                .map(|picture| self.show(Subject::new(picture, Source::Upload))),
            Request::Ask(question) => self.ask(question),
            Request::Compare(lineup) => {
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

    fn ask(&mut self, question: String) -> Result<()> {
        Sentence::parse(&question)?;
        self.question = question;
        Ok(())
    }

    async fn check_shaders(&mut self) -> Result<()> {
        let model = self.lineup.model;
        let engine = self.networks.running(model).context("the model has not loaded")?;
        self.page.shader_check.set(Some((model, engine.check_shaders().await?)));
        Ok(())
    }

    fn restart(&mut self, gpu_fault: Option<String>) {
        self.networks.stop();
        self.subject.sights.clear();
        (self.subject.view, self.gpu_fault) = (None, gpu_fault);
    }

    async fn answer(&mut self) -> Result<Outcome> {
        self.networks.fetch(&self.lineup.models()).await?;
        let mut outcome = self.run_networks().await;
        if let Err(error) = &outcome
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
        if outcome.is_err() {
            self.networks = Networks::default();
        }
        outcome
    }

    async fn run_networks(&mut self) -> Result<Outcome> {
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
        let mut replies = Vec::new();
        for model in self.lineup.models() {
            let engine = self.networks.engine(&eye, model)?;
            let sight = match self.subject.sights.entry(model) {
                Entry::Occupied(seen) => seen.into_mut(),
                Entry::Vacant(unseen) => unseen.insert(engine.take_in(view.clone()).await?.into()),
            };
            let trace = engine.ask(sight, &self.question).await?;
            replies.push(Reply::new(model, trace, Arc::clone(sight)).into());
        }
        let truth = match self.subject.image.source {
            Source::Gallery(index) => gallery::truth(index, &self.question),
            Source::Upload => None,
        };
        Ok(Outcome {
            image: self.subject.image.clone(),
            question: self.question.clone(),
            replies,
            truth,
        })
    }

    fn publish(&mut self, outcome: Result<Outcome>) {
        let page = self.page;
        match outcome {
            Ok(outcome) => {
                link::write_scene(outcome.image.source);
                link::write("q", Some(&outcome.question));
                link::write("model", Some(self.lineup.model.name()));
                link::write("versus", self.lineup.versus.map(Model::name));
                link::write("backend", (self.backend == Backend::Cpu).then_some("cpu"));
                let is_repeat = page.outcome.get_untracked().is_some_and(|old| {
                    let models = old.replies.iter().map(|reply| reply.model);
                    (&old.image, &old.question) == (&outcome.image, &outcome.question)
                        && models.eq(self.lineup.models())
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
