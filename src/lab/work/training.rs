//! A run of the command line's trainer, a few steps at a time.

use anyhow::{Context, Result, bail, ensure};
use burn::prelude::Device;
use reasonscope_engine::{Encoder, Engine};
use reasonscope_models::architecture::Architecture;
use reasonscope_models::training::recipe::{Job, Request, StepwiseOptions};
use reasonscope_models::weights::Weights;
use reasonscope_train::trainer::{Run, Trainer};
use serde::{Deserialize, Serialize};

use super::models::Models;
pub use super::scenes::{QUESTIONS_PER_SCENE, TRAINING_SCENES, UNSEEN_SCENES};
use super::scenes::{TrainingScenes, UnseenScenes};
use super::settings::{RATE, Settings};

/// Pausing waits for this many.
const STEPS_PER_JOB: usize = 25;
/// Points are closer together until the first of these, so that the curves start to move at once.
const STEPS_PER_POINT: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub step: usize,
    /// The answer's cross-entropy on the training batches since the last point.
    pub loss: Option<f32>,
    /// On the unseen scenes, from 0 to 1.
    pub accuracy: f32,
    pub box_f1: f32,
}

pub struct Training {
    model: &'static Architecture,
    encoder: Encoder,
    trainer: Trainer<'static>,
    unseen: UnseenScenes,
    /// Since the last point.
    losses: Vec<f32>,
}

impl Training {
    /// `models` must have been given the encoder's weights.
    pub(super) fn new(settings: &Settings, models: &mut Models) -> Result<Self> {
        ensure!(!settings.exercises.is_empty(), "choose at least one kind of question");
        let model = settings.architecture()?;
        let weights = models.files.get(model.encoder.name).context("the encoder is missing")?;
        // A worker has one run, and ends with it.
        let scenes = Box::leak(Box::new(TrainingScenes::new(weights.clone())));
        let run = Run {
            steps: settings.steps,
            rate: RATE,
            from: None,
            device: Device::flex().autodiff(),
        };
        let request = Request {
            stepwise: StepwiseOptions { no_hints: !settings.is_coached, ..Default::default() },
            exercises: settings.exercises.clone().leak(),
            ..Request::new(model.name(), scenes, settings.seed.into(), run.device.clone())
        };
        let (Job::Train(learner), provenance) = run.begin(&model.weights, &request)? else {
            bail!("{} needs no training", model.title)
        };
        let encoder = models.encoder(model.encoder)?;
        Ok(Self {
            model,
            trainer: Trainer::new(learner, provenance, run)?,
            unseen: UnseenScenes::new(&encoder, &settings.exercises)?,
            encoder,
            losses: Vec::new(),
        })
    }

    /// The steps that are done, and a point if one is due.
    pub fn advance(&mut self) -> Result<(usize, Option<Point>)> {
        for _ in 0..STEPS_PER_JOB {
            self.losses.push(self.trainer.step()?.figures["answer"]);
        }
        let step = self.trainer.steps_done();
        let is_due = step < STEPS_PER_POINT || step.is_multiple_of(STEPS_PER_POINT);
        Ok((step, is_due.then(|| self.point()).transpose()?))
    }

    pub fn point(&mut self) -> Result<Point> {
        let [accuracy, box_f1] = self.unseen.measure(&self.engine()?)?;
        let losses = std::mem::take(&mut self.losses);
        let loss = (!losses.is_empty()).then(|| losses.iter().sum::<f32>() / losses.len() as f32);
        Ok(Point { step: self.trainer.steps_done(), loss, accuracy, box_f1 })
    }

    /// The steps that are done, and the weights file.
    pub fn file(&self) -> Result<(usize, Vec<u8>)> {
        Ok((self.trainer.steps_done(), self.trainer.weights().to_bytes()?))
    }

    /// From its file, which rounds the weights, so that it answers as a saved copy will.
    pub fn engine(&self) -> Result<Engine> {
        let weights = Weights::from_bytes(&self.file()?.1)?;
        Engine::load(self.model, &self.encoder, &[(self.model.name(), weights)].into())
    }
}
