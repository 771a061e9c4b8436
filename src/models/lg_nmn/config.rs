//! The sizes and options that an execution engine is built with.

use reasonscope_core::input::vocabulary::CLEVR_TOKENS;
use reasonscope_data::clevr::syllabus::Syllabus;
use serde::{Deserialize, Serialize};
use strum::EnumString;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LgConfig {
    /// D
    pub width: usize,
    /// How much of the vocabulary the model knows.
    pub tokens: usize,
    pub ablation: Option<Ablation>,
    #[serde(default, skip_serializing_if = "Syllabus::is_clevr")]
    pub syllabus: Syllabus,
}

impl Default for LgConfig {
    fn default() -> Self {
        Self { width: 32, tokens: CLEVR_TOKENS, ablation: None, syllabus: Syllabus::Clevr }
    }
}

impl LgConfig {
    #[cfg(feature = "train")]
    pub fn of(syllabus: Syllabus) -> Self {
        Self { syllabus, tokens: syllabus.tokens(), ..Self::default() }
    }
}

/// Where LG-Conv's guidance comes from. A model's name says which.
#[derive(Clone, Copy, Debug, PartialEq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Variant {
    /// Co-salient attention: the objects and the words attend to each other.
    LgCosatt,
    /// Bi-salient attention: each is read alone.
    LgBisatt,
    /// No guidance.
    Iep,
}

/// The paper's five, all of CoSAtt.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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

/// Which of its three sources the guidance keeps, with an ablation or with none.
impl Ablation {
    pub fn keeps_image(ablation: Option<Self>) -> bool {
        !matches!(ablation, Some(Self::C2 | Self::C3))
    }

    pub fn keeps_query(ablation: Option<Self>) -> bool {
        !matches!(ablation, Some(Self::C2 | Self::C4))
    }

    pub fn keeps_argument(ablation: Option<Self>) -> bool {
        ablation != Some(Self::C5)
    }
}
