//! The training loop: schedule, optimiser and checkpoints, for any [`Learner`].

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use burn::module::ParamGroup;
use burn::optim::decay::WeightDecayConfig;
use burn::optim::{AdamWConfig, AdjustLrFn, ModuleOptimizer, MuonConfig};
use burn::prelude::Device;
use burn::tensor::Bytes;
use rayon::prelude::*;
use reasonscope_core::random::Random;
use reasonscope_models::architecture::WeightsFile;
use reasonscope_models::training::learner::Learner;
use reasonscope_models::training::recipe::{Job, Request};
use reasonscope_models::weights::{Provenance, Weights};
use serde_json::{Value, json};

const WARM_UP_STEPS: f64 = 100.0;
/// The rate falls linearly to zero over this last part of a run.
const DECAY_SHARE: f64 = 0.5;
const MAX_GRADIENT_NORM: f32 = 2.0;
const WEIGHT_DECAY: f32 = 0.03;

pub struct Run {
    pub steps: usize,
    /// At its peak.
    pub rate: f64,
    /// An earlier stage to start from, in place of random weights.
    pub from: Option<Weights>,
    pub device: Device,
}

impl Run {
    /// The work that a file's recipe makes of a request, and the record that its weights start with.
    pub fn begin<'a>(
        &self,
        file: &WeightsFile,
        request: &Request<'a>,
    ) -> Result<(Job<'a>, Provenance)> {
        let mut provenance = Provenance {
            model: file.name.to_owned(),
            recipe: json!({ "steps": self.steps, "rate": self.rate }),
            seed: request.seed,
            ..Default::default()
        };
        let job = (file.recipe.start)(request, &mut provenance)?;
        provenance.supervision.splice(..0, file.supervision(&provenance.recipe));
        Ok((job, provenance))
    }
}

/// A step's examples depend only on the seed and the step's number, so a resumed run ends with the
/// same weights as an unbroken one.
pub struct Trainer<'a> {
    learner: Box<dyn Learner + 'a>,
    optimizer: ModuleOptimizer,
    provenance: Provenance,
    run: Run,
}

pub type Figures = BTreeMap<&'static str, f32>;

pub struct StepReport {
    /// The means of the losses, and of whatever else the objective reports.
    pub figures: Figures,
    pub questions: usize,
}

impl<'a> Trainer<'a> {
    pub fn new(
        mut learner: Box<dyn Learner + 'a>,
        mut provenance: Provenance,
        run: Run,
    ) -> Result<Self> {
        if let Some(earlier) = &run.from {
            earlier.expect_model(&provenance.model)?;
            match earlier.provenance.syllabus() == provenance.syllabus() {
                true => learner.load(earlier)?,
                false => {
                    learner.load(&earlier.grown_into(learner.weights(Provenance::default())))?
                }
            }
            provenance.recipe["from"] = json!(earlier.provenance);
            provenance.questions_seen = earlier.provenance.questions_seen;
        }
        Ok(Self { optimizer: optimizer(learner.adam_parameters()), learner, provenance, run })
    }

    /// Goes on from what [`Self::checkpoint`] gave in a run with the same options.
    pub fn resumed(mut self, checkpoint: Weights) -> Result<Self> {
        self.provenance = resumed(self.provenance, &checkpoint.provenance)?;
        self.learner.load(&checkpoint)?;
        let state = checkpoint.optimizer.context("the checkpoint has no optimiser state")?;
        self.optimizer = self.optimizer.from_bytes(Bytes::from_bytes_vec(state))?;
        Ok(self)
    }

    pub fn steps_done(&self) -> usize {
        self.provenance.steps_done
    }

    /// In all stages of its training.
    pub fn questions_seen(&self) -> u64 {
        self.provenance.questions_seen
    }

    pub fn step(&mut self) -> Result<StepReport> {
        // A later stage does not go through the early curriculum, or the same examples, again.
        let earlier_steps =
            self.run.from.as_ref().map_or(0, |earlier| earlier.provenance.steps_in_all_stages());
        let (step, batches) = (earlier_steps + self.steps_done(), self.learner.batches_per_step());
        let (learner, seed, device) = (&self.learner, self.provenance.seed, &self.run.device);
        let results = (0..batches).into_par_iter().map(|batch| {
            learner.backward(step, &mut Random::new(seed, (step * batches + batch) as u64), device)
        });

        let (mut gradients, mut figures, mut questions) = (Vec::new(), Figures::new(), 0);
        for result in results.collect::<Result<Vec<_>>>()? {
            gradients.push(result.gradients);
            for (name, value) in result.figures {
                *figures.entry(name).or_default() += value / batches as f32;
            }
            questions += result.questions;
        }
        let (gradients, norm) = self.learner.clipped_sum(gradients, MAX_GRADIENT_NORM);
        ensure!(norm.is_finite(), "training diverged at step {step}; try a lower --rate");
        figures.insert("gradient", norm);

        let rate = self.run.rate * schedule(self.steps_done(), self.run.steps);
        self.learner.update(&mut self.optimizer, rate, gradients);
        self.provenance.steps_done += 1;
        self.provenance.questions_seen += questions as u64;
        Ok(StepReport { figures, questions })
    }

    pub fn weights(&self) -> Weights {
        self.learner.weights(self.provenance.clone())
    }

    /// The weights, with whatever their recipe fits after the last step.
    pub fn finished(&self) -> Result<Weights> {
        let mut weights = self.weights();
        self.learner.finish(&mut weights).map(|()| weights)
    }

    /// The weights, with the optimiser's state.
    pub fn checkpoint(&self) -> Result<Weights> {
        let mut weights = self.weights();
        weights.optimizer = Some(self.optimizer.into_bytes()?.to_vec());
        Ok(weights)
    }
}

/// A run may be resumed with a new length, and with nothing else changed.
fn resumed(asked: Provenance, saved: &Provenance) -> Result<Provenance> {
    let mut recipe = saved.recipe.clone();
    recipe["steps"] = asked.recipe["steps"].clone();
    let options = |seed: u64, config: &Value, recipe: &Value| json!({ "seed": seed, "config": config, "recipe": recipe });
    let before = options(saved.seed, &saved.config, &recipe);
    let changes = changes("", &before, &options(asked.seed, &asked.config, &asked.recipe));
    ensure!(
        changes.is_empty(),
        "it was made with other options ({}); use those, or another folder",
        changes.join("; ")
    );
    Ok(Provenance { recipe, supervision: asked.supervision, ..saved.clone() })
}

/// "recipe.rate was 0.003, and is now 0.01", for each entry that differs.
fn changes(name: &str, before: &Value, now: &Value) -> Vec<String> {
    match (before, now) {
        _ if before == now => Vec::new(),
        (Value::Object(old), Value::Object(new)) => {
            let keys = BTreeSet::from_iter(old.keys().chain(new.keys())).into_iter();
            keys.flat_map(|key| changes(&format!("{name}.{key}"), &before[key], &now[key]))
                .collect()
        }
        _ => {
            let [before, now] = [before, now].map(|value| match value {
                Value::Null => "not given".to_owned(),
                Value::Object(_) => "given".to_owned(),
                _ => value.to_string(),
            });
            vec![format!("{} was {before}, and is now {now}", &name[1..])]
        }
    }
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
