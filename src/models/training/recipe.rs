//! How a weights file is made: the defaults and options of its training, and how a run starts.

use anyhow::Result;
use burn::prelude::Device;
use reasonscope_data::clevr::grammar::Exercise;
use reasonscope_data::clevr::scene::Scene;
use reasonscope_data::clevr::syllabus::Syllabus;

use super::data::TrainingData;
use super::learner::{Learner, Training};
use super::objective::Objective;
use crate::nn::layers::Initializer;
use crate::weights::{Provenance, Weights};

/// The peak learning rate of most recipes.
pub(crate) const USUAL_RATE: f64 = 0.004;

#[derive(Clone, Copy)]
pub struct Recipe {
    pub steps: usize,
    pub rate: f64,
    /// The options that it takes, besides those that every recipe does.
    pub flags: &'static [Flag],
    pub start: Start,
}

/// Adds to the provenance whatever else the run depends on.
pub type Start = for<'a> fn(&Request<'a>, &mut Provenance) -> Result<Job<'a>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Flag {
    /// All of [`StepwiseOptions`].
    Stepwise,
    Encoder,
    Exercises,
    ResNet,
    PaperSize,
    LogitBound,
    Words,
    OwlVit,
    Ablation,
    /// Both of [`Controls`].
    Controls,
    Reinforce,
}

pub struct Request<'a> {
    /// The weights file's.
    pub name: &'static str,
    pub data: &'a dyn TrainingData,
    pub seed: u64,
    pub device: Device,
    /// For the coached models and the program generator.
    pub syllabus: Syllabus,
    pub stepwise: StepwiseOptions,
    /// If there are any, a coached SNMN or MAC has the laboratory's small sizes, and is asked only these.
    pub exercises: &'a [Exercise],
    /// Whether to read through ResNet-50, and not ResNet-18.
    pub resnet_50: bool,
    /// Whether LG-NMN has its paper's 128 channels and grid of 20 × 20.
    pub paper_size: bool,
    pub logit_bound: Option<f32>,
    /// Its name in the paper, such as "C1".
    pub ablation: Option<String>,
    pub controls: Controls,
}

/// For LG-NMN as published: each takes away one of the argument's two routes into a module.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Controls {
    pub no_guidance: bool,
    pub no_argument_scaling: bool,
}

/// The options for SNMN and MAC. docs/training.md describes them.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct StepwiseOptions {
    pub no_hints: bool,
    pub given_questions: bool,
    /// One of the paper's sizes, by its number of steps.
    pub preset: Option<usize>,
    pub reasoning_steps: Option<usize>,
    pub capsules: Option<usize>,
    pub no_capsules: bool,
    pub masked_convolution: bool,
    pub hard_mask: bool,
    pub shared_mask: bool,
}

pub enum Job<'a> {
    Train(Box<dyn Learner + 'a>),
    /// For weights that are computed, and need no training.
    Done(Box<Weights>),
}

impl<'a> Request<'a> {
    /// With no options.
    pub fn new(name: &'static str, data: &'a dyn TrainingData, seed: u64, device: Device) -> Self {
        Self {
            name,
            data,
            seed,
            device,
            syllabus: Syllabus::Everyday,
            stepwise: StepwiseOptions::default(),
            exercises: &[],
            resnet_50: false,
            paper_size: false,
            logit_bound: None,
            ablation: None,
            controls: Controls::default(),
        }
    }

    /// Trains the model that `build` makes from this run's seed.
    pub(crate) fn job<O: Objective + 'a>(
        &self,
        objective: O,
        build: impl FnOnce(&mut Initializer) -> O::Model,
    ) -> Job<'a> {
        Job::Train(Box::new(Training { objective, model: build(&mut self.initializer()) }))
    }

    pub(crate) fn initializer(&self) -> Initializer {
        Initializer::new(self.seed, &self.device)
    }

    pub(crate) fn scenes(&self, provenance: &mut Provenance) -> Result<Vec<Scene>> {
        let (scenes, info) = self.data.scenes()?;
        provenance.recipe["data"] = info;
        Ok(scenes)
    }
}
