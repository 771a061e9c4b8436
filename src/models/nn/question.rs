//! The question encoder: word embeddings and a bidirectional LSTM.

use burn::module::Param;
use burn::prelude::*;
use burn::tensor::activation::softmax;
use reasonscope_core::input::vocabulary::Token;

use super::blocks::BlockLayout;
use super::layers::{Initializer, indices, unit};
use super::lstm::{Lstm, Packing};
use crate::recording::record;

/// Word scores are this times a cosine. Unbounded scores saturate early in training.
pub const WORD_SHARPNESS: f32 = 10.0;

#[derive(Module, Debug)]
pub struct QuestionEncoder {
    /// `[tokens, embedding]`
    pub embedding: Param<Tensor<2>>,
    /// Reading forwards, and reading backwards.
    pub directions: Vec<Lstm>,
}

/// The words of a batch of questions, one question after another.
pub struct Words {
    /// `[words, embedding]`
    pub embeddings: Tensor<2>,
    /// `[words, 2 × hidden]`: each word in its context.
    pub states: Tensor<2>,
    /// `[questions, 2 × hidden]`: each direction's last state.
    pub summary: Tensor<2>,
}

/// A batch of questions, padded to the longest.
pub struct EncodedQuestions {
    /// `[questions, words, embedding]`
    pub embeddings: Tensor<3>,
    /// `[questions, words, 2 × hidden]`: each word in its context.
    pub states: Tensor<3>,
    /// `[questions, 2 × hidden]`: each direction's last state.
    pub summary: Tensor<2>,
    /// `[questions, words, 2 × hidden]`: the states at length one.
    directions: Tensor<3>,
    /// `[questions, 1, words]`: zero on words and very negative on padding.
    padding: Tensor<3>,
}

impl EncodedQuestions {
    /// `[questions, intents, 2 × hidden]` -> `[questions, intents, words]`, summing to one.
    pub fn attend(&self, intents: Tensor<3>) -> Tensor<3> {
        let scores =
            (unit(intents) * WORD_SHARPNESS).matmul(self.directions.clone().swap_dims(1, 2));
        softmax(scores + self.padding.clone(), 2)
    }
}

impl Words {
    pub fn recorded(self) -> Self {
        record("word_embeddings", &self.embeddings);
        record("word_states", &self.states);
        record("question", &self.summary);
        self
    }
}

impl QuestionEncoder {
    pub fn new(tokens: usize, embedding: usize, hidden: usize, init: &mut Initializer) -> Self {
        Self {
            embedding: init.noise([tokens, embedding], 1.0),
            directions: [(); 2].map(|()| Lstm::new(embedding, hidden, init)).into(),
        }
    }

    /// No question may be empty.
    pub fn read(&self, questions: &[Vec<Token>]) -> Words {
        let table = self.embedding.val();
        let (device, packing) = (table.device(), Packing::new(questions));
        let last = |question: usize| questions[question].len() - 1;
        let words = || (0..questions.len()).flat_map(|q| (0..=last(q)).map(move |word| (q, word)));

        let (mut states, mut summary) = (Vec::new(), Vec::new());
        for (lstm, backwards) in self.directions.iter().zip([false, true]) {
            // Its own inverse: the time at which a word is read, and the word read at a time.
            let turn = |q: usize, at: usize| if backwards { last(q) - at } else { at };
            let packed = lstm.run(table.clone(), &packing, |q, time| questions[q][turn(q, time)]);
            let finals = (0..questions.len()).map(|q| packing.row(q, last(q)));
            summary.push(packed.clone().select(0, indices(finals, &device)));
            let rows = words().map(|(q, word)| packing.row(q, turn(q, word)));
            states.push(packed.select(0, indices(rows, &device)));
        }
        Words {
            embeddings: table.select(0, indices(questions.concat(), &device)),
            states: Tensor::cat(states, 1),
            summary: Tensor::cat(summary, 1),
        }
    }

    /// As [`read`](Self::read), padded to the longest question.
    pub fn forward(&self, questions: &[Vec<Token>]) -> EncodedQuestions {
        let Words { embeddings, states, summary } = self.read(questions).recorded();
        let lengths = Vec::from_iter(questions.iter().map(Vec::len));
        let (device, layout) = (states.device(), BlockLayout::new(&lengths));
        let padded = |words| layout.padded(words, &Vec::from_iter(0..questions.len()));
        let states = padded(states);
        EncodedQuestions {
            embeddings: padded(embeddings),
            directions: unit(states.clone()),
            states,
            summary,
            padding: layout.padding(&device).unsqueeze_dim(1),
        }
    }
}

/// The shaders' `Question`: how many words, then their tokens.
pub fn question_buffer(tokens: &[Token]) -> Vec<u32> {
    [&[tokens.len()], tokens].concat().iter().map(|&number| number as u32).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_reads_the_same_alone_and_in_a_batch() {
        let encoder = QuestionEncoder::new(10, 8, 6, &mut Initializer::new(0, &Device::flex()));
        let alone = encoder.forward(&[vec![3, 1, 4]]);
        let batch = encoder.forward(&[vec![2], vec![3, 1, 4], vec![8, 7, 6, 5, 4]]);
        let states = (alone.states - batch.states.narrow(0, 1, 1).narrow(1, 0, 3)).abs().max();
        let summary = (alone.summary - batch.summary.narrow(0, 1, 1)).abs().max();
        assert!((states + summary).into_scalar::<f32>() < 1e-5);
    }
}
