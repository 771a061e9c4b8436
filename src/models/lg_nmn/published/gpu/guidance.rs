//! The guidance encoder's dispatches. They make G for all of a program's nodes at once.

use burn::nn::Linear;
use burn::prelude::*;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_data::clevr::program::Function;
use reasonscope_gpu::graph::{Launch, length};
use reasonscope_gpu::graph_layers::{Activation, DenseWeights};
use reasonscope_gpu::runtime::Buffer;
use reasonscope_simd::guided::TAPS;

use super::kernels::{FUSION, GUIDANCE_KERNEL, GUIDE_VECTORS, GridGraph, READ_WORDS};
use crate::lg_nmn::guidance::GUIDES;
use crate::lg_nmn::published::guidance::Guidance;
use crate::nn::layers::values;
use crate::nn::question::question_buffer;
use crate::published::kernels::GpuLstm;

pub struct GpuGuidance {
    lstm: GpuLstm,
    /// CoSAtt's layer for the words, and its fusing one.
    co_attention: Option<[DenseWeights; 2]>,
    gates: DenseWeights,
    guide: Buffer,
    gains: Option<DenseWeights>,
}

/// What the guidance hands the modules.
pub enum Guided {
    /// G, `[M, N, TAPS]`
    Kernels(Buffer),
    /// Ablation C1's logits, `[M, N, D]`.
    Gains(Buffer),
}

impl GpuGuidance {
    pub fn new(grid: &mut GridGraph, guidance: &Guidance) -> Self {
        let (graph, width) = (&mut grid.graph, guidance.config.width);
        // A dense layer wants each row's own inputs first, and then those that all rows share.
        let Linear { weight, bias } = guidance.gates.clone();
        let swapped = |all: Tensor<2>| {
            Tensor::cat(
                vec![all.clone().narrow(0, 2 * width, width), all.narrow(0, 0, 2 * width)],
                0,
            )
        };
        Self {
            lstm: GpuLstm::new(graph, &guidance.sentence),
            co_attention: (guidance.co_attention.as_ref())
                .map(|it| [&it.words, &it.fuse].map(|layer| graph.weights(layer))),
            gates: graph.weights(&Linear { weight: weight.map(swapped), bias }),
            guide: graph.gpu.constant(&values(guidance.guide.val())),
            gains: guidance.gains.as_ref().map(|layer| graph.weights(layer)),
        }
    }

    /// `seen` is `[N, E]`.
    pub fn dispatch(
        &self,
        grid: &mut GridGraph,
        (guidance, seen): (&Guidance, Buffer),
        tokens: &[Token],
        functions: &[Function],
    ) -> Guided {
        let (tokens, gpu) = (guidance.given(tokens), grid.graph.gpu.clone());
        let mut question = question_buffer(tokens);
        question.resize(GpuLstm::QUESTION_LENGTH, 0);
        let [states, summary, _] = self.lstm.read(&mut grid.graph, &gpu.constant(&question));
        let features = match &self.co_attention {
            Some(layers) => co_attend(grid, layers, &seen, (&states, tokens.len())),
            None => seen,
        };
        let arguments = gpu.constant(&values(guidance.arguments(functions)));
        let gates = grid.graph.dense(&self.gates, &[&arguments, &summary], Activation::Sigmoid);
        let rows = functions.len() * grid.extent.cells();
        let guides = grid.map(&GUIDE_VECTORS, &[&self.guide, &features, &gates], rows * GUIDES);
        match &self.gains {
            Some(layer) => Guided::Gains(grid.graph.dense(layer, &[&guides], Activation::None)),
            None => {
                Guided::Kernels(grid.map(&GUIDANCE_KERNEL, &[&grid.grid(), &guides], rows * TAPS))
            }
        }
    }
}

fn co_attend(
    grid: &mut GridGraph,
    [for_words, fuse]: &[DenseWeights; 2],
    cells: &Buffer,
    (states, word_count): (&Buffer, usize),
) -> Buffer {
    let (graph, count) = (&mut grid.graph, grid.extent.cells());
    let words = graph.dense(for_words, &[states], Activation::None);
    let inputs = [&graph.settings([word_count]), cells, &words];
    let [attended, salience] =
        graph.add(&READ_WORDS, &inputs, [length(cells), 2 * count], Launch::Threads(count));
    let gist = grid.summarize(cells, &salience).pooled;
    let joined = grid.map(&FUSION, &[cells, &attended, &gist], 4 * length(cells));
    grid.graph.dense(fuse, &[&joined], Activation::Relu)
}
