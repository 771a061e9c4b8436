//! The dispatches of one module, and of the heads that read its output.

use reasonscope_data::clevr::program::ANSWERS;
use reasonscope_gpu::graph::{Launch, length};
use reasonscope_gpu::graph_layers::{Activation, DenseWeights};
use reasonscope_gpu::runtime::Buffer;

use super::guidance::Guided;
use super::kernels::{
    ANSWER_LOGITS, CLASSIFIER_INPUT, CONCATENATE, COUNTS_AROUND, DIFFERENCE, Extras, Filter, GAINS,
    GridGraph, PIXEL_LOGITS, Summary,
};
use crate::lg_nmn::published::model::Engine;
use crate::lg_nmn::published::modules::Block;
use crate::lg_nmn::published::summary::SIDES;
use crate::nn::selection::COUNT_CODE;

/// A node's output, with what the segmentation head makes of it.
#[derive(Clone)]
pub struct Output {
    /// `[N, D]`, `[N, 2]` and `[N, PATCH²]`
    pub map: Buffer,
    pub logits: Buffer,
    pub pixels: Buffer,
}

pub struct GpuBlock {
    merge: Option<DenseWeights>,
    summary: Option<DenseWeights>,
    /// Its moves, and its counts.
    order: Option<[DenseWeights; 2]>,
    first: Filter,
    second: Filter,
}

impl GpuBlock {
    pub fn new(grid: &GridGraph, block: &Block) -> Self {
        let dense = |layer| grid.graph.weights(layer);
        Self {
            merge: block.merge.as_ref().map(dense),
            summary: block.summary.as_ref().map(dense),
            order: block.order.as_ref().map(|order| [&order.moves, &order.counts].map(dense)),
            first: grid.filter(&block.first),
            second: grid.filter(&block.second),
        }
    }

    /// `guided` comes with this node's place in its program, and `film` is from its argument.
    pub fn dispatch(
        &self,
        grid: &mut GridGraph,
        inputs: &[&Output],
        guided: Option<(&Guided, usize)>,
        film: Option<&Buffer>,
    ) -> Buffer {
        let (x, cells) = (self.merged(grid, inputs), grid.extent.cells());
        let from_summary = self.summary.as_ref().map(|layer| {
            let summary = summary(grid, inputs);
            grid.graph.dense(layer, &[&summary], Activation::None)
        });
        let addend = self.order.as_ref().map(|[moves, counts]| {
            let moves = grid.graph.dense(moves, &[&x], Activation::None);
            let inputs = [&grid.grid(), &inputs[0].logits, &moves];
            let [around] =
                grid.graph.add(&COUNTS_AROUND, &inputs, [cells * SIDES], Launch::Threads(cells));
            grid.graph.dense(counts, &[&around], Activation::None)
        });
        let kernels = guided.and_then(|(guided, node)| match guided {
            Guided::Kernels(kernels) => Some((kernels, node)),
            Guided::Gains(_) => None,
        });
        let films = [film, from_summary.as_ref()];
        let mut hidden =
            grid.convolve(&self.first, &x, Extras { kernels, addend: addend.as_ref(), films });
        if let Some((Guided::Gains(logits), node)) = guided {
            hidden = grid.map(&GAINS, &[&grid.graph.settings([node]), &hidden, logits], length(&x));
        }
        grid.convolve(&self.second, &hidden, Extras { kernels, addend: Some(&x), films: [None; 2] })
    }

    /// For the `scene` module, which reads the stem and nothing else.
    pub fn dispatch_alone(&self, grid: &mut GridGraph, x: &Buffer) -> Buffer {
        let hidden = grid.convolve(&self.first, x, Extras::default());
        grid.convolve(&self.second, &hidden, Extras { addend: Some(x), ..Extras::default() })
    }

    fn merged(&self, grid: &mut GridGraph, inputs: &[&Output]) -> Buffer {
        let (Some(merge), [first, second]) = (&self.merge, inputs) else {
            return inputs[0].map.clone();
        };
        let size = length(&first.map);
        let width = grid.graph.settings([size / grid.extent.cells()]);
        let joined = grid.map(&CONCATENATE, &[&width, &first.map, &second.map], 2 * size);
        grid.graph.dense(merge, &[&joined], Activation::Relu)
    }
}

fn summary(grid: &mut GridGraph, inputs: &[&Output]) -> Buffer {
    let summaries = Vec::from_iter(inputs.iter().map(|it| grid.summarize(&it.map, &it.logits)));
    let [first, second] = &summaries[..] else { return summaries[0].pooled.clone() };
    let inputs = [&first.pooled, &first.count, &second.pooled, &second.count];
    grid.map(&DIFFERENCE, &inputs, 2 * (length(&first.pooled) + 1))
}

pub struct GpuHeads {
    readout: DenseWeights,
    hidden: Filter,
    pixel_scores: DenseWeights,
    classifier: [DenseWeights; 2],
}

impl GpuHeads {
    pub fn new(grid: &GridGraph, Engine { readout, segmenter, classifier, .. }: &Engine) -> Self {
        Self {
            readout: grid.graph.weights(&readout.layer),
            hidden: grid.filter(&segmenter.hidden),
            pixel_scores: grid.graph.weights(&segmenter.pixel_scores),
            classifier: [&classifier.hidden, &classifier.scores].map(|it| grid.graph.weights(it)),
        }
    }

    pub fn segment(&self, grid: &mut GridGraph, map: Buffer, outlines: &Buffer) -> Output {
        let logits = grid.graph.dense(&self.readout, &[&map], Activation::None);
        let extras = Extras { addend: Some(outlines), ..Extras::default() };
        let hidden = grid.convolve(&self.hidden, &map, extras);
        let refinements = grid.graph.dense(&self.pixel_scores, &[&hidden], Activation::None);
        let pixels = grid.map(&PIXEL_LOGITS, &[&logits, &refinements], length(&refinements));
        Output { map, logits, pixels }
    }

    /// `[ANSWERS]` logits.
    pub fn classify(&self, grid: &mut GridGraph, root: &Output) -> Buffer {
        let Summary { pooled, mean, count } = grid.summarize(&root.map, &root.logits);
        let joined =
            grid.map(&CLASSIFIER_INPUT, &[&pooled, &mean, &count], 2 * length(&mean) + COUNT_CODE);
        let hidden = grid.graph.dense(&self.classifier[0], &[&joined], Activation::Relu);
        let scores = grid.graph.dense(&self.classifier[1], &[&hidden], Activation::None);
        grid.map(&ANSWER_LOGITS, &[&scores, &count], ANSWERS)
    }
}
