//! Dispatches of shaders/phrases.wgsl. Its twin is `models::phrases`.

use super::header::Header;
use super::kernels::Kernels;
use super::sources::PHRASES;
use crate::input::sentence::MAX_WORDS;
use crate::models::phrases::{LAYERS, PhraseEncoder, REACH};

/// Returns the buffers that the encoder needs.
pub fn describe(header: &mut Header, model: &PhraseEncoder) -> [(&'static str, usize); 2] {
    let width = model.embedding.dims()[1];
    header.size("MAX_WORDS", MAX_WORDS);
    header.size("EMBEDDING", width);
    header.size("PHRASE_LAYERS", LAYERS);
    header.size("REACH", REACH);
    header.tensor("EMBEDDINGS", &model.embedding);
    for (index, layer) in model.layers.iter().enumerate() {
        header.layer(&format!("SPREAD_{index}"), &layer.spread);
        header.layer(&format!("MIX_{index}"), &layer.mix);
    }
    [("question", 1 + MAX_WORDS), ("states", LAYERS * MAX_WORDS * width)]
}

pub fn dispatch(kernels: &mut Kernels) {
    let pipeline = kernels.compile(&PHRASES, 128);
    for layer in 0..LAYERS {
        kernels.dispatch(&pipeline, &["question", "states"], Some(layer), MAX_WORDS);
    }
}
