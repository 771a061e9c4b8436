//! A sentence -> a program, by the program generator on either backend.

use anyhow::{Result, ensure};

use crate::gpu::{Gpu, GpuGenerator};
use crate::input::sentence::{Sentence, Task};
use crate::input::spelling::Correction;
use crate::input::vocabulary::{TOKENS, Token};
use crate::models::generator::symbols::Built;
use crate::models::generator::{Generator, MAX_MODULES};
use crate::models::reasoner::{largest, row};
use crate::models::weights::Weights;
use crate::world::program::Program;

pub struct Reader {
    pub(super) generator: Generator,
    pub(super) shaders: Option<GpuGenerator>,
}

/// What the generator made of a sentence.
#[derive(Clone)]
pub struct Reading {
    pub words: Vec<String>,
    pub corrections: Vec<Correction>,
    pub tokens: Vec<Token>,
    pub program: Program,
    /// For each node, the attention that wrote it. None for a node that follows from the types.
    pub word_attention: Vec<Option<Vec<f32>>>,
    /// Whether some step chose each word.
    pub is_read: Vec<bool>,
    /// The probability of the whole program.
    pub confidence: f32,
}

impl Reader {
    pub fn new(weights: &Weights, gpu: Option<&Gpu>) -> Result<Self> {
        let generator = Generator::load(weights)?;
        Ok(Self { shaders: gpu.map(|gpu| GpuGenerator::new(gpu, &generator)), generator })
    }

    pub async fn read(&self, sentence: Sentence, task: Task) -> Result<Reading> {
        let tokens = sentence.tokens(TOKENS);
        let decoding = match &self.shaders {
            Some(shaders) => shaders.decode(task, &tokens).await?,
            None => self.generator.decode(task, &tokens, |chances| largest(chances).0),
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
        Ok(Reading {
            word_attention: sources.into_iter().map(attention).collect(),
            is_read: (0..tokens.len())
                .map(|word| decoding.choices.iter().any(|c| c.word == word))
                .collect(),
            confidence: decoding.probabilities.iter().product(),
            words: sentence.words,
            corrections: sentence.corrections,
            tokens,
            program,
        })
    }
}

impl Reading {
    /// A sentence whose program is known, and so was not read.
    pub fn given(sentence: Sentence, program: Program) -> Result<Self> {
        let (tokens, nodes) = (sentence.tokens(TOKENS), program.nodes().len());
        ensure!(nodes <= MAX_MODULES, TooLong);
        let (word_attention, is_read) = (vec![None; nodes], vec![true; tokens.len()]);
        Ok(Self {
            words: sentence.words,
            corrections: sentence.corrections,
            tokens,
            program,
            word_attention,
            is_read,
            confidence: 1.0,
        })
    }
}

/// The one way in which reading can fail that is not the backend's fault.
#[derive(Debug)]
pub struct TooLong;

impl std::fmt::Display for TooLong {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "the program is too long: the limit is {MAX_MODULES} modules, so use fewer words"
        )
    }
}

impl std::error::Error for TooLong {}
