//! The query generator: at each step, which module to run and which words to hand it.

use burn::module::Param;
use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::{relu, softmax};

use super::kind::MODULES;
use crate::models::layers::{Initializer, unit};
use crate::models::question::{EMBEDDING, EncodedQuestions, HIDDEN};

pub const WIDTH: usize = 2 * HIDDEN;
/// Word scores are this times a cosine. Unbounded scores saturate early in training.
pub const WORD_SHARPNESS: f32 = 10.0;

#[derive(Module, Debug)]
pub struct Controller {
    /// Each step's own view of the question, side by side.
    pub per_step: Linear,
    /// `[1, EMBEDDING]`
    pub first_query_bias: Param<Tensor<2>>,
    pub intent: Linear,
    pub module_choice: Linear,
}

pub struct Plan {
    /// `[questions, steps, MODULES]`
    pub module_logits: Tensor<3>,
    /// `[questions, steps, words]`
    pub word_attention: Tensor<3>,
    /// `[questions, steps, EMBEDDING]`: the attended words' embeddings, averaged.
    pub queries: Tensor<3>,
}

impl Controller {
    pub fn new(steps: usize, init: &mut Initializer) -> Self {
        Self {
            per_step: init.linear(WIDTH, steps * WIDTH, 2.0),
            first_query_bias: init.noise([1, EMBEDDING], 0.3),
            intent: init.linear(WIDTH + EMBEDDING, WIDTH, 1.0),
            module_choice: init.linear(WIDTH, MODULES, 1.0),
        }
    }

    pub fn forward(&self, questions: &EncodedQuestions) -> Plan {
        let views = relu(self.per_step.forward(questions.summary.clone())).split(WIDTH, 1);
        let states = unit(questions.states.clone()).swap_dims(1, 2); // [questions, WIDTH, words]
        let padding = questions.padding.clone().unsqueeze_dim::<3>(1);
        let mut query = self.first_query_bias.val().expand([states.dims()[0], EMBEDDING]);

        let (mut intents, mut word_attention, mut queries) = (Vec::new(), Vec::new(), Vec::new());
        for view in views {
            let intent =
                self.intent.forward(Tensor::cat(vec![view, query], 1)).unsqueeze_dim::<3>(1);
            let scores = (unit(intent.clone()) * WORD_SHARPNESS).matmul(states.clone());
            let attention = softmax(scores + padding.clone(), 2); // [questions, 1, words]
            let attended = attention.clone().matmul(questions.embeddings.clone());
            query = attended.clone().squeeze_dim(1);
            intents.push(intent);
            word_attention.push(attention);
            queries.push(attended);
        }
        Plan {
            module_logits: self.module_choice.forward(Tensor::cat(intents, 1)),
            word_attention: Tensor::cat(word_attention, 1),
            queries: Tensor::cat(queries, 1),
        }
    }
}
