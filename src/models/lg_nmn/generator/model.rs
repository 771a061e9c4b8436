//! The program generator: an attention sequence-to-sequence model from words to a program
//! (Johnson et al. 2017, https://arxiv.org/abs/1705.03633; Akula et al. 2021).
//!
//! At each step the decoder attends to one word, and names a symbol from that word. Only symbols
//! that fit the open slot can be named, so every program is well typed.
//!
//! Shapes: T decoder steps, S words, W and H widths.

use anyhow::Result;
use burn::module::Param;
use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::{log_softmax, relu};
use reasonscope_core::input::sentence::Task;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_data::clevr::syllabus::Syllabus;
use reasonscope_data::clevr::symbols::{Built, SYMBOLS, Slot, Symbol, build};

use super::parse::{CUES, Choice, Parse};
use crate::nn::layers::{Initializer, tensor, values};
use crate::nn::lstm::Lstm;
use crate::nn::phrases::model::PhraseEncoder;
use crate::weights::Weights;

pub const NAME: &str = "program-generator";
/// An ordinal is two symbols, so a program can have more symbols than modules.
pub const MAX_SYMBOLS: usize = 40;

pub const WIDTH: usize = 64;
pub const DECODER: usize = 32;
pub const HIDDEN: usize = 96;
/// The logit of what cannot be chosen.
pub const BARRED: f32 = -1e4;

#[derive(Module, Debug)]
pub struct GeneratorNetwork {
    pub phrases: PhraseEncoder,
    /// `[slots, DECODER]`
    pub slot_embedding: Param<Tensor<2>>,
    pub decoder: Lstm,
    // These three add up to how a word suits a step.
    pub from_word: Linear,
    pub from_state: Linear,
    pub from_cues: Linear,
    /// For the first step alone, which must tell "is the ball red?" from "are the cube and the ball
    /// red?". It reads each channel's maximum over the words.
    pub from_sentence: Option<Linear>,
    pub word_scores: Linear,
    pub meaning: Linear,
    pub symbol_scores: Linear,
    #[module(skip)]
    pub syllabus: Syllabus,
}

/// What either backend hands back for one sentence.
pub struct Decoding {
    pub choices: Vec<Choice>,
    /// False if the program was cut off at [`MAX_SYMBOLS`].
    pub is_complete: bool,
    /// `[T, S]`
    pub word_attention: Vec<f32>,
    /// `[T]`: the probability of each step's word and symbol together.
    pub probabilities: Vec<f32>,
}

impl Decoding {
    /// None if it was cut off.
    pub fn program(&self) -> Option<Built> {
        let symbols = self.choices.iter().map(|choice| SYMBOLS[choice.symbol]);
        self.is_complete.then(|| build(&Vec::from_iter(symbols)))
    }
}

impl GeneratorNetwork {
    pub fn new(syllabus: Syllabus, init: &mut Initializer) -> Self {
        Self {
            phrases: PhraseEncoder::new(syllabus.tokens(), WIDTH, init),
            slot_embedding: init.noise([Slot::of(syllabus).len(), DECODER], 1.0),
            decoder: Lstm::new(DECODER, DECODER, init),
            from_word: init.linear(WIDTH, HIDDEN, 0.7),
            from_state: init.linear(DECODER, HIDDEN, 1.5),
            from_cues: init.linear(CUES, HIDDEN, 3.0),
            from_sentence: (!syllabus.is_clevr()).then(|| init.linear(WIDTH, HIDDEN, 0.2)),
            word_scores: init.linear(HIDDEN, 1, 1.0),
            meaning: init.linear(HIDDEN + WIDTH, HIDDEN, 1.4),
            symbol_scores: init.linear(HIDDEN, Symbol::count(syllabus), 0.3),
            syllabus,
        }
    }

    pub fn load(weights: &Weights) -> Result<Self> {
        weights.expect_model(NAME)?;
        let syllabus = weights.provenance.syllabus();
        weights.load(|init| Self::new(syllabus, init))
    }

    /// Those that it can name.
    pub fn symbols(&self) -> &'static [Symbol] {
        &SYMBOLS[..self.symbol_scores.weight.dims()[1]]
    }

    /// Writes a program step by step. `pick` chooses among probabilities.
    pub fn decode(
        &self,
        task: Task,
        tokens: &[Token],
        mut pick: impl FnMut(&[f32]) -> usize,
    ) -> Decoding {
        let words = self.phrases.forward(&[tokens]);
        let (device, keys) = (words.device(), self.from_word.forward(words.clone()));
        let from_slot = self.decoder.from_word.forward(self.slot_embedding.val());
        let mut memory = [(); 2].map(|()| Tensor::zeros([1, DECODER], &device));
        let (mut parse, mut word_attention, mut probabilities) =
            (Parse::new(task), Vec::new(), Vec::new());
        while let Some(slot) = parse.slot().filter(|_| parse.choices.len() < MAX_SYMBOLS) {
            memory = self.decoder.step(from_slot.clone().narrow(0, slot as usize, 1), memory);
            let cues = (0..tokens.len()).flat_map(|word| parse.cues(word)).collect();
            let mut query = self.from_state.forward(memory[0].clone());
            if let Some(layer) = self.from_sentence.as_ref().filter(|_| parse.choices.is_empty()) {
                query = query + layer.forward(words.clone().max_dim(0));
            }
            let fits = self.fits(keys.clone() + query, cues);
            let attention = values(log_softmax(self.word_scores.forward(fits.clone()), 0).exp());
            let word = pick(&attention);
            let [fit, state] = [fits, words.clone()].map(|rows| rows.narrow(0, word, 1));
            let meanings = values(self.meanings(fit, state, &[slot]).exp());
            let symbol = pick(&meanings);
            probabilities.push(attention[word] * meanings[symbol]);
            word_attention.extend(attention);
            parse.choose(Choice { word, symbol });
        }
        let is_complete = parse.slot().is_none();
        Decoding { choices: parse.choices, is_complete, word_attention, probabilities }
    }

    /// `[pairs, H]`, from the word's and the state's parts, and `[pairs, CUES]`.
    pub(super) fn fits(&self, sums: Tensor<2>, cues: Vec<f32>) -> Tensor<2> {
        let cues = tensor(cues, [sums.dims()[0], CUES], &sums.device());
        relu(sums + self.from_cues.forward(cues))
    }

    /// `[T, symbols]` log probabilities, from each step's chosen word.
    pub(super) fn meanings(&self, fits: Tensor<2>, words: Tensor<2>, slots: &[Slot]) -> Tensor<2> {
        let hidden = relu(self.meaning.forward(Tensor::cat(vec![fits, words], 1)));
        let bars = slots.iter().flat_map(|slot| {
            self.symbols().iter().map(|&symbol| slot.filled_by(symbol).map_or(BARRED, |_| 0.0))
        });
        let bars = tensor(bars.collect(), [slots.len(), self.symbols().len()], &hidden.device());
        log_softmax(self.symbol_scores.forward(hidden) + bars, 1)
    }
}
