//! The one task that owns the engine. It takes requests in order and answers only the state that
//! they lead to, so a slow answer can never overwrite a newer one.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use futures_channel::mpsc::UnboundedReceiver;
use futures_channel::oneshot;
use gloo_file::ObjectUrl;
use leptos::prelude::*;

use super::link::{self, Link, Source};
use super::state::{Image, Outcome, Page, Request, Runner};
use super::{gallery, images};
use crate::engine::{Backend, Engine, Sight, weight_files};
use crate::input::picture::Picture;
use crate::input::sentence::Sentence;
use crate::models::weights::Weights;
use crate::world::camera::WIDTH;

pub async fn run(page: Page, mut requests: UnboundedReceiver<Request>) {
    let mut session = Session::open(page, Link::read());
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
    sight: Option<Sight>,
}

impl Subject {
    fn new(picture: Picture, source: Source) -> Self {
        let preview = images::preview(&picture);
        let image = Image { source, url: preview.to_string(), size: picture.size() };
        Self { picture, image, preview, sight: None }
    }

    fn from_gallery(index: usize) -> Self {
        Self::new(gallery::picture(index, WIDTH), Source::Gallery(index))
    }
}

struct Session {
    page: Page,
    model: String,
    /// As the visitor chose it. The CPU stands in while `gpu_fault` is set.
    backend: Backend,
    gpu_fault: Option<String>,
    weights: Option<[Weights; 2]>,
    engine: Option<Engine>,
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
            model: link.model,
            backend: link.backend,
            gpu_fault: None,
            weights: None,
            engine: None,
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
            Request::Use(backend) => {
                self.backend = backend;
                self.restart_engine(None);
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
        let engine = self.engine.as_ref().context("the model has not loaded")?;
        self.page.shader_check.set(Some(engine.check_shaders().await?));
        Ok(())
    }

    fn restart_engine(&mut self, gpu_fault: Option<String>) {
        (self.engine, self.subject.sight, self.gpu_fault) = (None, None, gpu_fault);
    }

    async fn answer(&mut self) -> Result<Outcome> {
        let weights = match self.weights.take() {
            Some(weights) => weights,
            None => fetch_weights(&self.model).await?,
        };
        let mut outcome = self.answer_with(&weights).await;
        if let Err(error) = &outcome
            && self.backend == Backend::Gpu
            && self.gpu_fault.is_none()
        {
            let hint = if window().is_secure_context() {
                ""
            } else {
                " (WebGPU needs HTTPS or localhost)"
            };
            self.restart_engine(Some(format!("{error:#}{hint}")));
            outcome = self.answer_with(&weights).await;
        }
        // Weights that do not work are fetched afresh for the next request.
        self.weights = outcome.is_ok().then_some(weights);
        outcome
    }

    async fn answer_with(&mut self, weights: &[Weights; 2]) -> Result<Outcome> {
        let backend = if self.gpu_fault.is_some() { Backend::Cpu } else { self.backend };
        let engine = match &mut self.engine {
            Some(engine) => engine,
            empty => empty.insert(Engine::with_weights(weights, backend).await?),
        };
        self.page.runner.set(match engine.adapter() {
            Some(adapter) => Runner::Gpu { adapter: adapter.to_owned() },
            None => Runner::Cpu { because: self.gpu_fault.clone() },
        });
        let sight = match &mut self.subject.sight {
            Some(sight) => sight,
            empty => empty.insert(engine.see(&self.subject.picture).await?),
        };
        let trace = engine.ask(sight, &self.question).await?;
        let truth = match self.subject.image.source {
            Source::Gallery(index) => gallery::truth(index, &self.question),
            Source::Upload => None,
        };
        Ok(Outcome {
            image: self.subject.image.clone(),
            question: self.question.clone(),
            trace,
            truth,
        })
    }

    fn publish(&mut self, outcome: Result<Outcome>) {
        let page = self.page;
        match outcome {
            Ok(outcome) => {
                link::write_scene(outcome.image.source);
                link::write("q", Some(&outcome.question));
                link::write("model", Some(&self.model));
                link::write("backend", (self.backend == Backend::Cpu).then_some("cpu"));
                let is_repeat = page.outcome.get_untracked().is_some_and(|old| {
                    (&old.image, &old.question) == (&outcome.image, &outcome.question)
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

async fn fetch_weights(model: &str) -> Result<[Weights; 2]> {
    let [encoder, reasoner] = weight_files(model)?;
    Ok([fetch(&encoder).await?, fetch(&reasoner).await?])
}

async fn fetch(file: &str) -> Result<Weights> {
    let download = async {
        // Always revalidated, so that new code never meets old weights.
        let request = gloo_net::http::Request::get(&format!("weights/{file}"))
            .cache(web_sys::RequestCache::NoCache);
        let response = request.send().await?;
        ensure!(
            response.ok(),
            "the server answered {} {}",
            response.status(),
            response.status_text()
        );
        Weights::from_bytes(&response.binary().await?)
    };
    download.await.with_context(|| format!("cannot load {file}"))
}
