//! The execution engine in WGSL. Its weights are uploaded once, and each program becomes a list of
//! dispatches of its own, as it becomes a network of its own.

mod guidance;
pub mod kernels;
mod modules;

use anyhow::Result;
use burn::prelude::*;
use bytemuck::cast_slice;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_core::math::row;
use reasonscope_data::clevr::program::Program;
use reasonscope_gpu::graph::{Graph, length};
use reasonscope_gpu::graph_layers::Activation;
use reasonscope_gpu::runtime::{Buffer, Gpu};

use self::guidance::{GpuGuidance, Guided};
use self::kernels::{Extras, GridGraph};
use self::modules::{GpuBlock, GpuHeads, Output};
use super::execution::{Execution, Segmentation};
use super::inventory::module_of;
use super::model::{Engine, Seen};
use crate::nn::layers::{tensor, values};
use crate::published::gpu::{dispatch_stem, stem_input};
use crate::published::kernels::unit_rms;

pub struct GpuEngine {
    features: Buffer,
    pub per_image: GridGraph,
    /// In the order of [`Seen`]'s fields.
    seen: Vec<Buffer>,
    guidance: Option<GpuGuidance>,
    blocks: Vec<GpuBlock>,
    heads: GpuHeads,
}

/// One program's dispatches, with their inputs already in place.
pub struct Assembled {
    pub graph: Graph,
    nodes: Vec<Output>,
    answer_logits: Buffer,
    kernels: Option<Buffer>,
}

impl GpuEngine {
    pub fn new(gpu: &Gpu, engine: &Engine) -> Self {
        let (config, mut grid) = (engine.config, GridGraph::new(gpu, &engine.config));
        let blocks = Vec::from_iter(engine.blocks.iter().map(|block| GpuBlock::new(&grid, block)));
        let features = gpu.buffer(config.extent().cells() * config.features.next_multiple_of(4));
        let wide = dispatch_stem(&mut grid.graph, &engine.stem, &features).swap_remove(0);
        let position = gpu.constant(&values(engine.of_position()));
        let extras = Extras { addend: Some(&position), ..Extras::default() };
        let narrowed = grid.convolve(&grid.filter(&engine.narrowing), &wide, extras);
        let stem = unit_rms(&mut grid.graph, &narrowed, config.width);
        let scene = blocks[0].dispatch_alone(&mut grid, &stem);
        let outlines = grid.graph.linear(&engine.segmenter.outlines, &[&wide], Activation::None);
        let for_guidance = engine.guidance.as_ref().map(|guidance| {
            let map = if guidance.sees_image() { &stem } else { &position };
            grid.convolve(&grid.filter(&guidance.filters), map, Extras::default())
        });
        Self {
            features,
            seen: [stem, scene, outlines].into_iter().chain(for_guidance).collect(),
            guidance: engine.guidance.as_ref().map(|it| GpuGuidance::new(&mut grid, it)),
            blocks,
            heads: GpuHeads::new(&grid, engine),
            per_image: grid,
        }
    }

    /// From one image's `[N, features]`.
    pub async fn see(&self, engine: &Engine, features: &[f32]) -> Result<Seen> {
        let (features, cells) = (stem_input(&engine.stem, features), self.per_image.extent.cells());
        let (Graph { gpu, dispatches, .. }, outputs) =
            (&self.per_image.graph, Vec::from_iter(&self.seen));
        let read = gpu
            .run_and_read(&[(&self.features, cast_slice(&features))], dispatches, &outputs)
            .await?;
        let mut maps = read.into_iter().zip(outputs).map(|(numbers, buffer)| {
            tensor(numbers, [cells, length(buffer) / cells], &Device::flex())
        });
        let [stem, scene, outlines] = [(); 3].map(|()| maps.next().expect("each was read"));
        Ok(Seen { stem, scene, outlines, for_guidance: maps.next() })
    }

    /// `tokens` are the guidance's sentence; without one, G is 1.
    pub fn assemble(
        &self,
        (engine, seen): (&Engine, &Seen),
        program: &Program,
        tokens: Option<&[Token]>,
    ) -> Assembled {
        let (mut grid, gpu) = (self.per_image.fresh(), &self.per_image.graph.gpu);
        let upload = |map: &Tensor<2>| gpu.constant(&values(map.clone()));
        let functions = Vec::from_iter(program.nodes().iter().map(|node| node.function));
        let guided = match (&self.guidance, &engine.guidance, &seen.for_guidance, tokens) {
            (Some(shaders), Some(guidance), Some(seen), Some(tokens)) => {
                Some(shaders.dispatch(&mut grid, (guidance, upload(seen)), tokens, &functions))
            }
            _ => None,
        };
        let (films, outlines) = (engine.films(&functions), upload(&seen.outlines));
        let scene = self.heads.segment(&mut grid, upload(&seen.scene), &outlines);

        let mut nodes: Vec<Output> = Vec::new();
        for (index, inputs) in program.wiring().into_iter().enumerate() {
            let inputs = Vec::from_iter(inputs.iter().map(|&input| &nodes[input]));
            let module = module_of(functions[index], engine.config.shares_modules);
            let output = match (module, inputs.last()) {
                (_, None) => scene.clone(),
                (None, Some(&input)) => input.clone(),
                (Some(module), _) => {
                    let film = films.clone().map(|films| upload(&films.narrow(0, index, 1)));
                    let guided = guided.as_ref().map(|guided| (guided, index));
                    let map =
                        self.blocks[module].dispatch(&mut grid, &inputs, guided, film.as_ref());
                    self.heads.segment(&mut grid, map, &outlines)
                }
            };
            nodes.push(output);
        }
        let answer_logits = self.heads.classify(&mut grid, &nodes[nodes.len() - 1]);
        let kernels = if let Some(Guided::Kernels(all)) = guided { Some(all) } else { None };
        Assembled { graph: grid.graph, nodes, answer_logits, kernels }
    }
}

impl Assembled {
    pub async fn execute(self) -> Result<Execution> {
        let of_nodes = self.nodes.iter().flat_map(|node| [&node.logits, &node.pixels]);
        let mut read = self.read(of_nodes.chain([&self.answer_logits])).await?.into_iter();
        let mut next = || read.next().expect("each was read");
        let node = |_| Segmentation { cells: next(), pixels: next() };
        let nodes = self.nodes.iter().map(node).collect();
        self.graph.release();
        Ok(Execution { nodes, answer_logits: next() })
    }

    /// One node's G, if it was guided. Only the parity check reads this back.
    pub async fn kernel(&self, node: usize) -> Result<Vec<f32>> {
        let all = self.read(self.kernels.iter()).await?.concat();
        Ok(row(&all, node, self.nodes.len()).into())
    }

    async fn read(&self, outputs: impl Iterator<Item = &Buffer>) -> Result<Vec<Vec<f32>>> {
        let outputs = Vec::from_iter(outputs);
        self.graph.gpu.run_and_read(&[], &self.graph.dispatches, &outputs).await
    }
}
