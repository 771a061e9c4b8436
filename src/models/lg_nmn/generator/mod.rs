//! A sentence -> a program, by the program generator on either backend.

pub mod gpu;
#[cfg(feature = "train")]
mod likelihood;
#[cfg(feature = "train")]
mod loss;
pub mod model;
pub mod parse;
#[cfg(feature = "train")]
mod transcript;

use anyhow::{Result, ensure};
use reasonscope_core::input::sentence::{Sentence, Task};
use reasonscope_core::math::{largest, row};
use reasonscope_data::clevr::parsed_query::{MAX_MODULES, ParsedQuery, TooLong};
use reasonscope_data::clevr::syllabus::Syllabus;
use reasonscope_data::clevr::symbols::Built;
use reasonscope_gpu::runtime::Gpu;

use self::gpu::GpuGenerator;
use self::model::GeneratorNetwork;
use crate::architecture::WeightsFile;
use crate::reasoner::Query;
use crate::weights::Weights;

pub static WEIGHTS: WeightsFile = WeightsFile {
    name: model::NAME,
    targets: &["programs", "the word that writes each of their symbols"],
    hints: &[],
    #[cfg(feature = "train")]
    recipe: loss::RECIPE,
};

/// LG-NMN's first half.
pub struct ProgramGenerator {
    pub(super) network: GeneratorNetwork,
    pub(super) shaders: Option<GpuGenerator>,
    /// Of the model that runs its programs.
    reader: Syllabus,
}

impl ProgramGenerator {
    /// Of its weights file.
    pub const NAME: &str = model::NAME;

    pub fn new(weights: &Weights, reader: Syllabus, gpu: Option<&Gpu>) -> Result<Self> {
        let network = GeneratorNetwork::load(weights)?;
        Ok(Self { shaders: gpu.map(|gpu| GpuGenerator::new(gpu, &network)), network, reader })
    }

    /// The query's own program, or else one that is written for it.
    pub(super) async fn program_for(&self, query: Query<'_>) -> Result<ParsedQuery> {
        match query.parsed {
            Some(given) => Ok(given.within(self.reader)),
            None => self.read(Sentence::parse(query.text)?, query.task).await,
        }
    }

    pub async fn read(&self, sentence: Sentence, task: Task) -> Result<ParsedQuery> {
        let tokens = sentence.tokens(self.network.syllabus.tokens());
        let decoding = match &self.shaders {
            Some(shaders) => shaders.decode(task, &tokens).await?,
            None => self.network.decode(task, &tokens, |chances| largest(chances).0),
        };
        let Built { program, sources } = decoding.program().ok_or(TooLong)?;
        ensure!(sources.len() <= MAX_MODULES, TooLong);

        let attention = |steps: Vec<usize>| {
            let share = |word: usize| {
                let shares = steps
                    .iter()
                    .map(|&step| row(&decoding.word_attention, step, decoding.choices.len())[word]);
                shares.sum::<f32>() / steps.len() as f32
            };
            (!steps.is_empty()).then(|| (0..tokens.len()).map(share).collect())
        };
        let parsed = ParsedQuery {
            word_attention: sources.into_iter().map(attention).collect(),
            is_read: (0..tokens.len())
                .map(|word| decoding.choices.iter().any(|c| c.word == word))
                .collect(),
            confidence: decoding.probabilities.iter().product(),
            sentence,
            tokens,
            program,
        };
        Ok(parsed.within(self.reader))
    }
}
