//! The program generator: an attention sequence-to-sequence model from words to a program
//! (Johnson et al. 2017, https://arxiv.org/abs/1705.03633; Akula et al. 2021).
//!
//! At each step the decoder attends to one word, and names a symbol from that word. Only symbols
//! that fit the open slot can be named, so every program is well typed.
//!
//! Shapes: T decoder steps, S words, W and H widths.

pub mod parse;
pub mod symbols;

use anyhow::Result;
use burn::module::Param;
use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::{log_softmax, relu};

use super::layers::{Initializer, indices, tensor, values};
use super::phrases::{PhraseEncoder, starts};
use super::question::{Lstm, Packing};
use super::weights::Weights;
use crate::input::sentence::Task;
use crate::input::vocabulary::{TOKENS, Token};
use parse::{CUES, Choice, Parse};
use symbols::{Built, SYMBOLS, Slot, build};

pub const NAME: &str = "program-generator";
/// The most modules that a program may have. CLEVR's longest has 25.
pub const MAX_MODULES: usize = 32;
/// An ordinal is two symbols, so a program can have more symbols than modules.
pub const MAX_SYMBOLS: usize = 40;

pub const WIDTH: usize = 64;
pub const DECODER: usize = 32;
pub const HIDDEN: usize = 96;
/// The logit of what cannot be chosen.
const BARRED: f32 = -1e4;

#[derive(Module, Debug)]
pub struct Generator {
    pub phrases: PhraseEncoder,
    /// `[slots, DECODER]`
    pub slot_embedding: Param<Tensor<2>>,
    pub decoder: Lstm,
    // These three add up to how a word suits a step.
    pub from_word: Linear,
    pub from_state: Linear,
    pub from_cues: Linear,
    pub word_scores: Linear,
    pub meaning: Linear,
    pub symbol_scores: Linear,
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

/// A sentence with the choices that make its program.
pub struct Parsed {
    pub task: Task,
    pub tokens: Vec<Token>,
    pub choices: Vec<Choice>,
}

impl Generator {
    pub fn new(init: &mut Initializer) -> Self {
        Self {
            phrases: PhraseEncoder::new(TOKENS, WIDTH, init),
            slot_embedding: init.noise([Slot::ALL.len(), DECODER], 1.0),
            decoder: Lstm::new(DECODER, DECODER, init),
            from_word: init.linear(WIDTH, HIDDEN, 0.7),
            from_state: init.linear(DECODER, HIDDEN, 1.5),
            from_cues: init.linear(CUES, HIDDEN, 3.0),
            word_scores: init.linear(HIDDEN, 1, 1.0),
            meaning: init.linear(HIDDEN + WIDTH, HIDDEN, 1.4),
            symbol_scores: init.linear(HIDDEN, SYMBOLS.len(), 0.3),
        }
    }

