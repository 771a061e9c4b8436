//! The options of `train` that shape SNMN or MAC.

use clap::{Args, ValueEnum};
use reasonscope_data::clevr::grammar::Exercise;
use reasonscope_models::training::recipe;

#[derive(Args)]
pub struct StepwiseOptions {
    /// Leave out the per-step losses that the paper does not have
    #[arg(long)]
    no_hints: bool,
    /// Ask the data folder's own questions, not made-up ones
    #[arg(long)]
    given_questions: bool,
    /// One of the paper's sizes, by its T: 4, 6 or 12 for MAC, 9 for SNMN
    #[arg(long)]
    preset: Option<Preset>,
    /// Train the laboratory's small model, on one-word, counting, several-words, relation or same-as questions
    #[arg(long, value_name = "KIND,…", value_delimiter = ',', conflicts_with_all = ["preset", "given_questions"])]
    pub exercises: Vec<Exercise>,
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

impl StepwiseOptions {
    pub fn chosen(&self) -> recipe::StepwiseOptions {
        recipe::StepwiseOptions {
            no_hints: self.no_hints,
            given_questions: self.given_questions,
            preset: self.preset.map(|preset| preset as usize),
            reasoning_steps: self.reasoning_steps,
            capsules: self.capsules,
            no_capsules: self.no_capsules,
            masked_convolution: self.masked_convolution,
            hard_mask: self.hard_mask,
            shared_mask: self.shared_mask,
        }
    }
}
