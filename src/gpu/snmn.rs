//! What SNMN does with a question, as five dispatches. Its twin is `models::snmn`.

use super::header::Header;
use super::kernels::Kernels;
use super::runtime::Gpu;
use super::sources;
use crate::models::grid::GRID;
use crate::models::snmn::stack::SLOTS;
use crate::models::snmn::{Kind, LENSES, MODULES, Snmn, modules};

pub fn kernels(gpu: &Gpu, model: &Snmn) -> Kernels {
    let config = &model.config;
    // A query for each step, then Answer's and Compare's.
    let queries = config.steps + 2;
    let lengths = [
        ("choices", config.steps * MODULES),
        ("queries", queries * config.embedding),
        ("masks", queries * LENSES * config.types()),
        ("probes", queries * LENSES * config.channels()),
        ("maps", (config.steps + 1) * GRID.cells()),
    ];
    let mut kernels =
        Kernels::starting_with_lstm(gpu, (config, &model.question), header(model), &lengths);
    kernels.add(
        &sources::CONTROLLER,
        &["question", "states", "summary", "choices", "word_attention", "queries"],
        1,
    );
    let lenses =
        kernels.compile(&sources::LENSES, config.embedding.max(config.types()).next_power_of_two());
    kernels.dispatch(&lenses, &["queries", "masks", "probes"], None, queries * LENSES);
    kernels.add(&sources::STACK_MACHINE, &["cells", "choices", "queries", "probes", "maps"], 1);
    kernels.add(
        &sources::CONCLUDE,
        &["cells", "choices", "queries", "probes", "maps", "summary", "answer_logits"],
        1,
    );
    kernels
}

fn header(model: &Snmn) -> Header {
    let mut header = Header::default();
    header.size("MODULES", MODULES);
    header.size("LENSES", LENSES);
    header.size("SLOTS", SLOTS);
    for kind in Kind::ALL {
        header.size(&kind.name().to_uppercase().replace('-', "_"), kind as usize);
    }
    header.number("LOGIT_SCALE", modules::LOGIT_SCALE);
    header.number("LOGIT_OFFSET", modules::LOGIT_OFFSET);
    header.number("ANCHOR_PENALTY", modules::ANCHOR_PENALTY);
    header.number("SEEN_LENGTH", modules::SEEN_LENGTH);

    header.layer("PER_STEP", &model.controller.per_step);
    header.tensor("FIRST_QUERY", &model.controller.first_query_bias);
    header.layer("INTENT", &model.controller.intent);
    header.layer("MODULE_CHOICE", &model.controller.module_choice);
    for (name, lens) in ["FIND", "TRANSFORM", "ANSWER", "COMPARE"].iter().zip(model.lenses()) {
        header.layer(&format!("{name}_TEXT"), &lens.text);
        header.optional_layer(&format!("{name}_MASK"), model.mask_layer(lens));
    }
    header.tensor("FIND_READOUT", &model.find.matcher.readout);
    header.layer("MANNER", &model.find.manner);
    header.tensor("TRANSFORM_READOUT", &model.transform.matcher.readout);
    header.layer("ANCHOR", &model.transform.anchor);
    header.tensor("SCENE_READOUT", &model.scene.readout);
    for (name, describe) in [("ANSWER", &model.answer), ("COMPARE", &model.compare)] {
        header.layer(&format!("{name}_SUBJECT"), &describe.subject);
        header.layer(&format!("{name}_MEMORY"), &describe.memory);
    }
    header.layer("CLASSIFIER", &model.classifier);
    header.layer("SCORES", &model.scores);
    header
}
