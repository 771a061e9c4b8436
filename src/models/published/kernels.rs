//! The dispatches that the models as published share: the LSTM, attention over words and cells, and masks.

use burn::prelude::*;
use reasonscope_core::input::sentence::MAX_WORDS;
use reasonscope_gpu::declare_kernels;
use reasonscope_gpu::graph::{Graph, Launch, WG_SIZE, length};
use reasonscope_gpu::header::Header;
use reasonscope_gpu::runtime::{Buffer, Gpu};
use reasonscope_gpu::source::{ACTIVATIONS, REDUCTIONS};

use super::config::{Config, LONGEST_SIDE, WIDEST_LAYER};
use crate::nn::layers::values;
use crate::nn::question::{QuestionEncoder, WORD_SHARPNESS};

declare_kernels! {
    BILSTM = "published/bilstm" needs [ACTIVATIONS];
    WORD_ATTENTION = "published/word_attention" needs [REDUCTIONS];
    CHOICE = "published/choice" needs [];
    UNIT_RMS = "published/unit_rms" needs [];
    POOL = "published/pool" needs [];
}

/// A bidirectional LSTM's weights, as its kernel reads them.
pub struct GpuLstm {
    weights: Buffer,
    vocabulary: Buffer,
    /// The widths of a word in its context, and alone.
    widths: [usize; 2],
}

impl GpuLstm {
    /// Of the shaders' `Question`.
    pub const QUESTION_LENGTH: usize = 1 + MAX_WORDS;

    pub fn new(graph: &mut Graph, encoder: &QuestionEncoder) -> Self {
        let mut header = Header::default();
        header.size("MAX_WORDS", MAX_WORDS);
        header.size("WIDEST_LAYER", WIDEST_LAYER);
        graph.define(&BILSTM, header);

        let (table, hidden) = (encoder.embedding.val(), encoder.directions[0].from_state.dims()[0]);
        let tables = (encoder.directions.iter())
            .flat_map(|lstm| [lstm.from_state.val(), lstm.from_word.forward(table.clone())]);
        let by_unit =
            Tensor::cat(tables.collect(), 0).reshape([-1, 4, hidden as isize]).swap_dims(1, 2);
        let widths = [2 * hidden, table.dims()[1]];
        let [weights, vocabulary] =
            [values(by_unit), values(table)].map(|it| graph.gpu.constant(&it));
        Self { weights, vocabulary, widths }
    }

    /// `[MAX_WORDS, context]`, `[context]` and `[MAX_WORDS, embedding]`
    pub fn read(&self, graph: &mut Graph, question: &Buffer) -> [Buffer; 3] {
        let [context, embedding] = self.widths;
        let lengths = [MAX_WORDS * context, context, MAX_WORDS * embedding];
        let inputs = [question, &self.weights, &self.vocabulary];
        graph.add(&BILSTM, &inputs, lengths, Launch::Workgroups(2))
    }
}

/// Scales each row to a root mean square of one.
pub fn unit_rms(graph: &mut Graph, rows: &Buffer, width: usize) -> Buffer {
    let (settings, count) = (graph.settings([width]), length(rows));
    let [scaled] =
        graph.add(&UNIT_RMS, &[&settings, rows], [count], Launch::Threads(count / width));
    scaled
}

/// The dispatches for one question, begun with its LSTM.
pub struct QuestionGraph {
    pub graph: Graph,
    /// Its inputs: the shaders' `Question`, and `[N, D]`.
    pub question: Buffer,
    pub cells: Buffer,
    /// `[MAX_WORDS, context]`, `[context]` and `[MAX_WORDS, embedding]`
    pub states: Buffer,
    pub summary: Buffer,
    pub embeddings: Buffer,
    cell_count: usize,
}

/// What is read back. Each list's buffers, joined, hold one row for each step.
#[derive(Default)]
pub struct Outputs {
    pub module_weights: Vec<Buffer>,
    /// A row has `MAX_WORDS`.
    pub word_attention: Vec<Buffer>,
    pub masks: Vec<Buffer>,
    /// A row begins with the step's `[N]` logits.
    pub maps: Vec<Buffer>,
    /// Just one row.
    pub answer_logits: Vec<Buffer>,
}

impl QuestionGraph {
    pub fn new(gpu: &Gpu, config: &Config, encoder: &QuestionEncoder) -> Self {
        let mut graph = Graph::new(gpu);
        let [mut words, mut pool] = [(); 2].map(|()| Header::default());
        words.size("MAX_WORDS", MAX_WORDS);
        words.number("WORD_SHARPNESS", WORD_SHARPNESS);
        pool.size("MOST_CELLS", LONGEST_SIDE * LONGEST_SIDE);
        for (kernel, header) in [(&WORD_ATTENTION, words), (&POOL, pool)] {
            graph.define(kernel, header);
        }

        let question = gpu.buffer(GpuLstm::QUESTION_LENGTH);
        let [states, summary, embeddings] =
            GpuLstm::new(&mut graph, encoder).read(&mut graph, &question);
        let cells = gpu.buffer(config.cells() * config.channels());
        Self { graph, question, cells, states, summary, embeddings, cell_count: config.cells() }
    }

    /// Rows of intents -> their attention, and `values` averaged by it.
    pub fn attend_to_words(
        &mut self,
        intents: &Buffer,
        readout: &Buffer,
        values: &Buffer,
    ) -> [Buffer; 2] {
        let rows = length(intents) / length(readout);
        let inputs = [&self.question, readout, intents, &self.states, values];
        let lengths = [rows * MAX_WORDS, rows * length(values) / MAX_WORDS];
        self.graph.add(&WORD_ATTENTION, &inputs, lengths, Launch::Workgroups(rows))
    }

    /// A softmax over each row of `options` logits.
    pub fn choose(&mut self, logits: &Buffer, options: usize, is_hard: bool) -> Buffer {
        let (settings, count) = (self.graph.settings([options, is_hard.into()]), length(logits));
        let [weights] =
            self.graph.add(&CHOICE, &[&settings, logits], [count], Launch::Threads(count));
        weights
    }

    /// Rows of logits -> `cells` averaged by each, and masked by one row of `[steps, types]`.
    pub fn pool(
        &mut self,
        maps: &Buffer,
        cells: &Buffer,
        masks: &Buffer,
        [types, step]: [usize; 2],
    ) -> Buffer {
        let [rows, channels] = [maps, cells].map(|buffer| length(buffer) / self.cell_count);
        let inputs = [&self.graph.settings([self.cell_count, types, step]), maps, cells, masks];
        let workgroups = Launch::Workgroups(rows * channels.div_ceil(WG_SIZE));
        let [pooled] = self.graph.add(&POOL, &inputs, [rows * channels], workgroups);
        self.graph.multiplied(rows * length(cells));
        pooled
    }
}
