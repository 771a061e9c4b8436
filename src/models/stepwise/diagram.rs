//! The blocks that SNMN and MAC share. Each adds three of its own.

use anyhow::Result;
use reasonscope_gpu::source;
use reasonscope_gpu::source::Source;
use reasonscope_simd::capsules::{CAPSULE, POSE};

use super::replay::{Replay, Replays};
use super::worked::{capsule_cell, word_attention};
use crate::inspection::Hue;
use crate::inspection::diagram::{
    self, Block, BlockSpec, FEATURES, IMAGE, Lane, Picture, WORDS, channel, rust_source, stretched,
};
use crate::inspection::worked::{Picks, WorkedExample};
use crate::reasoner::{Inspector, Run};

static CAPSULES_IN_RUST: Source = rust_source!("nn/capsules/model");
static EM_ROUTING: Source = source!("nn/em_routing");
static LSTM_IN_RUST: Source = rust_source!("nn/question");

const CELLS: BlockSpec = BlockSpec {
    id: "cells",
    title: "Cells",
    symbols: "k",
    columns: [2, 2],
    inputs: &["features"],
    about: "A few learned layers turn the features into the vectors that every step reads. These are \
        the four channels that vary most.",
    ..FEATURES
};

const CAPSULES: BlockSpec = BlockSpec {
    id: "capsules",
    title: "Capsules",
    legend: "a map per type",
    axes: "places × types × a pose’s 16 numbers and an activation",
    about: "Each place holds one capsule of each type. Lower capsules vote for them, and routing lets the \
        votes that agree decide. Each small map shows where one type is active.",
    ..CELLS
};

const MASK: BlockSpec = BlockSpec {
    id: "mask",
    title: "Mask",
    symbols: "mx",
    hue: Hue::Both,
    columns: [3, 3],
    inputs: &["capsules", "cells", "query"],
    changes_each_step: true,
    legend: "weight per type",
    axes: "capsule types",
    about: "The step’s words choose which types of capsule count. The same weights apply at every place.",
    equations: &["p =", "x_"],
    ..IMAGE
};

const LSTM: BlockSpec = BlockSpec {
    id: "lstm",
    title: "LSTM",
    symbols: "hq",
    columns: [1, 1],
    inputs: &["words"],
    legend: "a row per word",
    axes: "words × channels",
    about: "A long short-term memory network (LSTM) reads the sentence forwards and backwards, so that \
        each word’s row also says something of the words around it.",
    ..WORDS
};

pub const QUERY: BlockSpec = BlockSpec {
    id: "query",
    title: "Query",
    symbols: "cuαp",
    columns: [2, 2],
    inputs: &["lstm"],
    changes_each_step: true,
    legend: "a row per step",
    axes: "steps × channels",
    about: "Each step attends to a few words, and averages them into one vector: what to look for now.",
    equations: &["u_", "α =", "c_"],
    ..WORDS
};

/// What reads the cells. A model gives it an id, a title and a text.
pub const READER: BlockSpec = BlockSpec {
    id: "reader",
    lane: Lane::Lower,
    inputs: &["mask", "cells", "query", "stack", "memory"],
    symbols: "",
    ..MASK
};

/// Likewise, what one step leaves for the next.
pub const STATE: BlockSpec = BlockSpec { columns: [4, 4], inputs: &["map"], ..READER };

const MAP: BlockSpec = BlockSpec { columns: [4, 4], inputs: &["modules", "read"], ..diagram::MAP };
const ANSWER: BlockSpec =
    BlockSpec { lane: Lane::Between, inputs: &["stack", "memory"], ..diagram::ANSWER };

impl<Model: Replays> Inspector for Model {
    fn diagram(&self, run: &Run) -> Result<Vec<Block>> {
        let (replay, Run { image, trace, .. }) = (self.replay(run)?, run);
        let ([width, height], words) = (image.framing.size, trace.words.len());
        let mut blocks = vec![
            IMAGE.showing(&[height as usize, width as usize, 3], Picture::Image),
            FEATURES.showing_channels(replay.features, replay.step.logits.len()),
            cells(run, &replay),
        ];
        let Replay { word_states, lstm_shader, places, step, .. } = replay;
        let [query, reader, state] = step.blocks;
        let shape = [words, word_states.len() / words];
        let states =
            LSTM.showing(&shape, Picture::Matrix { values: stretched(&word_states), rows: words });
        blocks.extend([
            WORDS.showing(&[words], Picture::Words),
            states.computed_by(&LSTM_IN_RUST, lstm_shader),
            query,
        ]);
        blocks.extend((image.capsule_types > 0).then(|| Block { code: reader.code, ..mask(run) }));
        blocks.extend([
            reader,
            MAP.showing(&[image.grid.rows, image.grid.columns], Picture::Attention),
            state,
            ANSWER.showing(&[trace.scores.len()], Picture::Answer),
        ]);
        // So far, a map has had a number for each place.
        for block in &mut blocks {
            if let Picture::Maps(maps) | Picture::Stack { slots: maps, .. } = &mut block.picture {
                for map in maps {
                    *map = places.iter().map(|&place| map[place]).collect();
                }
            }
        }
        Ok(blocks)
    }

    fn work_out(&self, run: &Run, block: &str, picks: Picks) -> Result<Option<WorkedExample>> {
        Ok(match block {
            "words" | "query" => word_attention(run, &self.replay(run)?),
            "capsules" | "mask" => capsule_cell(self, run, &self.replay(run)?, picks),
            _ => None,
        })
    }
}

fn cells(run: &Run, replay: &Replay) -> Block {
    let (places, types) = (replay.step.logits.len(), run.image.capsule_types);
    if run.image.routing.is_none() {
        return CELLS.showing_channels(replay.cells, places);
    }
    let activations = |kind: usize| match run.changes.capsules_off.contains(&kind) {
        true => vec![0.0; places],
        false => stretched(&channel(replay.cells, types * CAPSULE, kind * CAPSULE + POSE)),
    };
    CAPSULES
        .showing(&[places, types, CAPSULE], Picture::Maps((0..types).map(activations).collect()))
        .computed_by(&CAPSULES_IN_RUST, &EM_ROUTING)
}

fn mask(run: &Run) -> Block {
    let picture = match &run.trace.steps[run.step].capsule_mask[..] {
        [] => Picture::Nothing("not used here"),
        weights => Picture::Bars { weights: weights.into(), names: Vec::new() },
    };
    MASK.showing(&[run.image.capsule_types], picture)
}
