//! What MAC does with a question: three dispatches, and two more for each step, or three on a
//! photo.

use reasonscope_core::input::sentence::MAX_WORDS;
use reasonscope_gpu::header::Header;
use reasonscope_gpu::kernels::{Kernels, THREADS};
use reasonscope_gpu::runtime::Gpu;
use reasonscope_gpu::source::Source;
use reasonscope_gpu::{declare_kernels, source};

use super::control::{ACTS, GATES, SUPERLATIVE};
use super::model::{Mac, UNSELECTED};
use super::read::{HISTORY_SCALE, LOGIT_SCALE};
use crate::nn::shaders::{COUNTING, MASKING, QUESTION, SELECTION, TALLY, WIDE_LAYERS, WORDS};
use crate::nn::tally::Tally;
use crate::stepwise::cues::{CUE_SCALE, LEAST_ATTENTION, PAIR_CUES, THING_CUES, WORD_CUES};
use crate::stepwise::kernels::starting_with_lstm;

static MEMORIES: Source = source!("mac/memories");

declare_kernels! {
    MAC_CONTROL = "mac/mac_control" with [QUESTION, WIDE_LAYERS, WORDS, MASKING];
    PHOTO_CUES = "mac/photo_cues" with [QUESTION];
    MAC_READ = "mac/mac_read" with [SELECTION, MEMORIES];
    MAC_WRITE = "mac/mac_write" with [SELECTION, MEMORIES, WIDE_LAYERS];
    MAC_OUTPUT = "mac/mac_output" with [SELECTION, COUNTING, TALLY, WIDE_LAYERS];
}

pub fn kernels(gpu: &Gpu, model: &Mac) -> Kernels {
    let (config, cells) = (&model.config, model.config.cells().cells());
    let per_step = [
        ("choices", GATES),
        ("controls", config.read),
        ("masks", config.types()),
        ("scores", cells),
        ("maps", cells),
        ("memories", config.memory),
        ("counts", 1),
    ];
    let mut lengths = Vec::from(per_step.map(|(name, length)| (name, config.steps * length)));
    if config.is_photo {
        lengths.extend([
            ("word_cues", MAX_WORDS * cells * WORD_CUES),
            ("pair_cues", cells * cells * PAIR_CUES),
        ]);
    }
    let mut kernels = starting_with_lstm(gpu, (config, &model.question), header(model), &lengths);
    kernels.add(
        &MAC_CONTROL,
        &["question", "states", "summary", "word_attention", "controls", "choices", "masks"],
        config.steps,
    );
    let read = kernels.compile(&MAC_READ, config.read.clamp(4, THREADS));
    let write = kernels.compile(&MAC_WRITE, THREADS);
    let cues = config.is_photo.then(|| kernels.compile(&PHOTO_CUES, THREADS));
    for step in (0..config.steps).map(Some) {
        if let Some(cues) = &cues {
            kernels.dispatch(
                cues,
                &["question", "word_attention", "maps", "word_cues", "pair_cues", "cells"],
                step,
                1,
            );
        }
        let buffers = ["cells", "memories", "masks", "controls", "maps", "scores"];
        kernels.dispatch(&read, &buffers, step, cells.div_ceil(4));
        let buffers = ["cells", "memories", "masks", "choices", "scores", "maps", "counts"];
        kernels.dispatch(&write, &buffers, step, 1);
    }
    kernels.add(
        &MAC_OUTPUT,
        &["cells", "memories", "summary", "counts", "maps", "answer_logits"],
        1,
    );
    kernels
}

fn header(model: &Mac) -> Header {
    let (mut header, Mac { control, read, output, .. }) = (Header::default(), model);
    header.size("READ", model.config.read);
    header.size("GATES", GATES);
    header.size("ACTS", ACTS);
    header.size("SUPERLATIVE", SUPERLATIVE);
    header.number("UNSELECTED", UNSELECTED);
    header.number("LOGIT_SCALE", LOGIT_SCALE);
    header.number("HISTORY_SCALE", HISTORY_SCALE);
    if model.config.is_photo {
        header.size("THING_CUES", THING_CUES);
        header.size("WORD_CUES", WORD_CUES);
        header.number("LEAST_ATTENTION", LEAST_ATTENTION);
        header.number("CUE_SCALE", CUE_SCALE);
    }
    Tally::describe(model.tally.as_ref(), &mut header);
    header.tensor("FIRST_MEMORY", &model.first_memory_bias);
    header.optional_layer("MASK_HIDDEN", read.mask.first());
    header.optional_layer("MASK", read.mask.last());
    for (name, layer) in [
        ("SHARED", &control.shared),
        ("PER_STEP", &control.per_step),
        ("CONTROL", &control.control),
        ("GATE", &control.gates),
        ("READ_CELL", &read.cell),
        ("READ_MEMORY", &read.memory),
        ("COMBINE", &read.combine),
        ("INTERACT", &read.interact),
        ("SCORE", &read.score),
        ("WRITE", &model.write),
        ("OUTPUT_QUESTION", &output.question),
        ("CLASSIFIER", &output.classifier),
        ("SCORES", &output.scores),
    ] {
        header.layer(name, layer);
    }
    header
}
