//! The training loop: schedule, optimiser, progress and checkpoints, for any [`Task`].

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use burn::module::{ModuleVisitor, Param, ParamGroup};
use burn::optim::decay::WeightDecayConfig;
use burn::optim::{
    AdamWConfig, AdjustLrFn, GradientsAccumulator, GradientsParams, ModuleOptimizer, MuonConfig,
};
use burn::prelude::*;
use burn::tensor::Bytes;
use rayon::prelude::*;

use super::progress::Progress;
use crate::files;
use crate::models::weights::{Provenance, Weights};
use crate::world::random::Random;

const WARM_UP_STEPS: f64 = 100.0;
/// The rate falls linearly to zero over this last part of a run.
const DECAY_SHARE: f64 = 0.5;
const MAX_GRADIENT_NORM: f32 = 2.0;
const WEIGHT_DECAY: f32 = 0.03;
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(60);

pub trait Task: Sync {
    type Model: Module + Sync;
    /// A step averages this many lessons, worked out in parallel.
    const LESSONS_PER_STEP: usize;
    /// Parameters with any of these in their name are left to AdamW. The rest are matrices, for Muon.
    const ADAM_PARAMETERS: &[&str];

    /// Draws some examples and scores the model on them. All randomness must come from `random`.
    fn lesson(
        &self,
        model: &Self::Model,
        step: usize,
        random: &mut Random,
        device: &Device,
    ) -> Result<Lesson>;
}

