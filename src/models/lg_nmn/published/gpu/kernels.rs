//! The kernels, and a graph that has their constants and can dispatch LG-Conv.

use burn::nn::Linear;
use reasonscope_core::extent::Extent;
use reasonscope_data::clevr::program::NUMBERS;
use reasonscope_gpu::declare_kernels;
use reasonscope_gpu::graph::{Graph, Launch, length};
use reasonscope_gpu::header::{Header, matrix_and_bias};
use reasonscope_gpu::runtime::{Buffer, Gpu};
use reasonscope_gpu::source::{ACTIVATIONS, Kernel};
use reasonscope_simd::guided::TAPS;

use crate::lg_nmn::guidance::GUIDES;
use crate::lg_nmn::published::config::Config;
use crate::lg_nmn::published::heads::{COUNT_ROUNDING, COUNT_SLOPE};
use crate::lg_nmn::published::summary::{FARTHEST_MOVE, ORDER_SHARPNESS};
use crate::nn::selection::COUNT_CODE;
use crate::nn::shaders::COUNTING;

declare_kernels! {
    GUIDED_CONVOLUTION = "lg_nmn/published/guided_convolution" needs [];
    GUIDE_VECTORS = "lg_nmn/published/guides" needs [];
    GUIDANCE_KERNEL = "lg_nmn/published/guidance_kernel" needs [];
    READ_WORDS = "lg_nmn/published/read_words" needs [];
    FUSION = "lg_nmn/published/fusion" needs [];
    GAINS = "lg_nmn/published/gains" needs [ACTIVATIONS];
    CONCATENATE = "lg_nmn/published/concatenate" needs [];
    SUMMARIZE = "lg_nmn/published/summarize" needs [ACTIVATIONS];
    DIFFERENCE = "lg_nmn/published/difference" needs [];
    COUNTS_AROUND = "lg_nmn/published/counts_around" needs [ACTIVATIONS];
    PIXEL_LOGITS = "lg_nmn/published/pixel_logits" needs [];
    CLASSIFIER_INPUT = "lg_nmn/published/classifier_input" needs [ACTIVATIONS, COUNTING];
    ANSWER_LOGITS = "lg_nmn/published/answer_logits" needs [];
}

/// A convolution's weights, as its kernel reads them.
pub struct Filter {
    weights: Buffer,
    outputs: usize,
}

/// What the convolution reads besides its map. Whatever is None changes nothing.
#[derive(Clone, Copy, Default)]
pub struct Extras<'a> {
    /// Every node's G, and whose to use.
    pub kernels: Option<(&'a Buffer, usize)>,
    pub addend: Option<&'a Buffer>,
    /// The argument's part of γ and β, and the summary's.
    pub films: [Option<&'a Buffer>; 2],
}

pub struct Summary {
    pub pooled: Buffer,
    pub mean: Buffer,
    pub count: Buffer,
}

/// Dispatches on maps of one grid.
pub struct GridGraph {
    pub graph: Graph,
    pub extent: Extent,
    ones: Buffer,
    zeros: Buffer,
}

impl GridGraph {
    pub fn new(gpu: &Gpu, config: &Config) -> Self {
        let (mut graph, extent) = (Graph::new(gpu), config.extent());
        let mut define = |kernel: &'static Kernel, sizes: &[(_, _)], numbers: &[(_, _)]| {
            let mut header = Header::default();
            sizes.iter().for_each(|&(name, size)| header.size(name, size));
            numbers.iter().for_each(|&(name, number)| header.number(name, number));
            graph.define(kernel, header);
        };
        for kernel in [&GUIDE_VECTORS, &GUIDANCE_KERNEL] {
            define(kernel, &[("GUIDES", GUIDES)], &[]);
        }
        let order = [("FARTHEST_MOVE", FARTHEST_MOVE), ("ORDER_SHARPNESS", ORDER_SHARPNESS)];
        define(&COUNTS_AROUND, &[], &order);
        define(&CLASSIFIER_INPUT, &[("COUNT_CODE", COUNT_CODE)], &[]);
        let slope = [("COUNT_SLOPE", COUNT_SLOPE), ("COUNT_ROUNDING", COUNT_ROUNDING)];
        define(&ANSWER_LOGITS, &[("NUMBERS", NUMBERS)], &slope);

        let widest = config.width.max(config.guidance.map_or(0, |guidance| guidance.width));
        let zeros = gpu.buffer(extent.cells().max(2) * widest);
        Self { graph, extent, ones: gpu.constant(&vec![1_f32; extent.cells() * TAPS]), zeros }
    }

    /// With no dispatches yet.
    pub fn fresh(&self) -> Self {
        let (ones, zeros) = (self.ones.clone(), self.zeros.clone());
        Self { graph: self.graph.fresh(), extent: self.extent, ones, zeros }
    }

    pub fn filter(&self, layer: &Linear) -> Filter {
        let outputs = layer.weight.dims()[1];
        let weights = self.graph.filters(&matrix_and_bias(layer), outputs, [3, 1]).buffer;
        Filter { weights, outputs }
    }

    pub fn convolve(&mut self, filter: &Filter, map: &Buffer, extras: Extras) -> Buffer {
        let (Extent { rows, columns }, cells) = (self.extent, self.extent.cells());
        let (kernels, node) = extras.kernels.unwrap_or((&self.ones, 0));
        let [addend, from_argument, from_summary] =
            [extras.addend, extras.films[0], extras.films[1]].map(|it| it.unwrap_or(&self.zeros));
        let settings = self.graph.settings([rows, columns, node]);
        let inputs =
            [&settings, &filter.weights, map, kernels, addend, from_argument, from_summary];
        let threads = Launch::Threads(cells.div_ceil(4) * filter.outputs.div_ceil(8));
        let [output] =
            self.graph.add(&GUIDED_CONVOLUTION, &inputs, [cells * filter.outputs], threads);
        self.graph.multiplied(TAPS * length(map) * filter.outputs);
        output
    }

    /// `logits` is `[N, 2]`.
    pub fn summarize(&mut self, map: &Buffer, logits: &Buffer) -> Summary {
        let width = length(map) / self.extent.cells();
        let [pooled, mean, count] =
            self.graph.add(&SUMMARIZE, &[map, logits], [width, width, 1], Launch::Threads(width));
        Summary { pooled, mean, count }
    }

    /// A kernel with one output, and at most one thread for each of its numbers.
    pub fn map(&mut self, kernel: &'static Kernel, inputs: &[&Buffer], length: usize) -> Buffer {
        let [output] = self.graph.add(kernel, inputs, [length], Launch::Threads(length));
        output
    }

    /// The shaders' `Grid`.
    pub fn grid(&self) -> Buffer {
        self.graph.settings([self.extent.rows, self.extent.columns])
    }
}
