//! A sentence, with the program that was written for it.

use anyhow::{Result, ensure};
use reasonscope_core::input::sentence::Sentence;
use reasonscope_core::input::vocabulary::{TOKENS, Token, UNKNOWN};

use super::program::{Function, Program};
use super::report::Report;
use super::syllabus::Syllabus;

/// The most modules that a program may have. CLEVR's longest has 25.
pub const MAX_MODULES: usize = 32;

/// What the program generator made of a sentence.
#[derive(Clone)]
pub struct ParsedQuery {
    pub sentence: Sentence,
    pub tokens: Vec<Token>,
    pub program: Program,
    /// For each node, the attention that wrote it. None for a node that follows from the types.
    pub word_attention: Vec<Option<Vec<f32>>>,
    /// Whether some step chose each word.
    pub is_read: Vec<bool>,
    /// The probability of the whole program.
    pub confidence: f32,
}

impl ParsedQuery {
    /// A sentence whose program is known, and so was not read.
    pub fn given(sentence: Sentence, program: Program) -> Result<Self> {
        let (tokens, nodes) = (sentence.tokens(TOKENS), program.nodes().len());
        ensure!(nodes <= MAX_MODULES, TooLong);
        let (word_attention, is_read) = (vec![None; nodes], vec![true; tokens.len()]);
        Ok(Self { sentence, tokens, program, word_attention, is_read, confidence: 1.0 })
    }

    /// For a model that knows only a syllabus's words and functions. If a function must give way to
    /// one that means something else, there is no confidence in the program.
    pub fn within(&self, syllabus: Syllabus) -> Self {
        use Function::{Hidden, Majority};
        let keeps_its_sense = |node: &&Program| {
            node.function.syllabus() <= syllabus
                || matches!(node.function, Hidden | Majority(_))
                || matches!(node.function, Function::Report(Report::Name | Report::Values(_)))
        };
        let is_faithful = self.program.nodes().iter().all(keeps_its_sense);
        let known = self.sentence.tokens(syllabus.tokens()).into_iter().zip(&self.tokens);
        Self {
            tokens: known
                .map(|(known, &read)| if read == UNKNOWN { read } else { known })
                .collect(),
            program: self.program.within(syllabus),
            confidence: self.confidence * f32::from(is_faithful),
            ..self.clone()
        }
    }
}

/// The one way in which parsing can fail that is not the backend's fault.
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
