//! The one task that runs the models. It answers the configuration as it stands, and throws the answer
//! away if more was asked meanwhile, so a slow answer can never overwrite a newer one.

use std::collections::VecDeque;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_channel::mpsc::UnboundedReceiver;
use futures_util::future::{Either, select};
use leptos::prelude::*;
use reasonscope_core::wording::as_sentence;
use reasonscope_core::yield_now::yield_now;
use reasonscope_engine::experiment::Misfit;

use crate::runtime::encoder_status::NeedsEncoder;
use crate::runtime::keyboard_focus::keep_keyboard_focus;
use crate::runtime::outcome::{AllReplies, Outcome};
use crate::runtime::page::{Page, Request, RunState};
use crate::runtime::painting::next_paint;
use crate::runtime::runner::Runner;
use crate::runtime::{address, replies};
use crate::state::layout::{Panel, Part};
use crate::state::models::clevr_models;
use crate::state::run_config::RunConfig;

/// For so long the last result stays, dimmed, so that a quick answer does not make the page flicker.
const PATIENCE: Duration = Duration::from_secs(1);

pub async fn run(page: Page, requests: UnboundedReceiver<Request>) {
    let mut session =
        Session { page, runner: Runner::new(page), requests, unread: VecDeque::new() };
    loop {
        if session.is_undisturbed() {
            session.unread.extend(session.requests.recv().await);
        }
        yield_now().await;
        while !session.is_undisturbed() {
            let request = session.unread.pop_front().expect("a request has disturbed it");
            session.take(request).await.unwrap_or_else(|error| page.show_error(&error));
        }
        // What was kept through an earlier delay may not belong to this configuration, even while a file is read.
        if page.state.get_untracked() == RunState::Delayed {
            page.admit_delay();
        }
        if page.is_settled() && untrack(|| page.is_busy()) {
            session.answer_the_page().await;
        }
        if !untrack(|| page.is_busy()) {
            session.run_lesson_page().await;
            while session.is_undisturbed() && session.ask_next_model().await {}
            while session.is_undisturbed() && session.run_next_figure().await {}
        }
    }
}

struct Session {
    page: Page,
    runner: Runner,
    requests: UnboundedReceiver<Request>,
    /// Those that came during a run.
    unread: VecDeque<Request>,
}

impl Session {
    fn is_undisturbed(&mut self) -> bool {
        self.unread.extend(self.requests.try_recv());
        self.unread.is_empty()
    }

    async fn take(&mut self, request: Request) -> Result<()> {
        let config = self.page.config.get_untracked();
        let model = config.selection.model;
        match request {
            Request::Answer | Request::RunFigures => {}
            Request::Cancel => self.runner.loaded.forget_downloads(),
            Request::Restart => self.runner.restart(None),
            Request::FindContrast => {
                let Some(outcome) = self.answer(&config, false).await else { return Ok(()) };
                let (outcome, engine) = (outcome?, self.runner.loaded.running(model)?);
                let edit =
                    replies::find_contrast(&config, engine, &outcome.replies[0].encoded).await?;
                if *self.page.config.read_untracked() == config {
                    self.page.experiment(|experiment| experiment.edits = vec![edit]);
                }
            }
            Request::CheckShaders => {
                let differences = self.runner.loaded.running(model)?.check_shaders().await?;
                self.page.shader_check.set(Some((model, differences)));
            }
        }
        Ok(())
    }

    /// None if it was given up. A run goes on while only the question or the experiment changes, since the
    /// next one needs the same weights and features. One `in_background` gives way to any request.
    async fn answer(&mut self, config: &RunConfig, in_background: bool) -> Option<Result<Outcome>> {
        let mut running = pin!(self.runner.answer(config));
        loop {
            let request = match select(&mut running, pin!(self.requests.recv())).await {
                Either::Left((outcome, _)) => return Some(outcome),
                Either::Right((request, _)) => request.ok()?,
            };
            let is_wanted = !matches!(request, Request::Cancel)
                && !in_background
                && self.page.config.read_untracked().has_inputs_of(config);
            self.unread.push_back(request);
            if !is_wanted {
                self.page.encoder.work.set(None);
                return None;
            }
        }
    }

    async fn answer_the_page(&mut self) {
        let (page, config) = (self.page, self.page.config.get_untracked());
        let timer = set_timeout_with_handle(move || page.admit_delay(), PATIENCE);
        let outcome = self.answer(&config, false).await;
        timer.iter().for_each(TimeoutHandle::clear);
        yield_now().await;
        let Some(outcome) = outcome.map(|it| it.map(Arc::new)) else { return };
        if let Ok(outcome) = &outcome {
            self.lead_up_to(outcome).await;
        }
        if self.is_undisturbed() {
            self.publish(outcome);
        }
    }

