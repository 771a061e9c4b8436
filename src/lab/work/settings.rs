//! What the visitor chooses about a run.

use anyhow::Result;
use reasonscope_data::clevr::grammar::Exercise;
use reasonscope_models::architecture::Architecture;
use reasonscope_models::registry;
use reasonscope_models::training::recipe::Flag;
use serde::{Deserialize, Serialize};

/// The peak learning rate.
pub const RATE: f64 = 0.005;
pub const LENGTHS: [usize; 3] = [1200, 4000, 10_000];

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub model: String,
    /// Whether each step has targets of its own.
    pub is_coached: bool,
    pub exercises: Vec<Exercise>,
    pub seed: u32,
    pub steps: usize,
}

/// The models that have small sizes.
pub fn trainable() -> impl Iterator<Item = &'static Architecture> {
    registry::models().filter(|model| model.weights.recipe.flags.contains(&Flag::Exercises))
}

impl Default for Settings {
    /// The first model that needs nothing but answers, without its capsules.
    fn default() -> Self {
        let is_plainest = |model: &&Architecture| {
            model.weights.targets.len() == 1 && !model.capabilities.has_capsules
        };
        Self {
            model: trainable().find(is_plainest).expect("MAC is such a model").name().into(),
            is_coached: false,
            exercises: vec![Exercise::OneWord],
            seed: 1,
            steps: LENGTHS[0],
        }
    }
}

impl Settings {
    pub fn architecture(&self) -> Result<&'static Architecture> {
        registry::model(&self.model)
    }

    /// Of its weights after some steps.
    pub fn file_name(&self, step: usize) -> String {
        let coached = if self.is_coached { "-coached" } else { "" };
        format!("small-{}{coached}-seed{}-step{step}.safetensors", self.model, self.seed)
    }
}
