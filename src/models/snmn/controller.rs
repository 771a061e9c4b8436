//! The query generator: at each step, which module to run and which words to hand it.

use burn::module::Param;
use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::relu;

use crate::nn::layers::Initializer;
use crate::nn::question::EncodedQuestions;
use crate::stepwise::config::Config;
use crate::stepwise::module_kind::MODULES;

#[derive(Module, Debug)]
pub struct Controller {
    /// Each step's own view of the question, side by side.
    pub per_step: Linear,
    /// `[1, embedding]`
    pub first_query_bias: Param<Tensor<2>>,
    pub intent: Linear,
    pub module_choice: Linear,
}

pub struct Plan {
    /// `[questions, steps, MODULES]`
    pub module_logits: Tensor<3>,
    /// u, `[questions, steps, context]`
    pub intents: Tensor<3>,
    /// `[questions, steps, words]`
    pub word_attention: Tensor<3>,
    /// `[questions, steps, embedding]`: the attended words' embeddings, averaged.
    pub queries: Tensor<3>,
}

impl Controller {
    pub fn new(config: &Config, init: &mut Initializer) -> Self {
        let (&Config { steps, embedding, .. }, context) = (config, config.context());
        Self {
            per_step: init.linear(context, steps * context, 2.0),
            first_query_bias: init.noise([1, embedding], 0.3),
            intent: init.linear(context + embedding, context, 1.0),
            module_choice: init.linear(context, MODULES, 1.0),
        }
    }

    pub fn forward(&self, questions: &EncodedQuestions) -> Plan {
        let [count, context] = questions.summary.dims();
        let views = relu(self.per_step.forward(questions.summary.clone())).split(context, 1);
        let mut query = self.first_query_bias.val().expand([count as i32, -1]);

        let (mut intents, mut word_attention, mut queries) = (Vec::new(), Vec::new(), Vec::new());
        for view in views {
            let intent =
                self.intent.forward(Tensor::cat(vec![view, query], 1)).unsqueeze_dim::<3>(1);
            let attention = questions.attend(intent.clone()); // [questions, 1, words]
            let attended = attention.clone().matmul(questions.embeddings.clone());
            query = attended.clone().squeeze_dim(1);
            intents.push(intent);
            word_attention.push(attention);
            queries.push(attended);
        }
        let intents = Tensor::cat(intents, 1);
        Plan {
            module_logits: self.module_choice.forward(intents.clone()),
            intents,
            word_attention: Tensor::cat(word_attention, 1),
            queries: Tensor::cat(queries, 1),
        }
    }
}
