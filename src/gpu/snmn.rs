//! What SNMN-Caps does with a question, as five dispatches. Its twin is `models::snmn`.

use anyhow::Result;
use bytemuck::cast_slice;

use super::ACTIVATIONS;
use super::header::Header;
use super::runtime::{Buffer, Dispatch, Gpu};
use crate::input::sentence::MAX_WORDS;
use crate::input::vocabulary::Token;
use crate::models::capsules::CAPSULE;
use crate::models::grid::GRID;
use crate::models::question::{EMBEDDING, HIDDEN};
use crate::models::snmn::controller::{WIDTH, WORD_SHARPNESS};
use crate::models::snmn::stack::SLOTS;
use crate::models::snmn::{Activations, Kind, LENSES, MODULES, STEPS, SnmnCaps, modules};
use crate::world::program::ANSWERS;

const QUESTION: &str = include_str!("../../shaders/shared/question.wgsl");
const WORKGROUP: &str = include_str!("../../shaders/shared/workgroup.wgsl");
const SELECTION: &str = include_str!("../../shaders/shared/selection.wgsl");

/// A query for each step, then Answer's and Compare's.
const QUERIES: usize = STEPS + 2;

pub struct Reasoner {
    pub dispatches: Vec<Dispatch>,
    pub buffers: Buffers,
}

/// Named as in the shaders, whose headers give the shapes.
pub struct Buffers {
    pub capsules: Buffer,
    pub question: Buffer,
    pub states: Buffer,
    pub summary: Buffer,
    pub module_weights: Buffer,
    pub word_attention: Buffer,
    pub queries: Buffer,
    pub masks: Buffer,
    pub probes: Buffer,
    pub maps: Buffer,
    pub answer_logits: Buffer,
}

impl Reasoner {
    pub fn new(gpu: &Gpu, model: &SnmnCaps) -> Self {
        let types = model.capsules.types();
        let buffers = Buffers {
            capsules: gpu.buffer(GRID.cells() * types * CAPSULE),
            question: gpu.buffer(1 + MAX_WORDS),
            states: gpu.buffer(MAX_WORDS * WIDTH),
            summary: gpu.buffer(WIDTH),
            module_weights: gpu.buffer(STEPS * MODULES),
            word_attention: gpu.buffer(STEPS * MAX_WORDS),
            queries: gpu.buffer(QUERIES * EMBEDDING),
            masks: gpu.buffer(QUERIES * LENSES * types),
            probes: gpu.buffer(QUERIES * LENSES * types * CAPSULE),
            maps: gpu.buffer((STEPS + 1) * GRID.cells()),
            answer_logits: gpu.buffer(ANSWERS),
        };
        let header = header(model);
        let weights = gpu.constant(&header.weights);
        let kernel = |name: &str, source: &[&str], buffers: &[&Buffer], workgroups: usize| {
            let pipeline =
                gpu.compile(name, &[&[&header.source, ACTIVATIONS, WORKGROUP], source].concat());
            gpu.bind(&pipeline, &[&[&weights], buffers].concat(), workgroups)
        };

        let Buffers {
            capsules,
            question,
            states,
            summary,
            module_weights,
            word_attention,
            queries,
            masks,
            probes,
            maps,
            answer_logits,
        } = &buffers;
        let dispatches = vec![
            kernel(
                "lstm",
                &[QUESTION, include_str!("../../shaders/lstm.wgsl")],
                &[question, states, summary],
                2,
            ),
            kernel(
                "controller",
                &[QUESTION, include_str!("../../shaders/controller.wgsl")],
                &[question, states, summary, module_weights, word_attention, queries],
                1,
            ),
            kernel(
                "lenses",
                &[include_str!("../../shaders/lenses.wgsl")],
                &[queries, masks, probes],
                QUERIES * LENSES,
            ),
            kernel(
                "stack_machine",
                &[SELECTION, include_str!("../../shaders/stack_machine.wgsl")],
                &[capsules, module_weights, queries, probes, maps],
                1,
            ),
            kernel(
                "conclude",
                &[SELECTION, include_str!("../../shaders/conclude.wgsl")],
                &[capsules, module_weights, queries, probes, maps, summary, answer_logits],
                1,
            ),
        ];
        Self { dispatches, buffers }
    }

