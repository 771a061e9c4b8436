//! A model with its objective, as the trainer sees it: without its type.

use anyhow::Result;
use burn::module::{ModuleVisitor, Param};
use burn::optim::{GradientsAccumulator, GradientsParams, ModuleOptimizer};
use burn::prelude::*;
use reasonscope_core::random::Random;

use super::objective::{Losses, Objective};
use super::scaled_steps::ScaledSteps;
use crate::weights::{Provenance, Weights};

pub trait Learner: Sync {
    fn batches_per_step(&self) -> usize;

    fn adam_parameters(&self) -> &'static [&'static str];

    /// One batch's share of a step's gradient.
    fn backward(&self, step: usize, random: &mut Random, device: &Device) -> Result<BatchResult>;

    /// The sum of some gradients, scaled down to `max_norm` if it is longer, and its length before that.
    fn clipped_sum(&self, gradients: Vec<GradientsParams>, max_norm: f32)
    -> (GradientsParams, f32);

    fn update(&mut self, optimizer: &mut ModuleOptimizer, rate: f64, gradients: GradientsParams);

    fn load(&mut self, weights: &Weights) -> Result<()>;

    fn weights(&self, provenance: Provenance) -> Weights;

    /// See [`Objective::finish`].
    fn finish(&self, weights: &mut Weights) -> Result<()>;
}

pub struct BatchResult {
    pub gradients: GradientsParams,
    /// Its losses, and whatever else the objective reports.
    pub figures: Vec<(&'static str, f32)>,
    pub questions: usize,
}

pub(crate) struct Training<O: Objective> {
    pub objective: O,
    pub model: O::Model,
}

impl<O: Objective> Learner for Training<O> {
    fn batches_per_step(&self) -> usize {
        O::BATCHES_PER_STEP
    }

    fn adam_parameters(&self) -> &'static [&'static str] {
        O::ADAM_PARAMETERS
    }

    fn backward(&self, step: usize, random: &mut Random, device: &Device) -> Result<BatchResult> {
        // Its own copy gives each thread its own autodiff graph.
        let model = self.model.clone().fork(device);
        let Losses { losses, mut figures, questions } =
            self.objective.losses(&model, step, random, device)?;
        figures
            .extend(losses.iter().map(|(name, loss)| (*name, loss.clone().into_scalar::<f32>())));
        let total = Tensor::cat(losses.into_iter().map(|(_, loss)| loss).collect(), 0).sum();
        let gradients = (total * (1.0 / O::BATCHES_PER_STEP as f32)).backward();
        Ok(BatchResult {
            gradients: GradientsParams::from_grads(gradients, &model),
            figures,
            questions,
        })
    }

    fn clipped_sum(
        &self,
        gradients: Vec<GradientsParams>,
        max_norm: f32,
    ) -> (GradientsParams, f32) {
        let mut sum = GradientsAccumulator::new();
        gradients.into_iter().for_each(|part| sum.accumulate(&self.model, part));
        let mut rescale = Rescale { gradients: sum.grads(), factor: 1.0, squared_norm: 0.0 };
        self.model.visit(&mut rescale);
        let norm = rescale.squared_norm.sqrt();
        rescale.factor = (max_norm / norm).min(1.0);
        self.model.visit(&mut rescale);
        (rescale.gradients, norm)
    }

    fn update(
        &mut self,
        optimizer: &mut ModuleOptimizer,
        rate: f64,
        mut gradients: GradientsParams,
    ) {
        let mut steps = ScaledSteps::new(O::step_scales(&self.model), &self.model, &mut gradients);
        // burn keeps every copy of a parameter for as long as the original lives, and goes through them all
        // at each step. So even those that got no gradient are replaced.
        let model = optimizer.step(rate, self.model.clone(), gradients).map(&mut steps);
        let device = model.devices().swap_remove(0);
        self.model = model.fork(&device);
    }

    fn load(&mut self, weights: &Weights) -> Result<()> {
        self.model = weights.load_into(self.model.clone())?;
        Ok(())
    }

    fn weights(&self, provenance: Provenance) -> Weights {
        Weights::of(&self.model, provenance)
    }

    fn finish(&self, weights: &mut Weights) -> Result<()> {
        self.objective.finish(weights)
    }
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
