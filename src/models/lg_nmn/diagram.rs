//! LG-NMN's blocks of the diagram.

use reasonscope_core::trace::Trace;
use reasonscope_gpu::source;
use reasonscope_gpu::source::Source;

use super::generator::gpu::PROGRAM_DECODER;
use super::gpu::{LG_GUIDANCE, LG_STEM};
use super::model::Forward;
use crate::inspection::Hue;
use crate::inspection::diagram::{
    self, Block, BlockSpec, IMAGE, Lane, Picture, WORDS, rust_source, stretched,
};
use crate::nn::layers::values;
use crate::reasoner::Run;

static ENGINE_IN_RUST: Source = rust_source!("lg_nmn/model");
static GENERATOR_IN_RUST: Source = rust_source!("lg_nmn/generator/model");
static GUIDANCE_IN_RUST: Source = rust_source!("lg_nmn/guidance");
static CONVOLUTION_IN_RUST: Source = rust_source!("lg_nmn/convolution");
static LG_CONV: Source = source!("lg_nmn/lg_conv");

const OBJECTS: BlockSpec = BlockSpec {
    id: "objects",
    title: "Objects",
    columns: [1, 1],
    inputs: &["image"],
    legend: "from a detector",
    axes: "objects",
    about: "A small detector finds the objects, once for an image. The paper’s network reads a whole grid \
        of features instead.",
    ..IMAGE
};

const FEATURES: BlockSpec = BlockSpec {
    id: "features",
    title: "Features",
    symbols: "v",
    columns: [2, 2],
    inputs: &["objects"],
    legend: "a row per object",
    axes: "objects × channels",
    about: "Two learned layers describe each object by a list of numbers. Every module reads these.",
    ..IMAGE
};

const PROGRAM: BlockSpec = BlockSpec {
    id: "program",
    title: "Program, as the network that it becomes",
    symbols: "rh",
    columns: [1, 4],
    inputs: &["words"],
    changes_each_step: true,
    legend: "a module for each function, with what it selects",
    axes: "modules",
    about: "A second network reads the words, without the image, and writes a program. Each function \
        becomes a neural module, and hands its output to the next. The upper lane shows the inside of \
        the outlined one.",
    ..WORDS
};

pub const GUIDANCE: BlockSpec = BlockSpec {
    id: "guidance",
    title: "Guidance",
    symbols: "Ggfβ",
    hue: Hue::Words,
    columns: [3, 3],
    inputs: &["features", "words", "program"],
    changes_each_step: true,
    legend: "object to object",
    axes: "objects × objects",
    about: "The image, the sentence and the module’s argument give each object a guide. A bright square \
        means that two objects’ guides agree, so each may draw on the other.",
    equations: &["f_", "g_", "G_"],
    ..IMAGE
};

pub const MODULE: BlockSpec = BlockSpec {
    id: "module",
    title: "Module",
    symbols: "ox",
    hue: Hue::Both,
    columns: [4, 4],
    inputs: &["guidance", "program"],
    changes_each_step: true,
    about: "Two convolutions let each object gather from the others. In a language-guided convolution \
        (LG-Conv), the guidance scales what each neighbor gives.",
    equations: &["conv", "x =", "o ="],
    ..FEATURES
};

const MAP: BlockSpec = BlockSpec {
    columns: [5, 5],
    inputs: &["module"],
    axes: "objects",
    about: "One linear layer reads from the module’s output which objects it selects.",
    ..diagram::MAP
};
const ANSWER: BlockSpec = BlockSpec { lane: Lane::Lower, inputs: &["program"], ..diagram::ANSWER };

/// The lower lane, which the models as published have too.
pub fn program_lane(trace: &Trace) -> [Block; 3] {
    [
        WORDS.showing(&[trace.words.len()], Picture::Words),
        PROGRAM
            .showing(&[trace.steps.len()], Picture::Program)
            .computed_by(&GENERATOR_IN_RUST, &PROGRAM_DECODER.own),
        ANSWER.showing(&[trace.scores.len()], Picture::Answer),
    ]
}

pub fn blocks(run: &Run, forward: Forward) -> Vec<Block> {
    let Run { image, trace, step, .. } = *run;
    let ([width, height], [_, sites, channels]) = (image.framing.size, forward.stem.dims());
    let (objects, kernel) = (trace.objects.len(), &trace.steps[step].guidance);
    let by_object = |spec: BlockSpec, values: Vec<f32>| {
        spec.showing(
            &[sites, channels],
            Picture::Matrix { values: stretched(&values), rows: sites },
        )
    };
    let guidance = match kernel.len() {
        _ if objects == 0 => Picture::Nothing("no objects"),
        0 => Picture::Nothing("always 1"),
        rows => Picture::Matrix { values: kernel.concat(), rows },
    };
    let [words, program, answer] = program_lane(trace);
    vec![
        IMAGE.showing(&[height as usize, width as usize, 3], Picture::Image),
        OBJECTS.showing(&[objects], Picture::Objects),
        by_object(FEATURES, values(forward.stem)).computed_by(&ENGINE_IN_RUST, &LG_STEM.own),
        words,
        program,
        GUIDANCE
            .showing(&[sites, sites], guidance)
            .computed_by(&GUIDANCE_IN_RUST, &LG_GUIDANCE.own),
        by_object(MODULE, values(forward.maps.narrow(0, step, 1)))
            .computed_by(&CONVOLUTION_IN_RUST, &LG_CONV),
        MAP.showing(&[objects], Picture::Attention),
        answer,
    ]
}
