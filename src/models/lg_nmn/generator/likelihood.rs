//! How likely the generator is to write given programs, for a whole batch at once.

use burn::prelude::*;
use burn::tensor::activation::log_softmax;
use reasonscope_core::input::sentence::Task;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_data::clevr::symbols::Slot;

use super::model::{BARRED, GeneratorNetwork, WIDTH};
use super::parse::{CUES, Choice, Parse};
use crate::nn::layers::{indices, tensor};
use crate::nn::lstm::Packing;
use crate::nn::phrases::model::starts;
use crate::training::losses::marks;

/// A sentence with the choices that make its program.
pub struct Parsed {
    pub task: Task,
    pub tokens: Vec<Token>,
    pub choices: Vec<Choice>,
}

impl GeneratorNetwork {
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
        let mut queries = self.from_state.forward(states);
        if let Some(layer) = &self.from_sentence {
            // A short sentence repeats its last word, which changes no maximum.
            let padded = sentences.iter().zip(starts(&sentences)).flat_map(|(sentence, start)| {
                (0..longest).map(move |word| start + word.min(sentence.len() - 1))
            });
            let by_sentence = words.clone().select(0, lookup(padded.collect()));
            let maxima =
                by_sentence.reshape([batch.len(), longest, WIDTH]).max_dim(1).squeeze_dim(1);
            let first_steps = (0..batch.len()).map(|sentence| packing.row(sentence, 0));
            let marks = marks(first_steps.map(|row| [row]), queries.dims()[0], &device);
            queries = queries + marks.transpose().matmul(layer.forward(maxima));
        }
        let sums = self.from_word.forward(words.clone()).select(0, lookup(pair_words))
            + queries.select(0, lookup(pair_states));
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
    use reasonscope_core::random::Random;
    use reasonscope_data::clevr::syllabus::Syllabus;

    use super::*;
    use crate::lg_nmn::generator::model::Decoding;
    use crate::nn::layers::{Initializer, values};

    #[test]
    fn a_batch_scores_choices_as_decoding_made_them() {
        let generator =
            GeneratorNetwork::new(Syllabus::Everyday, &mut Initializer::new(0, &Device::flex()));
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
