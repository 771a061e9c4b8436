//! What SNMN does with a question, as five dispatches.

use reasonscope_gpu::declare_kernels;
use reasonscope_gpu::header::Header;
use reasonscope_gpu::kernels::{Kernels, THREADS};
use reasonscope_gpu::runtime::Gpu;
use strum::VariantArray;

use super::model::Snmn;
use super::modules::{self, PROJECTIONS};
use super::stack::SLOTS;
use crate::nn::shaders::{COUNTING, MASKING, QUESTION, SELECTION, TALLY, WIDE_LAYERS, WORDS};
use crate::nn::tally::Tally;
use crate::stepwise::kernels::starting_with_lstm;
use crate::stepwise::module_kind::{Kind, MODULES};

declare_kernels! {
    CONTROLLER = "snmn/controller" with [QUESTION, WIDE_LAYERS, WORDS];
    TEXT_PROJECTION = "snmn/text_projection" with [MASKING];
    STACK_MACHINE = "snmn/stack_machine" with [SELECTION];
    CONCLUDE = "snmn/conclude" with [SELECTION, COUNTING, TALLY, WIDE_LAYERS];
}

pub fn kernels(gpu: &Gpu, model: &Snmn) -> Kernels {
    let config = &model.config;
    // A query for each step, then Answer's and Compare's.
    let queries = config.steps + 2;
    let lengths = [
        ("choices", config.steps * MODULES),
        ("queries", queries * config.embedding),
        ("masks", queries * PROJECTIONS * config.types()),
        ("probes", queries * PROJECTIONS * config.channels()),
        ("maps", (config.steps + 1) * config.cells().cells()),
    ];
    let mut kernels = starting_with_lstm(gpu, (config, &model.question), header(model), &lengths);
    kernels.add(
        &CONTROLLER,
        &["question", "states", "summary", "choices", "word_attention", "queries"],
        1,
    );
    let projections = kernels.compile(
        &TEXT_PROJECTION,
        config.embedding.max(config.types()).next_power_of_two().min(THREADS),
    );
    kernels.dispatch(&projections, &["queries", "masks", "probes"], None, queries * PROJECTIONS);
    kernels.add(&STACK_MACHINE, &["cells", "choices", "queries", "probes", "maps"], 1);
    kernels.add(
        &CONCLUDE,
        &["cells", "choices", "queries", "probes", "maps", "summary", "answer_logits"],
        1,
    );
    kernels
}

fn header(model: &Snmn) -> Header {
    let mut header = Header::default();
    header.size("MODULES", MODULES);
    header.size("PROJECTIONS", PROJECTIONS);
    header.size("SLOTS", SLOTS);
    for &kind in Kind::VARIANTS {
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
    for (name, projection) in
        ["FIND", "TRANSFORM", "ANSWER", "COMPARE"].iter().zip(model.projections())
    {
        header.layer(&format!("{name}_TEXT"), &projection.text);
        header.optional_layer(&format!("{name}_MASK"), model.mask_layer(projection));
    }
    header.tensor("FIND_READOUT", &model.find.matcher.readout);
    header.layer("FILTER_MODE", &model.find.manner);
    header.tensor("TRANSFORM_READOUT", &model.transform.matcher.readout);
    header.layer("ANCHOR", &model.transform.anchor);
    header.tensor("SCENE_READOUT", &model.scene.readout);
    for (name, describe) in [("ANSWER", &model.answer), ("COMPARE", &model.compare)] {
        header.layer(&format!("{name}_SUBJECT"), &describe.subject);
        header.layer(&format!("{name}_MEMORY"), &describe.memory);
    }
    Tally::describe(model.tally.as_ref(), &mut header);
    header.layer("CLASSIFIER", &model.classifier);
    header.layer("SCORES", &model.scores);
    header
}
