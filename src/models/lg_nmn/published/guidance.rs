//! The guidance encoders, which make LG-Conv's g from the image, the sentence and a module's argument.
//!
//! ```text
//! g_i = W (f_i ⊙ β) ⊙ β′        [β; β′] = σ(L [sentence; argument])
//! ```
//!
//! In BiSAtt, f is a convolution of the image, so the text only chooses among its channels. In CoSAtt,
//! the cells and the words first attend to each other.
//!
//! Shapes: N cells, S words, M nodes of a program, D channels of a map, E of the guidance.

use burn::module::Param;
use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::sigmoid;
use reasonscope_core::input::vocabulary::{Token, UNKNOWN};
use reasonscope_data::clevr::program::Function;

use super::config::GuidanceConfig;
use super::convolution::{Finish, Kernel, filter};
use super::inventory::{argument_rows, look_up};
use crate::lg_nmn::config::Ablation;
use crate::lg_nmn::guidance::GUIDES;
use crate::nn::dense::Dense;
use crate::nn::fused::activation::softmax;
use crate::nn::layers::{Initializer, relu};
use crate::nn::question::{QuestionEncoder, Words};

#[derive(Module, Debug)]
pub struct Guidance {
    pub sentence: QuestionEncoder,
    /// `[arguments, E]`
    pub argument_embedding: Param<Tensor<2>>,
    /// 3 × 3, from D to E.
    pub filters: Linear,
    pub co_attention: Option<CoAttention>,
    /// Makes β and β′.
    pub gates: Linear,
    /// W, `[E, GUIDES]`. A bias would cancel in G.
    pub guide: Param<Tensor<2>>,
    /// Ablation C1's alone: from g, a gain for each hidden channel.
    pub gains: Option<Linear>,
    #[module(skip)]
    pub config: GuidanceConfig,
}

#[derive(Module, Debug)]
pub struct CoAttention {
    pub words: Linear,
    pub fuse: Linear,
}

/// One sentence, as the LSTM read it.
pub struct Reading {
    /// `[S, 2 × E]` and `[1, 2 × E]`
    states: Tensor<2>,
    summary: Tensor<2>,
}

impl Guidance {
    pub fn new(config: GuidanceConfig, channels: usize, init: &mut Initializer) -> Self {
        let GuidanceConfig { co_attends, width, tokens, ablation } = config;
        Self {
            sentence: QuestionEncoder::new(tokens, width, width, init),
            argument_embedding: init.noise([argument_rows(), width], 1.0),
            filters: filter(channels, width, 0.8, init),
            co_attention: co_attends.then(|| CoAttention {
                words: init.linear(2 * width, width, 2.0),
                fuse: init.linear(4 * width, width, 1.4),
            }),
            gates: init.linear(3 * width, width + GUIDES, 1.4),
            // Large guides would close the kernel, and equal ones give it no gradient.
            guide: init.noise([width, GUIDES], (width as f32).sqrt().recip()),
            gains: (ablation == Some(Ablation::C1)).then(|| init.linear(GUIDES, channels, 1.0)),
            config,
        }
    }

    /// `[N, D]` -> `[N, E]`, once an image.
    pub fn see(&self, map: Tensor<2>, plain: &Kernel) -> Tensor<2> {
        plain.convolve(&self.filters, map, Finish::default())
    }

    pub fn sees_image(&self) -> bool {
        Ablation::keeps_image(self.config.ablation)
    }

    /// The words that it is given of a sentence.
    pub fn given<'a>(&self, tokens: &'a [Token]) -> &'a [Token] {
        if Ablation::keeps_query(self.config.ablation) { tokens } else { &[UNKNOWN] }
    }

    pub fn read<'a>(&self, sentences: impl Iterator<Item = &'a [Token]>) -> Vec<Reading> {
        let sentences = Vec::from_iter(sentences.map(|tokens| self.given(tokens).to_vec()));
        let (Words { states, summary, .. }, mut end) = (self.sentence.read(&sentences), 0);
        let reading = |(index, tokens): (usize, &Vec<Token>)| {
            end += tokens.len();
            Reading {
                states: states.clone().narrow(0, end - tokens.len(), tokens.len()),
                summary: summary.clone().narrow(0, index, 1),
            }
        };
        sentences.iter().enumerate().map(reading).collect()
    }

    /// `[M, E]`
    pub fn arguments(&self, functions: &[Function]) -> Tensor<2> {
        let is_kept = Ablation::keeps_argument(self.config.ablation);
        look_up(self.argument_embedding.val(), functions) * f32::from(is_kept)
    }

    /// g for each of a program's functions: `[N, GUIDES]` each. `seen` is from [`Self::see`].
    pub fn forward(
        &self,
        seen: Tensor<2>,
        text: &Reading,
        functions: &[Function],
    ) -> Vec<Tensor<2>> {
        let (nodes, width) = (functions.len(), self.config.width);
        let features = match &self.co_attention {
            Some(co_attention) => co_attention.forward(seen, text.states.clone()),
            None => seen,
        };
        let text = vec![text.summary.clone().repeat_dim(0, nodes), self.arguments(functions)];
        let gates = sigmoid(self.gates.apply(Tensor::cat(text, 1)));
        // Gating f and g is the same as gating W's rows and columns, which is far less work.
        let gated = gates.clone().narrow(1, 0, width).unsqueeze_dim::<3>(2)
            * gates.narrow(1, width, GUIDES).unsqueeze_dim(1)
            * self.guide.val().unsqueeze();
        let of_node = |node: usize| gated.clone().narrow(0, node, 1).squeeze_dim(0);
        (0..nodes).map(|node| features.clone().matmul(of_node(node))).collect()
    }
}

impl CoAttention {
    /// `[N, E]` and `[S, 2 × E]` -> f, `[N, E]`
    fn forward(&self, cells: Tensor<2>, states: Tensor<2>) -> Tensor<2> {
        let (words, scale) = (self.words.apply(states), (cells.dims()[1] as f32).sqrt().recip());
        // Each cell attends to the words...
        let read = softmax(cells.clone().matmul((words.clone() * scale).transpose())).matmul(words);
        // ...and the sentence attends to the cells that agree best with what they read.
        let agreement = cells.clone() * read.clone();
        let gist = softmax(agreement.clone().sum_dim(1).transpose() * scale).matmul(cells.clone());
        relu(self.fuse.apply(Tensor::cat(vec![cells.clone(), read, agreement, cells * gist], 1)))
    }
}
