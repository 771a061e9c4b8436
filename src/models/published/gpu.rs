//! An as-published SNMN or MAC, with its weights uploaded and its kernels compiled.

use anyhow::Result;
use burn::prelude::*;
use bytemuck::cast_slice;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_core::math::row;
use reasonscope_gpu::graph::Graph;
use reasonscope_gpu::graph_layers::{Activation, Map, padded_rows};
use reasonscope_gpu::header::matrix_and_bias;
use reasonscope_gpu::runtime::{Buffer, Gpu};

use super::kernels::{Outputs, QuestionGraph};
use super::network::{Activations, Network, StepActivations};
use super::stem::Stem;
use crate::nn::capsules;
use crate::nn::layers::{tensor, values};
use crate::nn::question::question_buffer;
use crate::stepwise::vision::StemOutput;

pub struct GpuNetwork {
    features: Buffer,
    pub per_image: Graph,
    /// The cells, and the record of routing if there is one.
    stem_outputs: Vec<Buffer>,
    pub per_question: QuestionGraph,
    outputs: Outputs,
}

impl GpuNetwork {
    pub fn new(gpu: &Gpu, network: &dyn Network) -> Self {
        let (config, mut per_image) = (network.config(), Graph::new(gpu));
        let features = gpu.buffer(config.cells() * config.features.next_multiple_of(4));
        let stem_outputs = dispatch_stem(&mut per_image, network.stem(), &features);
        let mut per_question = QuestionGraph::new(gpu, config, network.question());
        let outputs = network.dispatch(&mut per_question);
        Self { features, per_image, stem_outputs, per_question, outputs }
    }

    pub async fn stem(&self, stem: &Stem, features: &[f32]) -> Result<StemOutput> {
        let (features, Graph { gpu, dispatches, .. }) =
            (stem_input(stem, features), &self.per_image);
        let (inputs, outputs) =
            ([(&self.features, cast_slice(&features))], Vec::from_iter(&self.stem_outputs));
        let mut read = gpu.run_and_read(&inputs, dispatches, &outputs).await?.into_iter();
        let [cells, routing] = [(); 2].map(|()| read.next().unwrap_or_default());
        Ok(StemOutput { cells, routing })
    }

    pub async fn reason(
        &self,
        network: &dyn Network,
        cells: &[f32],
        tokens: &[Token],
    ) -> Result<Activations> {
        let (config, asked, question) =
            (network.config(), &self.per_question, question_buffer(tokens));
        let inputs = [(&asked.question, cast_slice(&question)), (&asked.cells, cast_slice(cells))];
        let Outputs { module_weights, word_attention, masks, maps, answer_logits } = &self.outputs;
        let lists = [module_weights, word_attention, masks, maps, answer_logits];
        let (Graph { gpu, dispatches, .. }, outputs) =
            (&asked.graph, Vec::from_iter(lists.into_iter().flatten()));
        let mut read = gpu.run_and_read(&inputs, dispatches, &outputs).await?.into_iter();

        let [module_weights, word_attention, masks, maps, answer_logits] =
            lists.map(|list| Vec::from_iter(read.by_ref().take(list.len()).flatten()));
        let step = |step| StepActivations {
            module_weights: row(&module_weights, step, config.steps).into(),
            word_attention: row(&word_attention, step, config.steps)[..tokens.len()].into(),
            masks: row(&masks, step, config.steps).into(),
            map: row(&maps, step, config.steps)[..config.cells()].into(),
        };
        Ok(Activations { steps: (0..config.steps).map(step).collect(), answer_logits })
    }
}

/// What [`dispatch_stem`] reads, from one image's `[N, features]`.
pub fn stem_input(stem: &Stem, features: &[f32]) -> Vec<f32> {
    let shape @ [_, channels] = [stem.extent.cells(), features.len() / stem.extent.cells()];
    let features = values(stem.standardized(tensor(features.into(), shape, &Device::flex())));
    padded_rows(&features, channels, 4)
}

/// Returns the cells' buffer, and the routing record's if there is one.
pub fn dispatch_stem(graph: &mut Graph, stem: &Stem, features: &Buffer) -> Vec<Buffer> {
    let extent = stem.extent;
    let own = stem.layers.iter().map(|layer| {
        let activation = if layer.shape.has_elu { Activation::Elu } else { Activation::None };
        (&layer.convolution, layer.shape.window, layer.of_position(extent), activation)
    });
    let primary =
        stem.capsules.iter().map(|capsules| (&capsules.primary, 1, None, Activation::None));
    let mut layers = own.chain(primary).peekable();

    let mut map = Map { buffer: features.clone(), extent };
    while let Some((layer, window, position, activation)) = layers.next() {
        let width = layer.weight.dims()[1];
        let mut filters = graph.filters(&matrix_and_bias(layer), width, [window, 1]);
        if layers.peek().is_none() {
            filters.pitch = width;
        }
        let position =
            position.map(|it| graph.gpu.constant(&padded_rows(&values(it), width, filters.pitch)));
        map = graph.convolve(&filters, &map, position.as_ref(), activation);
    }
    let Some(model) = &stem.capsules else { return vec![map.buffer] };
    let routed =
        capsules::gpu::route(&graph.gpu, &mut graph.dispatches, model, &map.buffer, extent.cells());
    graph.count(capsules::gpu::work(model, extent.cells()));
    routed.into()
}
