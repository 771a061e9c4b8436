//! The blocks of the diagram.

use reasonscope_gpu::source::Source;
use reasonscope_simd::guided::{TAPS, neighbours};

use super::convolution::Kernel;
use super::gpu::kernels::{GUIDE_VECTORS, GUIDED_CONVOLUTION, PIXEL_LOGITS};
use super::model::{Node, Seen};
use crate::inspection::diagram::{self, Block, BlockSpec, FEATURES, IMAGE, Picture, rust_source};
use crate::lg_nmn::diagram::{self as coached, program_lane};
use crate::nn::layers::values;
use crate::reasoner::Run;

static ENGINE_IN_RUST: Source = rust_source!("lg_nmn/published/model");
static GUIDANCE_IN_RUST: Source = rust_source!("lg_nmn/published/guidance");
static MODULES_IN_RUST: Source = rust_source!("lg_nmn/published/modules");
static HEADS_IN_RUST: Source = rust_source!("lg_nmn/published/heads");

const STEM: BlockSpec = BlockSpec {
    id: "cells",
    title: "Stem",
    symbols: "v",
    columns: [2, 2],
    inputs: &["features"],
    about: "Two learned layers turn the features into the map that a program starts from. These are the \
        four channels that vary most.",
    ..FEATURES
};

const GUIDANCE: BlockSpec = BlockSpec {
    inputs: &["cells", "words", "program"],
    legend: "dark: cut off",
    axes: "places × taps",
    about: "The image, the sentence and the module’s argument give each cell a guide. The picture shows \
        each cell’s mean G: bright where it draws on its neighbors, and dark where it is cut off from them.",
    ..coached::GUIDANCE
};

const MODULE: BlockSpec = BlockSpec {
    legend: FEATURES.legend,
    axes: FEATURES.axes,
    about: "Two 3 × 3 convolutions let each cell gather from its neighbors. In a language-guided convolution \
        (LG-Conv), the guidance scales what each neighbor gives. These are the four channels that vary most.",
    ..coached::MODULE
};

const MASK: BlockSpec = BlockSpec {
    title: "Mask",
    columns: [5, 5],
    inputs: &["module"],
    legend: "what it selects",
    about: "The segmentation head turns a module’s output into a mask. Training only ever applied it to a \
        program’s last module, so nothing told an earlier one to be this readable. A module that answers \
        shows the masks that it reads.",
    ..diagram::MAP
};

pub fn blocks(run: &Run, (features, seen): (&[f32], &Seen), node: &Node) -> Vec<Block> {
    let ([width, height], grid) = (run.image.framing.size, run.image.grid);
    let guidance = match &node.guidance {
        Some((_, kernel)) => Picture::Maps(vec![mean_guidance(kernel)]),
        None => Picture::Nothing("always 1"),
    };
    let [words, program, answer] = program_lane(run.trace);
    vec![
        IMAGE.showing(&[height as usize, width as usize, 3], Picture::Image),
        FEATURES.showing_channels(features, grid.cells()),
        (STEM.showing_channels(&values(seen.stem.clone()), grid.cells()))
            .computed_by(&ENGINE_IN_RUST, &GUIDED_CONVOLUTION.own),
        words,
        program,
        (GUIDANCE.showing(&[grid.cells(), TAPS], guidance))
            .computed_by(&GUIDANCE_IN_RUST, &GUIDE_VECTORS.own),
        (MODULE.showing_channels(&values(node.output.clone()), grid.cells()))
            .computed_by(&MODULES_IN_RUST, &GUIDED_CONVOLUTION.own),
        (MASK.showing(&[grid.rows, grid.columns], Picture::Attention))
            .computed_by(&HEADS_IN_RUST, &PIXEL_LOGITS.own),
        answer,
    ]
}

/// `[N]`: over each cell's neighbours. Its own tap is always 1.
fn mean_guidance(kernel: &Kernel) -> Vec<f32> {
    let (weights, around) = (values(kernel.weights.clone()), neighbours(kernel.extent));
    let mean = |(weights, around): (&[f32], &[Option<usize>])| {
        (weights.iter().sum::<f32>() - 1.0) / (around.iter().flatten().count() - 1).max(1) as f32
    };
    weights.chunks(TAPS).zip(around.chunks(TAPS)).map(mean).collect()
}
