//! One run: its settings, its worker, and what has come of it so far.

use anyhow::{Context, Result};
use leptos::prelude::*;
use leptos::task::spawn_local;
use reasonscope_core::wording::as_sentence;
use reasonscope_models::registry;
use web_sys::File;

use crate::browser::files::file;
use crate::browser::worker::Worker;
use crate::views::pinned::{Pinned, Shown};
use crate::work::Job;
use crate::work::settings::Settings;
use crate::work::training::Point;

#[derive(Clone, Copy)]
pub struct Run {
    pub pinned: Pinned,
    /// They are fixed while there is a worker.
    pub settings: RwSignal<Settings>,
    worker: RwSignal<Option<Worker>, LocalStorage>,
    pub is_playing: RwSignal<bool>,
    /// Whether the worker is being given jobs. That outlasts a pause by one job.
    is_working: StoredValue<bool>,
    pub step: RwSignal<usize>,
    pub points: RwSignal<Vec<Point>>,
    pub shown: RwSignal<Shown>,
    pub failure: RwSignal<Option<String>>,
}

impl Run {
    pub fn new(pinned: Pinned) -> Self {
        let run = Self {
            pinned,
            settings: RwSignal::default(),
            worker: RwSignal::new_local(None),
            is_playing: RwSignal::default(),
            is_working: StoredValue::default(),
            step: RwSignal::default(),
            points: RwSignal::default(),
            shown: RwSignal::default(),
            failure: RwSignal::default(),
        };
        Effect::new(move || {
            let (pin, has_point) = (pinned.pin.get(), !run.points.read().is_empty());
            let Some(worker) = run.worker.get_untracked().filter(|_| has_point) else { return };
            spawn_local(async move {
                let snapshot = worker.run(&Job::ShowTraining(pin.clone()), None).await;
                if !worker.is_stopped() {
                    run.shown.set(Some((pin, snapshot.map_err(|error| as_sentence(&error)))));
                }
            });
        });
        run
    }

    pub fn has_begun(self) -> bool {
        self.worker.read().is_some()
    }

    pub fn is_finished(self) -> bool {
        self.step.get() >= self.settings.read().steps
    }

    pub fn play(self) {
        self.failure.set(None);
        let worker = match self.worker.get_untracked().map_or_else(Worker::start, Ok) {
            Ok(worker) => worker,
            Err(error) => return self.failure.set(Some(as_sentence(&error))),
        };
        self.worker.set(Some(worker.clone()));
        self.is_playing.set(true);
        if std::mem::replace(&mut *self.is_working.write_value(), true) {
            return;
        }
        spawn_local(async move {
            let done = self.work(&worker).await;
            if worker.is_stopped() {
                return;
            }
            self.is_working.set_value(false);
            self.is_playing.set(false);
            if let Err(error) = done {
                self.reset();
                self.failure.set(Some(as_sentence(&error)));
            }
        });
    }

    async fn work(self, worker: &Worker) -> Result<()> {
        if self.points.read_untracked().is_empty() {
            let settings = self.settings.get_untracked();
            worker
                .keep_weights(&[registry::site_path(settings.architecture()?.encoder.name)])
                .await?;
            let first = worker.run(&Job::StartTraining(settings), None).await?;
            self.points.set(vec![first]);
        }
        while untrack(|| self.is_playing.get() && !self.is_finished()) {
            let (step, point): (usize, Option<Point>) = worker.run(&Job::Train, None).await?;
            self.step.set(step);
            point.into_iter().for_each(|point| self.points.write().push(point));
        }
        Ok(())
    }

    pub fn reset(self) {
        self.worker.write().take().iter().for_each(Worker::stop);
        self.is_playing.set(false);
        self.is_working.set_value(false);
        self.step.set(0);
        self.points.set(Vec::new());
        self.shown.set(None);
        self.failure.set(None);
    }

    /// Hands over its weights as they now are.
    pub fn with_file(self, take: impl FnOnce(File) + 'static) {
        let (worker, settings) = (self.worker.get_untracked(), self.settings.get_untracked());
        spawn_local(async move {
            let saved = async {
                worker
                    .as_ref()
                    .context("it has not begun")?
                    .run::<(usize, Vec<u8>)>(&Job::SaveTraining, None)
                    .await
            };
            match saved.await {
                Ok((step, bytes)) => take(file(&settings.file_name(step), &bytes)),
                Err(_) if worker.is_some_and(|it| it.is_stopped()) => {}
                Err(error) => self.failure.set(Some(as_sentence(&error))),
            }
        });
    }
}
