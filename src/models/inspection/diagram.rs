//! A network as blocks in two lanes, each with its values at one step of one run.

use reasonscope_core::math::{largest, sort_by_number};
use reasonscope_gpu::source::Source;
use reasonscope_simd::vector::dot;

use super::Hue;

/// How many blocks a lane has room for.
pub const COLUMNS: usize = 6;
/// A block has room for the maps of this many channels.
const CHANNELS_SHOWN: usize = 4;

/// What a block is, whatever the run.
#[derive(Clone, Copy)]
pub struct BlockSpec {
    /// Its name in links.
    pub id: &'static str,
    /// Where room is short, this and the legend are [cut](short) at their comma.
    pub title: &'static str,
    /// The letters that stand for its values in equations, the main one first.
    pub symbols: &'static str,
    pub hue: Hue,
    pub lane: Lane,
    /// Its first column and its last.
    pub columns: [usize; 2],
    /// The blocks that it reads. Those that a model lacks are passed over.
    pub inputs: &'static [&'static str],
    pub changes_each_step: bool,
    /// What its picture shows, in at most 18 characters.
    pub legend: &'static str,
    /// What each number of its shape counts.
    pub axes: &'static str,
    pub about: &'static str,
    /// How its own lines begin, among the step's [equations](crate::explanation::Explanation).
    pub equations: &'static [&'static str],
}

pub fn short(text: &str) -> &str {
    text.split_once(',').map_or(text, |(start, _)| start)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    Upper,
    Lower,
    Between,
}

pub struct Block {
    pub spec: BlockSpec,
    pub shape: Vec<usize>,
    pub picture: Picture,
    pub code: Option<Code>,
}

/// The first six are drawn from the trace.
pub enum Picture {
    Image,
    Objects,
    Attention,
    Words,
    Program,
    Answer,
    /// Each has a number from 0 to 1 for every cell of the image's grid.
    Maps(Vec<Vec<f32>>),
    /// Row by row, from 0 to 1.
    Matrix {
        values: Vec<f32>,
        rows: usize,
    },
    /// A row for each step. Those after the step on show are still to come.
    History {
        values: Vec<f32>,
        steps: usize,
    },
    /// Weights that sum to one, with their names if they have any.
    Bars {
        weights: Vec<f32>,
        names: Vec<&'static str>,
    },
    /// Maps, from the bottom slot up, and how many of them are in use.
    Stack {
        slots: Vec<Vec<f32>>,
        depth: usize,
    },
    /// Says why there is nothing to show.
    Nothing(&'static str),
}

/// Where a block is computed.
#[derive(Clone, Copy)]
pub struct Code {
    pub rust: &'static Source,
    pub shader: &'static Source,
}

/// The [`Source`] of one of this crate's files.
macro_rules! rust_source {
    ($name:literal) => {
        reasonscope_gpu::source::Source {
            name: $name,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $name, ".rs")),
        }
    };
}
pub(crate) use rust_source;

impl BlockSpec {
    pub(crate) fn showing(self, shape: &[usize], picture: Picture) -> Block {
        Block { spec: self, shape: shape.into(), picture, code: None }
    }

    /// The channels of a `[places, width]` table that vary most.
    pub(crate) fn showing_channels(self, table: &[f32], places: usize) -> Block {
        let width = table.len() / places;
        let with_spread = |index: usize| {
            let map = channel(table, width, index);
            (dot(&map, &map) - map.iter().sum::<f32>().powi(2) / places as f32, map)
        };
        let mut maps = Vec::from_iter((0..width).map(with_spread));
        sort_by_number(&mut maps, |(spread, _)| -spread);
        let shown = maps.iter().take(CHANNELS_SHOWN).map(|(_, map)| stretched(map));
        self.showing(&[places, width], Picture::Maps(shown.collect()))
    }
}

impl Block {
    pub(crate) fn computed_by(self, rust: &'static Source, shader: &'static Source) -> Self {
        Self { code: Some(Code { rust, shader }), ..self }
    }
}

/// `[P]`: one channel of a `[P, width]` table.
pub(crate) fn channel(table: &[f32], width: usize, channel: usize) -> Vec<f32> {
    table.iter().skip(channel).step_by(width).copied().collect()
}

/// Maps the lowest value to 0 and the highest to 1, unless they hardly differ.
pub fn stretched(values: &[f32]) -> Vec<f32> {
    let lowest = values.iter().copied().fold(f32::INFINITY, f32::min);
    let range = (largest(values).1 - lowest).max(0.05);
    values.iter().map(|value| (value - lowest) / range).collect()
}

pub(crate) const IMAGE: BlockSpec = BlockSpec {
    id: "image",
    title: "Image",
    symbols: "",
    hue: Hue::Image,
    lane: Lane::Upper,
    columns: [0, 0],
    inputs: &[],
    changes_each_step: false,
    legend: "pixels",
    axes: "rows × columns × colors",
    about: "The network gets these pixels, and nothing else about the scene.",
    equations: &[],
};

pub(crate) const FEATURES: BlockSpec = BlockSpec {
    id: "features",
    title: "Features",
    columns: [1, 1],
    inputs: &["image"],
    legend: "4 of the channels",
    axes: "places × channels",
    about: "An image encoder describes each place in the image by a list of numbers. It runs once for an \
        image, and never sees the question. These are the four channels that vary most.",
    ..IMAGE
};

pub(crate) const WORDS: BlockSpec = BlockSpec {
    id: "words",
    title: "Words",
    symbols: "e",
    hue: Hue::Words,
    lane: Lane::Lower,
    legend: "shaded if read",
    axes: "words",
    about: "Each word becomes a learned list of numbers, its embedding. The shading is the attention \
        that this step gives it.",
    ..IMAGE
};

pub(crate) const MAP: BlockSpec = BlockSpec {
    id: "map",
    title: "Map",
    symbols: "a",
    hue: Hue::Both,
    changes_each_step: true,
    legend: "where it looks",
    axes: "rows × columns",
    about: "The step’s attention over the image: a score for each cell, which is high where it looks.",
    equations: &["a_", "a ="],
    ..IMAGE
};

pub(crate) const ANSWER: BlockSpec = BlockSpec {
    id: "answer",
    title: "Answer",
    symbols: "y",
    hue: Hue::Both,
    columns: [5, 5],
    legend: "the likeliest",
    axes: "answers",
    about: "After the last step, a classifier gives a probability to each answer that it knows.",
    equations: &["z =", "y ="],
    ..IMAGE
};
