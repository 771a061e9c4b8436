//! The long short-term memory (Hochreiter & Schmidhuber 1997), over a batch of sentences.

use std::collections::BTreeSet;

use burn::module::Param;
use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::sigmoid;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_core::math::sort_by_number;
use reasonscope_simd::lstm::Recurrence;

use super::dense::Dense;
use super::fused::operation::{Fused, is_cpu};
use super::layers::{Initializer, indices, tanh};

/// The gates lie side by side: input, forget, output, candidate.
#[derive(Module, Debug)]
pub struct Lstm {
    pub from_word: Linear,
    /// `[hidden, 4 × hidden]`
    pub from_state: Param<Tensor<2>>,
}

impl Lstm {
    pub fn new(inputs: usize, hidden: usize, init: &mut Initializer) -> Self {
        let remembers = (0..4 * hidden).map(|unit| f32::from(unit / hidden == 1)).collect();
        Self {
            from_word: init.biased_linear(inputs, remembers, 1.0),
            from_state: init.noise([hidden, 4 * hidden], (hidden as f32).sqrt().recip()),
        }
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn work(&self, steps: usize) -> reasonscope_gpu::work::Work {
        reasonscope_gpu::work::table(self.from_state.dims().iter().product(), steps)
    }

    /// The next state and cell, each `[questions, hidden]`, from the word's part of the gates.
    pub fn step(&self, from_word: Tensor<2>, [state, cell]: [Tensor<2>; 2]) -> [Tensor<2>; 2] {
        let (hidden, gates) = (state.dims()[1], from_word + state.matmul(self.from_state.val()));
        let [input, forget, output, candidate] =
            [0, 1, 2, 3].map(|gate| gates.clone().narrow(1, gate * hidden, hidden));
        let cell = sigmoid(forget) * cell + sigmoid(input) * tanh(candidate);
        [sigmoid(output) * tanh(cell.clone()), cell]
    }

    /// The state after every word of every question, in the packing's order: `[words, hidden]`.
    pub fn run(
        &self,
        embeddings: Tensor<2>,
        packing: &Packing,
        token_at: impl Fn(usize, usize) -> Token,
    ) -> Tensor<2> {
        let device = embeddings.device();
        let reading = packing.active.iter().enumerate();
        let tokens = Vec::from_iter(
            reading
                .flat_map(|(time, &active)| {
                    packing.order[..active].iter().map(move |&question| (question, time))
                })
                .map(|(question, time)| token_at(question, time)),
        );
        // A word's part of the gates depends on nothing else, so each token's is worked out once.
        let known = Vec::from_iter(BTreeSet::from_iter(tokens.iter().copied()));
        let from_token =
            self.from_word.apply(embeddings.select(0, indices(known.clone(), &device)));
        let rows = tokens.iter().map(|token| known.partition_point(|other| other < token));
        match is_cpu(&device) {
            true => self.recur_fused(from_token, rows.collect(), &packing.active),
            false => self.recur(from_token, rows.collect(), &packing.active),
        }
    }

    /// `rows` of `from_token` are the words' parts of the gates, and `active` of them are read at a time.
    fn recur(&self, from_token: Tensor<2>, rows: Vec<usize>, active: &[usize]) -> Tensor<2> {
        let (device, hidden) = (from_token.device(), self.from_state.dims()[0]);
        let mut rows = rows.into_iter();
        let mut memory = [(); 2].map(|()| Tensor::zeros([active[0], hidden], &device));
        let mut states = Vec::new();
        for &active in active {
            let from_word =
                from_token.clone().select(0, indices(rows.by_ref().take(active), &device));
            memory = self.step(from_word, memory.map(|rows| rows.narrow(0, 0, active)));
            states.push(memory[0].clone());
        }
        Tensor::cat(states, 0)
    }

    fn recur_fused(&self, from_token: Tensor<2>, rows: Vec<usize>, active: &[usize]) -> Tensor<2> {
        let shape @ [_, hidden] = [rows.len(), self.from_state.dims()[0]];
        Recurrence::new(rows, active, hidden).run([from_token, self.from_state.val()], shape)
    }
}

/// Orders questions longest first, so that the batch shrinks as they end and no work goes on padding.
pub struct Packing {
    order: Vec<usize>,
    /// Each question's place in `order`.
    rank: Vec<usize>,
    /// How many questions are still being read at each time.
    active: Vec<usize>,
    /// The first row of each time.
    starts: Vec<usize>,
}

impl Packing {
    pub fn new<Word>(questions: &[Vec<Word>]) -> Self {
        let mut order: Vec<usize> = (0..questions.len()).collect();
        sort_by_number(&mut order, |&question| -(questions[question].len() as f32));
        let mut rank = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &question)| rank[question] = place);
        let active = (0..).map(|time| questions.iter().filter(|words| words.len() > time).count());
        let active = Vec::from_iter(active.take_while(|&count| count > 0));
        let starts = (0..active.len()).map(|time| active[..time].iter().sum()).collect();
        Self { order, rank, active, starts }
    }

    pub fn row(&self, question: usize, time: usize) -> usize {
        self.starts[time] + self.rank[question]
    }
}

#[cfg(all(test, feature = "train"))]
mod tests {
    use super::*;
    use crate::nn::fused::testing::{assert_twins, initializer};

    #[test]
    fn the_fused_recurrence_has_the_same_values_and_gradients() {
        let mut init = initializer();
        let (lstm, from_token) = (Lstm::new(3, 21, &mut init), init.noise([4, 84], 1.0).val());
        let (rows, active) = (vec![0, 3, 1, 1, 2, 0, 3, 3, 1], [3, 3, 2, 1]);
        assert_twins(
            lstm.recur_fused(from_token.clone(), rows.clone(), &active),
            lstm.recur(from_token.clone(), rows, &active),
            |gradients| {
                let inputs = [from_token.clone(), lstm.from_state.val()];
                inputs.map(|input| input.grad(gradients).unwrap().flatten(0, 1)).into()
            },
        );
    }
}
