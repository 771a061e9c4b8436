//! The program generator: three dispatches and one read-back.

use anyhow::{Context, Result};
use bytemuck::cast_slice;
use reasonscope_core::input::sentence::{MAX_WORDS, Task};
use reasonscope_core::input::vocabulary::Token;
use reasonscope_data::clevr::symbols::{SYMBOLS, Slot};
use reasonscope_gpu::declare_kernels;
use reasonscope_gpu::header::Header;
use reasonscope_gpu::kernels::Kernels;
use reasonscope_gpu::runtime::Gpu;

use super::model::{DECODER, Decoding, GeneratorNetwork, HIDDEN, MAX_SYMBOLS};
use super::parse::{BACK, Choice, OFFSETS, Parse, first_slot};
use crate::nn::phrases::gpu as phrases;
use crate::nn::question::question_buffer;
use crate::nn::shaders::{PHRASE_STATES, QUESTION};

declare_kernels! {
    PROGRAM_DECODER = "lg_nmn/program_decoder" with [QUESTION, PHRASE_STATES];
}

pub struct GpuGenerator {
    pub kernels: Kernels,
}

impl GpuGenerator {
    pub fn new(gpu: &Gpu, model: &GeneratorNetwork) -> Self {
        let mut header = header(model);
        let own = [
            ("first_slot", 1),
            ("keys", MAX_WORDS * HIDDEN),
            ("choices", MAX_SYMBOLS * 3),
            ("word_attention", MAX_SYMBOLS * MAX_WORDS),
        ];
        let lengths = [&phrases::describe(&mut header, &model.phrases)[..], &own].concat();
        let mut kernels = Kernels::new(gpu, header, &lengths);
        phrases::dispatch(&mut kernels);
        let decoder = kernels.compile(&PROGRAM_DECODER, model.symbols().len().next_power_of_two());
        let buffers = ["question", "states", "first_slot", "keys", "choices", "word_attention"];
        kernels.dispatch(&decoder, &buffers, None, 1);
        Self { kernels }
    }

    /// Takes the likeliest choice at each step.
    pub async fn decode(&self, task: Task, tokens: &[Token]) -> Result<Decoding> {
        let (question, slot) = (question_buffer(tokens), [first_slot(task) as u32]);
        let inputs = [("question", cast_slice(&question)), ("first_slot", cast_slice(&slot))];
        let [steps, mut word_attention] =
            self.kernels.run(&inputs, ["choices", "word_attention"]).await?;
        let (mut parse, mut probabilities) = (Parse::new(task), Vec::new());
        for &[word, symbol, probability] in steps.as_chunks().0 {
            let Some(slot) = parse.slot() else { break };
            let choice = Choice { word: word as usize, symbol: symbol as usize };
            let opened = SYMBOLS.get(choice.symbol).and_then(|&symbol| slot.filled_by(symbol));
            opened.context("the GPU wrote an ill-typed program")?;
            parse.choose(choice);
            probabilities.push(probability);
        }
        word_attention.truncate(probabilities.len() * tokens.len());
        let is_complete = parse.slot().is_none();
        Ok(Decoding { choices: parse.choices, is_complete, word_attention, probabilities })
    }
}

fn header(model: &GeneratorNetwork) -> Header {
    let mut header = Header::default();
    for (name, size) in [
        ("DECODER", DECODER),
        ("HIDDEN", HIDDEN),
        ("SYMBOLS", model.symbols().len()),
        ("MAX_SYMBOLS", MAX_SYMBOLS),
        ("BACK", BACK),
        ("OFFSETS", OFFSETS),
    ] {
        header.size(name, size);
    }
    let rules = Slot::of(model.syllabus)
        .iter()
        .flat_map(|slot| model.symbols().iter().map(|&symbol| slot.filled_by(symbol)));
    let rule = |opened: Option<&[Slot]>| {
        let slot = |place: usize| opened.and_then(|slots| slots.get(place)).map_or(0, |s| *s as u8);
        [opened.map_or(-1.0, |slots| slots.len() as f32), slot(0).into(), slot(1).into()]
    };
    header.table("GRAMMAR", rules.flat_map(rule).collect());
    header.optional_layer("FROM_SENTENCE", model.from_sentence.as_ref());
    header.tensor("SLOT_EMBEDDINGS", &model.slot_embedding);
    header.tensor("DECODER_FROM_STATE", &model.decoder.from_state);
    for (name, layer) in [
        ("DECODER_FROM_SLOT", &model.decoder.from_word),
        ("FROM_WORD", &model.from_word),
        ("FROM_STATE", &model.from_state),
        ("FROM_CUES", &model.from_cues),
        ("WORD_SCORES", &model.word_scores),
        ("MEANING", &model.meaning),
        ("SYMBOL_SCORES", &model.symbol_scores),
    ] {
        header.layer(name, layer);
    }
    header
}
