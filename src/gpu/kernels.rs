//! What the reasoners' per-question kernels have in common: constants, buffers and the LSTM.

use std::collections::BTreeMap;

use anyhow::Result;

use super::header::Header;
use super::runtime::{Buffer, Dispatch, Gpu, Pipeline};
use super::sources::{Kernel, LSTM};
use crate::input::sentence::MAX_WORDS;
use crate::input::vocabulary::Token;
use crate::models::cells::{COUNT_CODE, SELECTION_FLOOR, SUPERLATIVE_LOGIT, SUPERLATIVE_STEEPNESS};
use crate::models::config::Config;
use crate::models::forcing::Forced;
use crate::models::layers::values;
use crate::models::photo::cues::CUES;
use crate::models::question::{QuestionEncoder, WORD_SHARPNESS};
use crate::models::reasoner::Given;

/// The largest workgroup that every WebGPU device allows.
pub const THREADS: usize = 256;

/// The kernels give a thread to each LSTM gate, and to each entry of most vectors.
pub fn fit(config: &Config) -> bool {
    let widths = [config.embedding, config.read, config.memory, config.classifier];
    4 * config.hidden == THREADS && widths.iter().all(|&width| width <= THREADS)
}

/// The `const` lines that stand above each kernel, by the kernel's name.
pub type Constants = BTreeMap<&'static str, String>;

pub struct Kernels {
    pub gpu: Gpu,
    header: String,
    pub constants: Constants,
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
        Self {
            gpu: gpu.clone(),
            header: header.source,
            constants: Constants::new(),
            buffers,
            dispatches: Vec::new(),
        }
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
            ("cells", config.cells().cells() * (config.channels() + config.cues() + 2) + 1),
            ("question", 1 + MAX_WORDS),
            ("states", MAX_WORDS * config.context()),
            ("summary", config.context()),
            ("word_attention", config.steps * MAX_WORDS),
            ("answer_logits", config.answers()),
        ];
        let mut kernels = Self::new(gpu, header, &[&common, lengths].concat());
        kernels.add(&LSTM, &["question", "states", "summary"], 2);
        kernels
    }

    pub fn compile(&mut self, kernel: &'static Kernel, threads: usize) -> Pipeline {
        let constants = format!("{}const WG_SIZE = {threads}u;\n", self.header);
        let files = kernel.shared().chain([&kernel.own]).map(|source| source.text);
        let parts: Vec<&str> = [constants.as_str()].into_iter().chain(files).collect();
        let pipeline = self.gpu.compile(kernel.own.name, &parts);
        self.constants.insert(kernel.own.name, constants);
        pipeline
    }

    /// Binds the weights, then `buffers`, then the number of the step if there is one.
    pub fn dispatch(
        &mut self,
        pipeline: &Pipeline,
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
    pub fn add(&mut self, kernel: &'static Kernel, buffers: &[&str], workgroups: usize) {
        let pipeline = self.compile(kernel, THREADS);
        self.dispatch(&pipeline, buffers, None, workgroups);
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

/// The shaders' `Cells`, with room in each for its cues.
pub fn cells_buffer(&Given { seen, shares, forced, cues }: &Given) -> Vec<f32> {
    let room = vec![0.0; cues.map_or(0, |_| CUES)];
    let features =
        Vec::from_iter(seen.chunks(seen.len() / shares.len()).flat_map(|cell| [cell, &room]))
            .concat();
    [&features, shares, &Forced::buffer(forced, shares.len())].concat()
}

fn describe(header: &mut Header, config: &Config, question: &QuestionEncoder) {
    for (name, size) in [
        ("MAX_WORDS", MAX_WORDS),
        ("EMBEDDING", config.embedding),
        ("HIDDEN", config.hidden),
        ("CONTEXT", config.context()),
        ("STEPS", config.steps),
        ("CELLS", config.cells().cells()),
        ("TYPES", config.types()),
        ("CUES", config.cues()),
        ("CHANNELS", config.channels() + config.cues()),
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
        header.table(
            &format!("{name}_FROM_TOKEN"),
            values(lstm.from_word.forward(question.embedding.val())),
        );
        header.tensor(&format!("{name}_FROM_STATE"), &lstm.from_state);
    }
}
