//! What a model is trained to minimise.

use anyhow::Result;
use burn::module::ParamId;
use burn::prelude::*;
use reasonscope_core::random::Random;

use crate::weights::Weights;

pub trait Objective: Sync {
    type Model: Module + Sync;

    /// A step averages this many batches, which can be worked out in parallel.
    const BATCHES_PER_STEP: usize;
    /// Parameters with any of these in their name are left to AdamW. The rest are matrices, for Muon.
    const ADAM_PARAMETERS: &'static [&'static str];

    /// Matrices whose entries take longer or shorter steps than the rest, each with factors that
    /// broadcast to its shape. It is as if each were stored divided by those.
    fn step_scales(_model: &Self::Model) -> Vec<(ParamId, Tensor<2>)> {
        Vec::new()
    }

    /// Draws a batch and scores the model on it. All randomness must come from `random`.
    fn losses(
        &self,
        model: &Self::Model,
        step: usize,
        random: &mut Random,
        device: &Device,
    ) -> Result<Losses>;

    /// Adds whatever is fitted once, after the last step.
    fn finish(&self, _: &mut Weights) -> Result<()> {
        Ok(())
    }
}

pub struct Losses {
    /// Their sum is minimised.
    pub losses: Vec<(&'static str, Tensor<1>)>,
    /// Only reported.
    pub figures: Vec<(&'static str, f32)>,
    pub questions: usize,
}