pub struct Lesson {
    /// Their sum is minimised.
    pub losses: Vec<(&'static str, Tensor<1>)>,
    /// Only reported.
    pub figures: Vec<(&'static str, f32)>,
    pub questions: usize,
}

pub struct Run<'a> {
    /// Receives the checkpoint and the weights.
    pub folder: &'a Path,
    pub steps: usize,
    pub rate: f64,
    /// An earlier stage to start from, in place of random weights.
    pub from: Option<Weights>,
    /// Pause after this step.
    pub stop_at: Option<usize>,
    pub device: Device,
}

/// Trains `model`, or goes on from the run's checkpoint. A step's examples depend only on the seed
/// and the step's number, so a resumed run ends with the same weights as an unbroken one.
pub fn train<T: Task>(
    task: &T,
    mut model: T::Model,
    mut provenance: Provenance,
    run: &Run,
) -> Result<()> {
    files::create_folder(run.folder)?;
    let checkpoint_path = run.folder.join(format!("{}.checkpoint", provenance.model));
    let weights_path = run.folder.join(format!("{}.safetensors", provenance.model));
    if let Some(earlier) = &run.from {
        earlier.expect_model(&provenance.model)?;
        model = earlier.load_into(model)?;
        provenance.recipe["from"] = serde_json::json!(earlier.provenance);
        provenance.questions_seen = earlier.provenance.questions_seen;
    }
    // A later stage does not go through the early curriculum, or the same examples, again.
    let earlier_steps = run.from.as_ref().map_or(0, |earlier| earlier.provenance.steps_done);
    let mut optimizer = optimizer(T::ADAM_PARAMETERS);
    if checkpoint_path.exists() {
        let checkpoint = files::read_weights(&checkpoint_path)?;
        provenance = resumed(provenance, &checkpoint.provenance)
            .with_context(|| format!("cannot resume from {}", checkpoint_path.display()))?;
        model = checkpoint.load_into(model)?;
        let state = checkpoint.optimizer.context("the checkpoint has no optimiser state")?;
        optimizer = optimizer.from_bytes(Bytes::from_bytes_vec(state))?;
    }

    let last_step = run.stop_at.unwrap_or(run.steps).min(run.steps);
    let mut progress = Progress::new(provenance.steps_done, run.steps);
    let mut saved_at = Instant::now();
    for step in provenance.steps_done..last_step {
        let (gradients, figures, questions) =
            study(task, &model, earlier_steps + step, provenance.seed, &run.device)?;
        model = optimizer.step(run.rate * schedule(step, run.steps), model, gradients);
        provenance.steps_done = step + 1;
        provenance.questions_seen += questions as u64;
        progress.step(&figures, questions);

        if step + 1 == last_step || saved_at.elapsed() > CHECKPOINT_INTERVAL {
            let mut weights = Weights::of(&model, provenance.clone());
            files::write_atomically(&weights_path, &weights.to_bytes()?)?;
            weights.optimizer = Some(optimizer.into_bytes()?.to_vec());
            files::write_atomically(&checkpoint_path, &weights.to_bytes()?)?;
            saved_at = Instant::now();
        }
    }
    progress.finish();
    eprintln!("{} of {} steps done: {}", provenance.steps_done, run.steps, weights_path.display());
    Ok(())
}

/// A run may be resumed with a new length, and with nothing else changed.
fn resumed(asked: Provenance, saved: &Provenance) -> Result<Provenance> {
    let mut recipe = saved.recipe.clone();
    recipe["steps"] = asked.recipe["steps"].clone();
    ensure!(
        (asked.seed, &asked.config, &asked.recipe) == (saved.seed, &saved.config, &recipe),
        "it was made with other options (seed {}, {}, {}); use those, or another folder",
        saved.seed,
        saved.config,
        saved.recipe
    );
    Ok(Provenance { recipe, ..saved.clone() })
}

fn optimizer(adam_parameters: &[&str]) -> ModuleOptimizer {
    // Scaled to match AdamW's updates, Muon can share its rate.
    let muon = MuonConfig::new()
        .with_adjust_lr_fn(AdjustLrFn::MatchRmsAdamW)
        .with_weight_decay(Some(WeightDecayConfig::new(WEIGHT_DECAY)));
    let adam = AdamWConfig::new().with_beta_2(0.99).with_epsilon(1e-8).build();
    muon.init().with_group(ParamGroup::from_any_predicates(adam_parameters.to_vec()), adam, None)
}

/// The share of the full rate to use at a step.
fn schedule(step: usize, steps: usize) -> f64 {
    let left = 1.0 - step as f64 / steps as f64;
    ((step + 1) as f64 / WARM_UP_STEPS).min(left / DECAY_SHARE).min(1.0)
}

pub type Figures = BTreeMap<&'static str, f32>;

/// One step's clipped mean gradient, its mean losses and figures, and how many questions it asked.
fn study<T: Task>(
    task: &T,
    model: &T::Model,
    step: usize,
    seed: u64,
    device: &Device,
) -> Result<(GradientsParams, Figures, usize)> {
    let share = 1.0 / T::LESSONS_PER_STEP as f32;
    let lessons = (0..T::LESSONS_PER_STEP).into_par_iter().map(|index| {
        // Its own copy gives each thread its own autodiff graph.
        let model = model.clone().fork(device);
        let mut random = Random::new(seed, (step * T::LESSONS_PER_STEP + index) as u64);
        let Lesson { losses, mut figures, questions } =
            task.lesson(&model, step, &mut random, device)?;
        figures
            .extend(losses.iter().map(|(name, loss)| (*name, loss.clone().into_scalar::<f32>())));
        let total =
            Tensor::cat(losses.into_iter().map(|(_, loss)| loss).collect(), 0).sum() * share;
        Ok((GradientsParams::from_grads(total.backward(), &model), figures, questions))
    });

    let (mut sum, mut means, mut asked) = (GradientsAccumulator::new(), Figures::new(), 0);
    for (gradients, figures, questions) in lessons.collect::<Result<Vec<_>>>()? {
        sum.accumulate(model, gradients);
        figures
            .into_iter()
            .for_each(|(name, value)| *means.entry(name).or_default() += value * share);
        asked += questions;
    }
    let mut gradients = Rescale { gradients: sum.grads(), factor: 1.0, squared_norm: 0.0 };
    model.visit(&mut gradients);
    let norm = gradients.squared_norm.sqrt();
    ensure!(norm.is_finite(), "training diverged at step {step}; try a lower --rate");
    gradients.factor = (MAX_GRADIENT_NORM / norm).min(1.0);
    model.visit(&mut gradients);
    means.insert("gradient", norm);
    Ok((gradients.gradients, means, asked))
}

/// Measures all gradients together, and multiplies them by a factor.
struct Rescale {
    gradients: GradientsParams,
    factor: f32,
    squared_norm: f32,
}

impl ModuleVisitor for Rescale {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        if let Some(gradient) = self.gradients.remove::<D>(param.id) {
            self.squared_norm += gradient.clone().square().sum().into_scalar::<f32>();
            self.gradients.register(param.id, gradient * self.factor);
        }
    }
}
