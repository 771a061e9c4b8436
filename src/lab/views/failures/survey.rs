//! One pass of some models over some questions. Two workers take images from one queue.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join;
use leptos::prelude::*;
use leptos::task::spawn_local;
use reasonscope_core::input::limits::Limit;
use reasonscope_core::wording::as_sentence;
use serde::de::DeserializeOwned;
use web_sys::File;

use super::brought::Brought;
use crate::browser::files::file;
use crate::browser::host::{Host, ModelFiles};
use crate::browser::worker::Worker;
use crate::results::{Results, Row};
use crate::work::Job;
use crate::work::cases::{Case, QUESTIONS_PER_FRESH_SCENE};

/// The tables are drawn again this often while results come in.
const REFRESH: Duration = Duration::from_millis(500);

pub enum Source {
    Fresh { seed: u32, questions: usize, is_everyday: bool },
    Files(Brought),
}

/// Where each case, and so each row, comes from.
struct Cases {
    count: usize,
    /// Fresh ones are drawn again when they are needed, so that they take no memory.
    get: Box<dyn Fn(usize) -> Case>,
    /// Which case a row is from.
    index_of: Box<dyn Fn(&Row) -> usize>,
    images: HashMap<String, File>,
}

#[derive(Clone, Copy)]
pub struct Survey {
    results: StoredValue<Results>,
    has_changed: Trigger,
    /// Their names in links.
    models: StoredValue<Vec<String>>,
    cases: StoredValue<Option<Rc<Cases>>, LocalStorage>,
    workers: StoredValue<Vec<Worker>, LocalStorage>,
    pub is_running: RwSignal<bool>,
    /// How many questions there are to answer, and how many have no image.
    pub expected: RwSignal<usize>,
    left_out: RwSignal<usize>,
    pub failure: RwSignal<Option<String>>,
}

impl Survey {
    pub fn new() -> Self {
        let survey = Self {
            results: StoredValue::new(Results::new(Vec::new())),
            has_changed: Trigger::new(),
            models: StoredValue::default(),
            cases: StoredValue::new_local(None),
            workers: StoredValue::new_local(Vec::new()),
            is_running: RwSignal::default(),
            expected: RwSignal::default(),
            left_out: RwSignal::default(),
            failure: RwSignal::default(),
        };
        set_interval(
            move || {
                if survey.is_running.get_untracked() {
                    survey.has_changed.notify()
                }
            },
            REFRESH,
        );
        survey
    }

    pub fn read<T>(self, read: impl FnOnce(&Results) -> T) -> T {
        self.has_changed.track();
        self.results.with_value(read)
    }

    pub fn status(self) -> String {
        let (done, expected) = (self.read(|it| it.rows.len()), self.expected.get());
        let left_out = Some(self.left_out.get()).filter(|count| *count > 0);
        let left_out = left_out
            .map(|count| format!(" Left out, for lack of their images: {count}."))
            .unwrap_or_default();
        match (self.is_running.get(), done) {
            (true, 0) => "Loading…".to_owned(),
            (true, _) => format!("{done} of {expected} questions…"),
            (false, 0) => String::new(),
            _ if done < expected => {
                format!("Stopped after {done} of {expected} questions.{left_out}")
            }
            _ => format!("Finished {done} questions.{left_out}"),
        }
    }

    pub fn start(self, models: Vec<ModelFiles>, source: Source) {
        self.results.set_value(Results::new(models.iter().map(|it| it.title.clone()).collect()));
        self.models.set_value(models.iter().map(|it| it.name.clone()).collect());
        self.has_changed.notify();
        self.left_out.set(0);
        self.failure.set(None);
        let workers = match [(); 3].map(|()| Worker::start()) {
            [Ok(reader), Ok(first), Ok(second)] => [reader, first, second],
            failed => {
                return self
                    .failure
                    .set(failed.iter().find_map(|it| it.as_ref().err().map(as_sentence)));
            }
        };
        self.workers.set_value(workers.to_vec());
        self.is_running.set(true);
        spawn_local(async move {
            let done = self.work(&workers, &models, source).await;
            if !workers[1].is_stopped() {
                self.cancel();
                self.failure.set(done.err().map(|error| as_sentence(&error)));
            }
        });
    }

