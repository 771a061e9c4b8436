//! What a worker does. It is given [`Job`]s one at a time, and keeps what they load.

pub mod cases;
mod models;
pub mod pin;
mod scenes;
pub mod settings;
pub mod training;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::cases::{Case, CaseFiles};
use self::models::Models;
use self::pin::Pin;
use self::settings::Settings;
use self::training::Training;

/// The first three come with a file, and `Answer` may.
#[derive(Serialize, Deserialize)]
pub enum Job {
    /// One of the files that the next model is loaded from, by its address.
    KeepWeights(String),
    KeepScenes,
    /// Gives the [`Case`]s in a questions file, for the images of these names.
    ReadCases {
        is_json_lines: bool,
        images: Vec<String>,
    },
    /// Models are numbered in the order in which they are loaded.
    LoadModel,
    /// Gives a [`Snapshot`](pin::Snapshot).
    Show {
        model: usize,
        pin: Pin,
    },
    /// Gives a [`Row`](crate::results::Row) for each question, with every model's reply.
    Answer(Box<Case>),
    /// Gives the untrained model's [`Point`](training::Point).
    StartTraining(Settings),
    /// Takes a few steps, and gives a point if they complete one.
    Train,
    /// Gives a snapshot of the model in training.
    ShowTraining(Pin),
    /// Gives the bytes of its weights file.
    SaveTraining,
}

#[derive(Default)]
pub struct WorkerState {
    models: Models,
    files: CaseFiles,
    training: Option<Training>,
}

impl WorkerState {
    pub fn perform(&mut self, job: Job, file: &[u8]) -> Result<Value> {
        let Self { models, files, training } = self;
        Ok(match job {
            Job::KeepWeights(address) => json!(models.keep(&address, file)?),
            Job::KeepScenes => json!(files.keep_scenes(file)?),
            Job::ReadCases { is_json_lines, images } => {
                json!(files.cases(file, is_json_lines, &images)?)
            }
            Job::LoadModel => json!(models.load()?),
            Job::Show { model, pin } => json!(models.show(model, &pin)?),
            Job::Answer(case) => json!(case.answered_by(&models.engines, file)?),
            Job::StartTraining(settings) => {
                json!(training.insert(Training::new(&settings, models)?).point()?)
            }
            Job::Train => json!(started(training)?.advance()?),
            Job::ShowTraining(pin) => json!(models.snapshot(&started(training)?.engine()?, &pin)?),
            Job::SaveTraining => json!(started(training)?.file()?),
        })
    }
}

fn started(training: &mut Option<Training>) -> Result<&mut Training> {
    training.as_mut().context("no run has been started")
}

#[cfg(test)]
mod tests;