    /// Does the slow parts of publishing beforehand, each in a task of its own.
    async fn lead_up_to(&mut self, outcome: &Arc<Outcome>) {
        let (page, focus) = (self.page, self.page.focus.get_untracked());
        for reply in &outcome.replies {
            if self.is_undisturbed() && !untrack(|| page.hides(Part::Diagram)) {
                reply.blocks(focus.step.unwrap_or(usize::MAX));
                yield_now().await;
            }
        }
        if self.is_undisturbed() && outcome.config.source.upload().is_some() {
            page.history_state.write_value().key_for(&outcome.config.source);
            yield_now().await;
        }
        // The views under the result wait for the run to be done, and so are drawn in a later frame.
        if self.is_undisturbed() && (focus.panel != Panel::Closed || !focus.block.is_empty()) {
            keep_keyboard_focus();
            page.state.set(RunState::Loading);
            page.outcome.set(Some(Arc::clone(outcome)));
            next_paint().await;
        }
    }

    fn publish(&self, outcome: Result<Arc<Outcome>>) {
        let page = self.page;
        if let Err(error) = &outcome
            && let Some(&part) = error.downcast_ref::<Misfit>()
        {
            page.show_error(error);
            return page.experiment(|experiment| experiment.leave_out(part));
        }
        // A model that failed gets another try.
        if let Some(failed) =
            page.all_replies.with_untracked(|all| all.replies.iter().position(Result::is_err))
        {
            page.all_replies.write().replies.truncate(failed);
        }
        page.encoder.is_needed.set(outcome.as_ref().is_err_and(|error| error.is::<NeedsEncoder>()));
        if let Err(error) = &outcome
            && !error.is::<NeedsEncoder>()
        {
            page.show_error(error);
        }
        keep_keyboard_focus();
        page.state.set(if outcome.is_ok() { RunState::Done } else { RunState::Failed });
        let shown = page.outcome.get_untracked();
        if !outcome.as_ref().is_ok_and(|new| shown.is_some_and(|it| Arc::ptr_eq(&it, new))) {
            page.outcome.set(outcome.ok());
        }
        if page.outcome.read_untracked().is_some() {
            page.last_answered.set(Some(page.config.get_untracked()));
            page.fetched.set(self.runner.loaded.fetched());
        }
        address::record(page);
    }

    /// A lesson's figures are those of its page's own run, wherever the visitor has wandered.
    async fn run_lesson_page(&mut self) {
        let page = self.page;
        let Some((bookmark, lesson)) = page.lesson.get_untracked() else { return };
        let config = &lesson.pages[bookmark.page].config;
        let is_known = |(own, run): &(RunConfig, Result<_, _>)| own == config && run.is_ok();
        if page.lesson_run.read_untracked().as_ref().is_some_and(is_known) {
            return;
        }
        let run = match page.outcome.get_untracked().filter(|shown| shown.config == *config) {
            Some(shown) => Some(Ok(shown)),
            None if !self.is_undisturbed() => None,
            None => self.answer(config, true).await.map(|run| run.map(Arc::new)),
        };
        if let Some(run) = run {
            page.lesson_run.set(Some((config.clone(), run.map_err(|error| format!("{error:#}")))));
        }
    }

    /// False if none of the article's figures is waiting.
    async fn run_next_figure(&mut self) -> bool {
        let figures = self.page.figures;
        let waiting = figures.get_untracked().into_iter().find(|(_, run)| run.is_none());
        let Some((config, _)) = waiting else { return false };
        let Some(run) = self.answer(&config, true).await else { return false };
        yield_now().await;
        if let Some(figure) = figures.write().iter_mut().find(|figure| figure.0 == config) {
            figure.1 = Some(run.map(Arc::new).map_err(|error| as_sentence(&error)));
        }
        true
    }

    /// Asks the next model of the "All models" row. False if the row is closed or full.
    async fn ask_next_model(&mut self) -> bool {
        let (all, config) = (self.page.all_replies, &self.page.config.get_untracked());
        if self.page.focus.get_untracked().panel != Panel::Models {
            return false;
        }
        if !all.read_untracked().config.has_query_of(config) {
            all.set(AllReplies { config: config.clone(), replies: Vec::new() });
        }
        let Some(model) = clevr_models().nth(all.with_untracked(|all| all.replies.len())) else {
            return false;
        };
        let Some(outcome) = self.answer(&config.with_only(model), true).await else { return false };
        yield_now().await;
        let reply = outcome.map(|outcome| Arc::clone(&outcome.replies[0]));
        all.write().replies.push(reply.map_err(|error| as_sentence(&error)));
        self.page.fetched.set(self.runner.loaded.fetched());
        true
    }
}
