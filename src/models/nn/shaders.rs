//! The WGSL in `shaders/nn/`.

use reasonscope_gpu::source::Source;
use reasonscope_gpu::{declare_kernels, source};

pub static COUNTING: Source = source!("nn/counting");
pub static MASKING: Source = source!("nn/masking");
pub static PHRASE_STATES: Source = source!("nn/phrase_states");
pub static QUESTION: Source = source!("nn/question");
pub static SELECTION: Source = source!("nn/selection");
pub static TALLY: Source = source!("nn/tally");
pub static WIDE_LAYERS: Source = source!("nn/wide_layers");
pub static WORDS: Source = source!("nn/words");

declare_kernels! {
    LSTM = "nn/lstm" with [QUESTION];
    PHRASES = "nn/phrases" with [QUESTION];
}