    pub fn load(weights: &Weights) -> Result<Self> {
        weights.expect_model(NAME)?;
        weights.load_into(Self::new(&mut Initializer::new(0, &Device::flex())))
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
            let fits = self.fits(keys.clone() + self.from_state.forward(memory[0].clone()), cues);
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

    /// The log probability of each choice of each sentence, given the choices before it.
    pub fn likelihoods(&self, batch: &[Parsed]) -> Tensor<1> {
        let sentences: Vec<&[Token]> = batch.iter().map(|parsed| &parsed.tokens[..]).collect();
        let words = self.phrases.forward(&sentences);
        let (device, longest) = (words.device(), sentences.iter().map(|s| s.len()).max());
        let (longest, lookup) = (longest.unwrap_or(1), |rows: Vec<usize>| indices(rows, &device));
        let replay = Replay::of(batch, &starts(&sentences));
        let packing = Packing::new(&replay.slots);
        let slot_at = |sentence: usize, time: usize| replay.slots[sentence][time] as usize;
        let states = self.decoder.run(self.slot_embedding.val(), &packing, slot_at);

        // A pair is one step with one word of its sentence.
        let steps = || replay.steps.iter();
        let pair_words = steps().flat_map(|step| step.words.clone()).collect();
        let pair_states = steps()
            .flat_map(|step| vec![packing.row(step.sentence, step.time); step.words.len()])
            .collect();
        let sums = self.from_word.forward(words.clone()).select(0, lookup(pair_words))
            + self.from_state.forward(states).select(0, lookup(pair_states));
        let fits = self.fits(sums, replay.cues.clone());
        let (pairs, scores) = (fits.dims()[0], self.word_scores.forward(fits.clone()));
        let padded = steps().flat_map(|step| {
            (0..longest)
                .map(|word| if word < step.words.len() { step.first_pair + word } else { pairs })
        });
        let scores = Tensor::cat(vec![scores, tensor(vec![BARRED], [1, 1], &device)], 0);
        let scores = scores.select(0, lookup(padded.collect())).reshape([-1, longest as isize]);

        let meanings = self.meanings(
            fits.select(0, lookup(steps().map(|s| s.first_pair + s.choice.word).collect())),
            words.select(0, lookup(steps().map(|s| s.words.start + s.choice.word).collect())),
            &replay.slots.concat(),
        );
        let chosen = |of: fn(Choice) -> usize| {
            lookup(steps().map(|step| of(step.choice)).collect()).unsqueeze_dim(1)
        };
        let of_word = log_softmax(scores, 1).gather(1, chosen(|choice| choice.word));
        (of_word + meanings.gather(1, chosen(|choice| choice.symbol))).flatten(0, 1)
    }

    /// `[pairs, H]`, from the word's and the state's parts, and `[pairs, CUES]`.
    fn fits(&self, sums: Tensor<2>, cues: Vec<f32>) -> Tensor<2> {
        let cues = tensor(cues, [sums.dims()[0], CUES], &sums.device());
        relu(sums + self.from_cues.forward(cues))
    }

    /// `[T, symbols]` log probabilities, from each step's chosen word.
    fn meanings(&self, fits: Tensor<2>, words: Tensor<2>, slots: &[Slot]) -> Tensor<2> {
        let hidden = relu(self.meaning.forward(Tensor::cat(vec![fits, words], 1)));
        let bars = slots.iter().flat_map(|slot| {
            SYMBOLS.iter().map(|&symbol| slot.filled_by(symbol).map_or(BARRED, |_| 0.0))
        });
        let bars = tensor(bars.collect(), [slots.len(), SYMBOLS.len()], &hidden.device());
        log_softmax(self.symbol_scores.forward(hidden) + bars, 1)
    }
}

/// What the decoder met at each step of some finished parses.
#[derive(Default)]
struct Replay {
    slots: Vec<Vec<Slot>>,
    steps: Vec<ReplayedStep>,
    /// `[pairs, CUES]`
    cues: Vec<f32>,
}

struct ReplayedStep {
    sentence: usize,
    time: usize,
    words: std::ops::Range<usize>,
    first_pair: usize,
    choice: Choice,
}

impl Replay {
    fn of(batch: &[Parsed], starts: &[usize]) -> Self {
        let mut replay = Self::default();
        for (sentence, Parsed { task, tokens, choices }) in batch.iter().enumerate() {
            let (mut parse, mut slots) = (Parse::new(*task), Vec::new());
            for (time, &choice) in choices.iter().enumerate() {
                let words = starts[sentence]..starts[sentence] + tokens.len();
                let first_pair = replay.cues.len() / CUES;
                replay.steps.push(ReplayedStep { sentence, time, words, first_pair, choice });
                replay.cues.extend((0..tokens.len()).flat_map(|word| parse.cues(word)));
                slots.extend(parse.slot());
                parse.choose(choice);
            }
            replay.slots.push(slots);
        }
        replay
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::random::Random;

    #[test]
    fn a_batch_scores_choices_as_decoding_made_them() {
        let generator = Generator::new(&mut Initializer::new(0, &Device::flex()));
        let (mut random, mut batch, mut expected) = (Random::new(0, 0), Vec::new(), Vec::new());
        for (task, tokens) in [(Task::Answer, vec![3, 1, 4]), (Task::Refer, vec![9, 2, 6, 5, 3, 5])]
        {
            let Decoding { choices, probabilities, .. } =
                generator.decode(task, &tokens, |chances| random.pick_place(chances));
            expected.extend(probabilities);
            batch.push(Parsed { task, tokens, choices });
        }
        let scored = values(generator.likelihoods(&batch));
        assert_eq!(scored.len(), expected.len());
        assert!(scored.iter().zip(expected).all(|(a, b)| (a - b.ln()).abs() < 1e-3));
    }
}
