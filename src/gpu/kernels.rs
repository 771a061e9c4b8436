//! What the reasoners' per-question kernels have in common: constants, buffers and the LSTM.

use std::collections::BTreeMap;

use anyhow::Result;

use super::ACTIVATIONS;
use super::header::Header;
use super::runtime::{Buffer, ComputePipeline, Dispatch, Gpu};
use crate::input::sentence::MAX_WORDS;
use crate::input::vocabulary::Token;
use crate::models::cells::{COUNT_CODE, SELECTION_FLOOR, SUPERLATIVE_LOGIT, SUPERLATIVE_STEEPNESS};
use crate::models::config::Config;
use crate::models::grid::GRID;
use crate::models::question::{QuestionEncoder, WORD_SHARPNESS};
use crate::world::program::ANSWERS;

const WORKGROUP: &str = include_str!("../../shaders/shared/workgroup.wgsl");
pub const QUESTION: &str = include_str!("../../shaders/shared/question.wgsl");
pub const WORDS: &str = include_str!("../../shaders/shared/words.wgsl");
pub const MASKING: &str = include_str!("../../shaders/shared/masking.wgsl");
pub const COUNTING: &str = include_str!("../../shaders/shared/counting.wgsl");
pub const SELECTION: &str = include_str!("../../shaders/shared/selection.wgsl");

/// The largest workgroup that every WebGPU device allows.
pub const THREADS: usize = 256;

/// The kernels give a thread to each LSTM gate, and to each entry of most vectors.
pub fn fit(config: &Config) -> bool {
    let widths = [config.embedding, config.read, config.memory, config.classifier];
    4 * config.hidden == THREADS && widths.iter().all(|&width| width <= THREADS)
}

pub struct Kernels {
    pub gpu: Gpu,
    header: String,
    /// Named as in the shaders, whose opening comments give the shapes. `choices` is SNMN's
    /// `module_weights` and MAC's `gates`.
    pub buffers: BTreeMap<&'static str, Buffer>,
    pub dispatches: Vec<Dispatch>,
}

impl Kernels {
    pub fn new(gpu: &Gpu, mut header: Header, lengths: &[(&'static str, usize)]) -> Self {
        header.size("WIDEST_INPUT", header.widest_input);
        let buffers = lengths.iter().map(|&(name, length)| (name, gpu.buffer(length)));
        let buffers = buffers.chain([("weights", gpu.constant(&header.weights))]).collect();
        Self { gpu: gpu.clone(), header: header.source, buffers, dispatches: Vec::new() }
    }

    /// For SNMN and MAC. `header` and `lengths` hold the architecture's own constants and buffers.
    pub fn starting_with_lstm(
        gpu: &Gpu,
        (config, question): (&Config, &QuestionEncoder),
        mut header: Header,
        lengths: &[(&'static str, usize)],
    ) -> Self {
        describe(&mut header, config, question);
        let common = [
            ("cells", GRID.cells() * (config.channels() + 1)),
            ("question", 1 + MAX_WORDS),
            ("states", MAX_WORDS * config.context()),
            ("summary", config.context()),
            ("word_attention", config.steps * MAX_WORDS),
            ("answer_logits", ANSWERS),
        ];
        let mut kernels = Self::new(gpu, header, &[&common, lengths].concat());
        let lstm = include_str!("../../shaders/lstm.wgsl");
        kernels.add("lstm", &[QUESTION, lstm], &["question", "states", "summary"], 2);
        kernels
    }

    pub fn compile(&self, name: &str, source: &[&str], threads: usize) -> ComputePipeline {
        let size = format!("const WG_SIZE = {threads}u;");
        self.gpu.compile(name, &[&[&self.header, &size, ACTIVATIONS, WORKGROUP], source].concat())
    }

    /// Binds the weights, then `buffers`, then the number of the step if there is one.
    pub fn dispatch(
        &mut self,
        pipeline: &ComputePipeline,
        buffers: &[&str],
        step: Option<usize>,
        workgroups: usize,
    ) {
        let step = step.map(|step| self.gpu.constant(&[step as u32]));
        let named = ["weights"].iter().chain(buffers).map(|name| &self.buffers[name]);
        let bound: Vec<&Buffer> = named.chain(&step).collect();
        self.dispatches.push(self.gpu.bind(pipeline, &bound, workgroups));
    }

    /// Compiles and dispatches a kernel that runs once.
    pub fn add(&mut self, name: &str, source: &[&str], buffers: &[&str], workgroups: usize) {
        self.dispatch(&self.compile(name, source, THREADS), buffers, None, workgroups);
    }

    /// Writes some buffers, runs every dispatch, and reads some back.
    pub async fn run<const N: usize>(
        &self,
        inputs: &[(&str, &[u8])],
        outputs: [&str; N],
    ) -> Result<[Vec<f32>; N]> {
        let inputs: Vec<_> =
            inputs.iter().map(|&(name, bytes)| (&self.buffers[name], bytes)).collect();
        self.gpu.run(&inputs, &self.dispatches, outputs.map(|name| &self.buffers[name])).await
    }
}

/// The shaders' `Question`: how many words, then their tokens.
pub fn question_buffer(tokens: &[Token]) -> Vec<u32> {
    [&[tokens.len()], tokens].concat().iter().map(|&number| number as u32).collect()
}

fn describe(header: &mut Header, config: &Config, question: &QuestionEncoder) {
    for (name, size) in [
        ("MAX_WORDS", MAX_WORDS),
        ("EMBEDDING", config.embedding),
        ("HIDDEN", config.hidden),
        ("CONTEXT", config.context()),
        ("STEPS", config.steps),
        ("CELLS", GRID.cells()),
        ("TYPES", config.types()),
        ("CHANNELS", config.channels()),
        ("MEMORY", config.memory),
        ("COUNT_CODE", COUNT_CODE),
    ] {
        header.size(name, size);
    }
    header.flag("HARD_MASK", config.has_hard_mask());
    header.number("WORD_SHARPNESS", WORD_SHARPNESS);
    header.number("SELECTION_FLOOR", SELECTION_FLOOR);
    header.number("SUPERLATIVE_STEEPNESS", SUPERLATIVE_STEEPNESS);
    header.number("SUPERLATIVE_LOGIT", SUPERLATIVE_LOGIT);
    header.tensor("EMBEDDINGS", &question.embedding);
    for (name, lstm) in ["FORWARD", "BACKWARD"].iter().zip(&question.directions) {
        header.layer(&format!("{name}_FROM_WORD"), &lstm.from_word);
        header.tensor(&format!("{name}_FROM_STATE"), &lstm.from_state);
    }
}
