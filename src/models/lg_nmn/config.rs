//! The sizes and options that an execution engine is built with.

use serde::{Deserialize, Serialize};

use crate::input::vocabulary::TOKENS;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LgConfig {
    /// D
    pub width: usize,
    /// How much of the vocabulary the model knows.
    pub tokens: usize,
    pub ablation: Option<Ablation>,
}

impl Default for LgConfig {
    fn default() -> Self {
        Self { width: 32, tokens: TOKENS, ablation: None }
    }
}

/// The paper's five, all of CoSAtt.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Ablation {
    /// Plain convolutions, whose activations the guidance scales
    C1,
    /// Guidance from the argument alone
    C2,
    /// Guidance without the image
    C3,
    /// Guidance without the query
    C4,
    /// Guidance without the argument
    C5,
}

impl LgConfig {
    pub fn guides_by_image(&self) -> bool {
        !matches!(self.ablation, Some(Ablation::C2 | Ablation::C3))
    }

    pub fn guides_by_query(&self) -> bool {
        !matches!(self.ablation, Some(Ablation::C2 | Ablation::C4))
    }

    pub fn guides_by_argument(&self) -> bool {
        self.ablation != Some(Ablation::C5)
    }
}