    pub async fn reason(
        &self,
        gpu: &Gpu,
        capsules: &[f32],
        tokens: &[Token],
    ) -> Result<Activations> {
        let question = question_buffer(tokens);
        let inputs = [
            (&self.buffers.question, cast_slice(&question)),
            (&self.buffers.capsules, cast_slice(capsules)),
        ];
        let Buffers { module_weights, word_attention, masks, maps, answer_logits, .. } =
            &self.buffers;
        let [module_weights, mut word_attention, mut capsule_masks, maps, answer_logits] = gpu
            .run(
                &inputs,
                &self.dispatches,
                [module_weights, word_attention, masks, maps, answer_logits],
            )
            .await?;
        word_attention.truncate(STEPS * tokens.len());
        capsule_masks.truncate(capsule_masks.len() / QUERIES * STEPS);
        Ok(Activations { module_weights, word_attention, capsule_masks, maps, answer_logits })
    }
}

/// The shaders' `Question`: how many words, then their tokens.
pub fn question_buffer(tokens: &[Token]) -> Vec<u32> {
    [&[tokens.len()], tokens].concat().iter().map(|&number| number as u32).collect()
}

fn header(model: &SnmnCaps) -> Header {
    let mut header = Header::default();
    let types = model.capsules.types();
    let widest_layers = [&model.classifier, &model.answer.memory, &model.controller.intent];
    for (name, size) in [
        ("MAX_WORDS", MAX_WORDS),
        ("EMBEDDING", EMBEDDING),
        ("HIDDEN", HIDDEN),
        ("WIDTH", WIDTH),
        ("STEPS", STEPS),
        ("MODULES", MODULES),
        ("LENSES", LENSES),
        ("SLOTS", SLOTS),
        ("CELLS", GRID.cells()),
        ("TYPES", types),
        ("CHANNELS", types * CAPSULE),
        (
            "WIDEST_INPUT",
            widest_layers.iter().fold(0, |widest, layer| layer.weight.dims()[0].max(widest)),
        ),
    ] {
        header.size(name, size);
    }
    for kind in Kind::ALL {
        header.size(&kind.name().to_uppercase().replace('-', "_"), kind as usize);
    }
    header.number("WORD_SHARPNESS", WORD_SHARPNESS);
    header.number("LOGIT_SCALE", modules::LOGIT_SCALE);
    header.number("LOGIT_OFFSET", modules::LOGIT_OFFSET);
    header.number("ANCHOR_PENALTY", modules::ANCHOR_PENALTY);
    header.number("SUPERLATIVE_STEEPNESS", modules::SUPERLATIVE_STEEPNESS);
    header.number("SUPERLATIVE_LOGIT", modules::SUPERLATIVE_LOGIT);
    header.number("SEEN_LENGTH", modules::SEEN_LENGTH);

    header.tensor("EMBEDDINGS", &model.question.embedding);
    for (name, lstm) in ["FORWARD", "BACKWARD"].iter().zip(&model.question.directions) {
        header.layer(&format!("{name}_FROM_WORD"), &lstm.from_word);
        header.tensor(&format!("{name}_FROM_STATE"), &lstm.from_state);
    }
    header.layer("PER_STEP", &model.controller.per_step);
    header.tensor("FIRST_QUERY", &model.controller.first_query_bias);
    header.layer("INTENT", &model.controller.intent);
    header.layer("MODULE_CHOICE", &model.controller.module_choice);
    for (name, lens) in ["FIND", "TRANSFORM", "ANSWER", "COMPARE"].iter().zip(model.lenses()) {
        header.layer(&format!("{name}_TEXT"), &lens.text);
        header.layer(&format!("{name}_MASK"), &lens.mask);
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
