//! The one task that owns the engines. It answers the set-up as it stands, and throws the answer
//! away if more was asked meanwhile, so a slow answer can never overwrite a newer one.

use std::sync::Arc;

use anyhow::Result;
use futures_channel::mpsc::UnboundedReceiver;
use futures_util::future::join;
use leptos::prelude::*;

use super::images::Image;
use super::networks::Networks;
use super::outcome::Outcome;
use super::photo::NeedsEncoder;
use super::replies::{self, Looks};
use super::state::{Page, Request, Runner, as_sentence};
use super::survey::Survey;
use super::{address, widgets};
use crate::classroom::experiment::{Experiment, Misfit};
use crate::classroom::gallery;
use crate::classroom::layout::Depth;
use crate::classroom::samples::SAMPLES;
use crate::classroom::setup::{Lineup, Setup};
use crate::classroom::subject::Subject;
use crate::engine::{Backend, Eye, TooLong};
use crate::models::config::Model;
use crate::turns::give_way;
use crate::world::camera::WIDTH;

pub async fn run(page: Page, mut requests: UnboundedReceiver<Request>) {
    let mut session = Session { page, gpu_fault: None, networks: Networks::default(), shown: None };
    let mut next = None;
    loop {
        if next.is_none() {
            next = requests.recv().await.ok();
        }
        give_way().await;
        while let Some(request) = next.take().or_else(|| requests.try_recv().ok()) {
            session.take(request).await.unwrap_or_else(|error| page.complain(&error));
        }
        if !page.is_settled() {
            continue;
        }
        let setup = page.setup.get_untracked();
        let outcome = session.answer(setup.clone()).await;
        give_way().await;
        next = requests.try_recv().ok();
        if next.is_none() {
            session.publish(outcome);
        }
        while next.is_none() && session.survey_one_more(&setup).await {
            next = requests.try_recv().ok();
        }
    }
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
        let backend = self.backend();
        let drawing = looks_at(&mut self.shown, &setup.subject, self.page);
        let (drawn, prepared) = join(drawing, self.networks.prepare(&setup, backend)).await;
        drawn.and(prepared)?;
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
        let is_fault = |error: &anyhow::Error| {
            !(error.is::<Misfit>() || error.is::<TooLong>() || error.is::<NeedsEncoder>())
        };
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
        let looks = looks_at(&mut self.shown, &setup.subject, self.page).await?;
        let mut replies = Vec::new();
        for model in setup.lineup.models() {
            self.networks.start(&eye, model).await?;
            let engine = self.networks.running(model)?;
            let mut seen =
                looks.by(engine, self.networks.stored_encoding(setup), self.page.photo).await?;
            replies.push(replies::plain(setup, engine, seen.clone(), &self.networks).await?);
            if !experiment.is_empty() {
                if !experiment.covers.is_empty() {
                    let covered = looks.covered(&experiment.covers, seen.1.view.framing).await?;
                    seen = covered.by(engine, None, self.page.photo).await?;
                }
                replies.push(replies::experimental(setup, engine, seen, &replies[0]).await?);
                break;
            }
        }
        Ok(Outcome { setup: setup.clone(), replies: replies.into_iter().map(Arc::new).collect() })
    }

    /// Asks the next model of the "All models" row. False if the row is closed or full.
    async fn survey_one_more(&mut self, setup: &Setup) -> bool {
        let survey = self.page.survey;
        if self.page.focus.get_untracked().depth != Depth::Models {
            return false;
        }
        if !survey.read_untracked().setup.asks_as(setup) {
            survey.set(Survey { setup: setup.clone(), replies: Vec::new() });
        }
        let Some(&model) = Model::CLEVR.get(survey.with_untracked(|survey| survey.replies.len()))
        else {
            return false;
        };
        let lineup = Lineup { model, versus: None };
        let outcome =
            self.answer(Setup { lineup, experiment: Experiment::default(), ..setup.clone() }).await;
        give_way().await;
        let reply = outcome.map(|outcome| Arc::clone(&outcome.replies[0]));
        survey.write().replies.push(reply.map_err(|error| as_sentence(&error)));
        self.page.fetched.set(self.networks.fetched());
        true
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
        // A model that failed gets another try.
        if let Some(failed) =
            page.survey.with_untracked(|survey| survey.replies.iter().position(Result::is_err))
        {
            page.survey.write().replies.truncate(failed);
        }
        page.photo
            .needs_encoder
            .set(outcome.as_ref().is_err_and(|error| error.is::<NeedsEncoder>()));
        match outcome {
            Err(error) if error.is::<NeedsEncoder>() => {}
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
async fn looks_at<'a>(
    shown: &'a mut Option<(Subject, Looks)>,
    subject: &Subject,
    page: Page,
) -> Result<&'a mut Looks> {
    shown.take_if(|(old, _)| !old.has_pixels_of(subject));
    Ok(match shown {
        Some((_, looks)) => looks,
        None => {
            let image = match subject {
                Subject::Gallery(index) => Image::draw(&gallery::SCENES[*index], WIDTH).await?,
                Subject::Made(scene) => Image::draw(scene, WIDTH).await?,
                Subject::Sample(index) => Image::of_sample(&SAMPLES[*index]).await?,
                Subject::Upload(upload, _) => Image::new(Arc::clone(&upload.print)),
            };
            page.image.set(Some((subject.clone(), image.clone())));
            &mut shown.insert((subject.clone(), Looks::at(image))).1
        }
    })
}
