//! The options of `train` that shape SNMN or MAC, and their lessons.

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};

use crate::models::config::{CapsuleConfig, Config, Model};

#[derive(Args, Default, PartialEq)]
pub struct ReasonerOptions {
    /// Leave out the per-step losses that the paper does not have
    #[arg(long)]
    pub no_hints: bool,
    /// Ask the data folder's own questions, not made-up ones
    #[arg(long)]
    pub given_questions: bool,
    /// One of the paper's sizes, by its T: 4, 6 or 12 for MAC, 9 for SNMN
    #[arg(long)]
    preset: Option<Preset>,
    /// T [default: 9 for SNMN, 5 for MAC]
    #[arg(long, value_name = "T", conflicts_with = "preset")]
    reasoning_steps: Option<usize>,
    /// C, the number of capsule types [default: 8]
    #[arg(long, value_name = "C", conflicts_with = "preset")]
    capsules: Option<usize>,
    /// For photo: train its capsule-free twin
    #[arg(long)]
    no_capsules: bool,
    /// Ablation: mask a convolution's channels, in place of capsules
    #[arg(long)]
    masked_convolution: bool,
    /// Ablation: keep one capsule type at each step
    #[arg(long)]
    hard_mask: bool,
    /// Ablation: one mask layer for all of SNMN's modules
    #[arg(long)]
    shared_mask: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Preset {
    PaperT4 = 4,
    PaperT6 = 6,
    PaperT9 = 9,
    PaperT12 = 12,
}

impl ReasonerOptions {
    pub fn config(&self, model: Model) -> Result<Config> {
        let &Self { masked_convolution, hard_mask, shared_mask, .. } = self;
        let mut config = match self.preset {
            Some(preset) => Config::paper(model, preset as usize)?,
            None => Config::shipped(model),
        };
        config.steps = self.reasoning_steps.unwrap_or(config.steps);
        if self.no_capsules {
            ensure!(
                model == Model::Photo,
                "--no-capsules is for photo; the other models have twins of their own"
            );
            config.stem.push(config.channels());
            config.capsules = None;
        }
        if let Some(capsules) = &mut config.capsules {
            ensure!(!(shared_mask && model.is_mac()), "MAC's steps always share one mask layer");
            let types = self.capsules.unwrap_or(capsules.types);
            *capsules = CapsuleConfig { types, masked_convolution, hard_mask, shared_mask };
        } else if self.capsules.is_some() || masked_convolution || hard_mask || shared_mask {
            ensure!(!self.no_capsules, "--no-capsules leaves no capsules or masks to set");
            bail!("{0} has no capsules or masks; train {0}-caps", model.name());
        }
        config.check()?;
        Ok(config)
    }
}