    /// What has been answered so far stays.
    pub fn cancel(self) {
        self.workers.write_value().drain(..).for_each(|worker| worker.stop());
        self.results.write_value().rows.sort_by_key(|row| row.place);
        self.is_running.set(false);
        self.has_changed.notify();
    }

    async fn work(
        self,
        [reader, first, second]: &[Worker; 3],
        models: &[ModelFiles],
        source: Source,
    ) -> Result<()> {
        let cases = Rc::new(self.open_source(source, reader).await?);
        // A wasm module never gives back memory, and large files take much.
        reader.stop();
        self.cases.set_value(Some(Rc::clone(&cases)));
        let next = Cell::new(0);
        let answer = async |worker: &Worker| {
            for model in models {
                worker.load_model(&model.addresses).await?;
            }
            while next.get() < cases.count {
                let case = (cases.get)(next.replace(next.get() + 1));
                let image = cases.images.get(&case.image);
                if let Some(size) = image.map(|file| file.size() as u64) {
                    ensure!(size > 0, "{}: it is empty", cannot_read(&case.image));
                    Limit::IMAGE.check(size).with_context(|| cannot_read(&case.image))?;
                }
                let rows: Vec<Row> = worker.run(&Job::Answer(case.into()), image).await?;
                rows.into_iter().for_each(|row| self.results.write_value().add(row));
            }
            Ok(())
        };
        try_join(answer(first), answer(second)).await.map(drop)
    }

    async fn open_source(self, source: Source, reader: &Worker) -> Result<Cases> {
        let Brought { images, scenes, questions } = match source {
            Source::Files(brought) => brought,
            Source::Fresh { seed, questions, is_everyday } => {
                self.expected.set(questions);
                return Ok(Cases {
                    count: questions / QUESTIONS_PER_FRESH_SCENE,
                    get: Box::new(move |index| Case::fresh(seed, index, is_everyday)),
                    index_of: Box::new(|row| row.place / QUESTIONS_PER_FRESH_SCENE),
                    images: HashMap::new(),
                });
            }
        };
        let questions = questions.context("add a questions file, in CLEVR’s format")?;
        if let Some(scenes) = scenes {
            let () = read(reader, Job::KeepScenes, &scenes).await?;
        }
        let is_json_lines = questions.name().to_lowercase().ends_with(".jsonl");
        let job = Job::ReadCases { is_json_lines, images: images.keys().cloned().collect() };
        let (cases, left_out): (Vec<Case>, usize) = read(reader, job, &questions).await?;
        self.expected.set(cases.iter().map(|case| case.questions.len()).sum());
        self.left_out.set(left_out);
        let indices: HashMap<String, usize> =
            cases.iter().map(|case| case.image.clone()).zip(0..).collect();
        Ok(Cases {
            count: cases.len(),
            get: Box::new(move |index| cases[index].clone()),
            index_of: Box::new(move |row| indices[&row.image]),
            images,
        })
    }

    /// Shows a row's trace in the page.
    pub fn open(self, host: Host, row: &Row) -> Result<()> {
        let cases = self.cases.get_value().context("there are no results")?;
        let (Case { image, scene, .. }, models) =
            ((cases.get)((cases.index_of)(row)), self.models.get_value());
        let Some(picture) = cases.images.get(&image) else {
            host.open(
                &[],
                Some(&scene.context("it has no image")?.scene()?),
                &row.question,
                &models,
            );
            return Ok(());
        };
        let scene = scene.map(|scene| serde_json::to_vec(&scene)).transpose()?;
        let files =
            [picture.clone()].into_iter().chain(scene.map(|json| file("scene.json", &json)));
        host.open(&Vec::from_iter(files), None, &row.question, &models);
        Ok(())
    }
}

fn cannot_read(name: &str) -> String {
    format!("cannot read “{name}”")
}

async fn read<T: DeserializeOwned>(reader: &Worker, job: Job, file: &File) -> Result<T> {
    Limit::SCENES_IN_A_PAGE.check(file.size() as u64).with_context(|| cannot_read(&file.name()))?;
    reader.run(&job, Some(file)).await.with_context(|| cannot_read(&file.name()))
}
