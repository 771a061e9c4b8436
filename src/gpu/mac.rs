//! What MAC does with a question: three dispatches, and two more for each step. Its twin is
//! `models::mac`.

use super::header::Header;
use super::kernels::{Kernels, THREADS};
use super::runtime::Gpu;
use super::sources;
use crate::models::grid::GRID;
use crate::models::mac::control::{ACTS, GATES, SUPERLATIVE};
use crate::models::mac::read::{HISTORY_SCALE, LOGIT_SCALE};
use crate::models::mac::{Mac, UNSELECTED};

pub fn kernels(gpu: &Gpu, model: &Mac) -> Kernels {
    let config = &model.config;
    let per_step = [
        ("choices", GATES),
        ("controls", config.read),
        ("masks", config.types()),
        ("scores", GRID.cells()),
        ("maps", GRID.cells()),
        ("memories", config.memory),
        ("counts", 1),
    ];
    let lengths = per_step.map(|(name, length)| (name, config.steps * length));
    let mut kernels =
        Kernels::starting_with_lstm(gpu, (config, &model.question), header(model), &lengths);
    kernels.add(
        &sources::MAC_CONTROL,
        &["question", "states", "summary", "word_attention", "controls", "choices", "masks"],
        config.steps,
    );
    let read = kernels.compile(&sources::MAC_READ, config.read);
    let write = kernels.compile(&sources::MAC_WRITE, THREADS);
    for step in (0..config.steps).map(Some) {
        let buffers = ["cells", "memories", "masks", "controls", "maps", "scores"];
        kernels.dispatch(&read, &buffers, step, GRID.cells().div_ceil(4));
        let buffers = ["cells", "memories", "masks", "choices", "scores", "maps", "counts"];
        kernels.dispatch(&write, &buffers, step, 1);
    }
    kernels.add(&sources::MAC_OUTPUT, &["memories", "summary", "counts", "answer_logits"], 1);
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
