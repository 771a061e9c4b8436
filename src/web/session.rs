//! The one task that owns the engines. It answers the set-up as it stands, and throws the answer
//! away if more was asked meanwhile, so a slow answer can never overwrite a newer one.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_channel::mpsc::UnboundedReceiver;
use futures_channel::oneshot;
use leptos::prelude::*;

use super::images::Image;
use super::networks::Networks;
use super::outcome::Outcome;
use super::replies::{self, Looks};
use super::state::{Page, Request, Runner};
use super::{address, widgets};
use crate::classroom::experiment::{Experiment, Misfit};
use crate::classroom::setup::Setup;
use crate::classroom::subject::Subject;
use crate::engine::{Backend, Eye, TooLong};
use crate::models::config::Model;

pub async fn run(page: Page, mut requests: UnboundedReceiver<Request>) {
    let mut session = Session { page, gpu_fault: None, networks: Networks::default(), shown: None };
    let mut next = None;
    loop {
        if next.is_none() {
            next = requests.recv().await.ok();
        }
        let_page_paint().await;
        while let Some(request) = next.take().or_else(|| requests.try_recv().ok()) {
            session.take(request).await.unwrap_or_else(|error| page.complain(&error));
        }
        if page.is_settled() {
            let outcome = session.answer(page.setup.get_untracked()).await;
            next = requests.try_recv().ok();
            if next.is_none() {
                session.publish(outcome);
            }
        }
    }
}

/// Lets the browser show that the page is busy before the CPU becomes so.
async fn let_page_paint() {
    let (done, waiting) = oneshot::channel();
    set_timeout(move || done.send(()).unwrap_or_default(), Duration::ZERO);
    waiting.await.unwrap_or_default();
}

struct Session {
    page: Page,
    /// The CPU stands in while this is set.
    gpu_fault: Option<String>,
    networks: Networks,
    shown: Option<(Subject, Looks)>,
}

impl Session {
    async fn take(&mut self, request: Request) -> Result<()> {
        let setup = self.page.setup.get_untracked();
        let model = setup.lineup.model;
        match request {
            Request::Answer => {}
            Request::Restart => self.restart(None),
            Request::FindContrast => {
                let outcome = self.answer(setup.clone()).await?;
                let (engine, sight) = (self.networks.running(model)?, &outcome.replies[0].sight);
                let edit = replies::find_contrast(&setup, engine, sight).await?;
                if *self.page.setup.read_untracked() == setup {
                    self.page.experiment(|experiment| experiment.edits = vec![edit]);
                }
            }
            Request::CheckShaders => {
                let differences = self.networks.running(model)?.check_shaders().await?;
                self.page.shader_check.set(Some((model, differences)));
            }
        }
        Ok(())
    }

    fn restart(&mut self, gpu_fault: Option<String>) {
        self.networks.stop();
        self.gpu_fault = gpu_fault;
        if let Some((_, looks)) = &mut self.shown {
            *looks = Looks::at(looks.image.clone());
        }
    }

    async fn answer(&mut self, setup: Setup) -> Result<Outcome> {
        looks_at(&mut self.shown, &setup.subject, self.page);
        self.networks.fetch(setup.lineup.models().into_iter().flat_map(Model::files)).await?;
        if replies::needs_reader(&setup) {
            self.networks.fetch_reader().await;
        }
        let outcome = self.run_with_fallback(&setup).await;
        if let Err(error) = &outcome
            && error.is::<Misfit>()
            && *self.page.setup.read_untracked() == setup
        {
            self.page.complain(error);
            self.page.experiment(|experiment| *experiment = Experiment::default());
        }
        outcome
    }

    /// Goes on with the CPU if the GPU fails.
    async fn run_with_fallback(&mut self, setup: &Setup) -> Result<Outcome> {
        let is_fault = |error: &anyhow::Error| !error.is::<Misfit>() && !error.is::<TooLong>();
        let mut outcome = self.run_networks(setup).await;
        if let Err(error) = &outcome
            && is_fault(error)
            && self.backend() == Backend::Gpu
        {
            let hint = if window().is_secure_context() {
                ""
            } else {
                " (WebGPU needs HTTPS or localhost)"
            };
            self.restart(Some(format!("{error:#}{hint}")));
            outcome = self.run_networks(setup).await;
        }
        // Weights that do not work are fetched afresh for the next request.
        if outcome.as_ref().is_err_and(is_fault) {
            self.networks = Networks::default();
        }
        outcome
    }

    fn backend(&self) -> Backend {
        let avoids_gpu = self.page.frame.read_untracked().avoids_gpu;
        if avoids_gpu || self.gpu_fault.is_some() { Backend::Cpu } else { Backend::Gpu }
    }

    async fn run_networks(&mut self, setup: &Setup) -> Result<Outcome> {
        let (eye, experiment) = (self.eye().await?, &setup.experiment);
        let looks = looks_at(&mut self.shown, &setup.subject, self.page);
        let mut replies = Vec::new();
        for model in setup.lineup.models() {
            self.networks.start(&eye, model)?;
            let engine = self.networks.running(model)?;
            let mut seen = looks.by(&eye, engine).await?;
            replies.push(replies::plain(setup, engine, seen.clone(), &self.networks).await?);
            if !experiment.is_empty() {
                if !experiment.covers.is_empty() {
                    let covered = looks.image.picture.covered(&experiment.covers);
                    // Framed as the original, or a cover at the edge would pass for a border.
                    let (view, _) = eye.view_in(&covered, seen.1.view.framing).await?;
                    seen = (Image::new(covered.into()), engine.take_in(view).await?.into());
                }
                replies.push(replies::experimental(setup, engine, seen, &replies[0]).await?);
                break;
            }
        }
        Ok(Outcome { setup: setup.clone(), replies: replies.into_iter().map(Arc::new).collect() })
    }

    async fn eye(&mut self) -> Result<Arc<Eye>> {
        let eye = self.networks.eye(self.backend()).await?;
        self.page.runner.set(match eye.adapter() {
            Some(adapter) => Runner::Gpu { adapter: adapter.to_owned() },
            None => Runner::Cpu { because: self.gpu_fault.clone() },
        });
        Ok(eye)
    }

    fn publish(&self, outcome: Result<Outcome>) {
        let page = self.page;
        page.busy.set(false);
        match outcome {
            Ok(outcome) => {
                widgets::keep_keyboard_focus();
                page.outcome.set(Some(outcome.into()));
                page.fetched.set(self.networks.fetched());
                address::record(page);
            }
            Err(error) => page.complain(&error),
        }
    }
}

/// Draws the subject and puts it on show, unless it is there already.
fn looks_at<'a>(
    shown: &'a mut Option<(Subject, Looks)>,
    subject: &Subject,
    page: Page,
) -> &'a mut Looks {
    shown.take_if(|(old, _)| !old.has_pixels_of(subject));
    let draw = || {
        let image = Image::new(subject.picture());
        page.image.set(Some((subject.clone(), image.clone())));
        (subject.clone(), Looks::at(image))
    };
    &mut shown.get_or_insert_with(draw).1
}
