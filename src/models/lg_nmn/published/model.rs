//! The execution engine of Akula et al. 2021, "Robust Visual Reasoning via Language Guided Neural Module
//! Networks": residual modules, assembled in the shape of a program, that hand each other maps of the
//! whole image. With plain convolutions and a module for each argument, it is IEP (Johnson et al. 2017).
//!
//! Shapes: N cells, D channels.

use burn::module::Param;
use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::sigmoid;
use reasonscope_data::clevr::program::{Function, Program};

use super::config::Config;
use super::convolution::{Finish, Kernel, filter};
use super::guidance::{Guidance, Reading};
use super::heads::{Classifier, Segmenter};
use super::inventory::{argument_rows, look_up, module_of, modules};
use super::modules::{Block, Steering};
use super::summary::Readout;
use crate::nn::dense::Dense;
use crate::nn::layers::{Initializer, unit_rms};
use crate::published::config::StemLayer;
use crate::published::stem::{POSITION, Stem, position_code};

#[derive(Module, Debug)]
pub struct Engine {
    /// The stem: a 1 × 1 layer, and then a 3 × 3 one that reads the position code again.
    pub stem: Stem,
    pub narrowing: Linear,
    /// `[POSITION, D]`
    pub position: Param<Tensor<2>>,
    pub guidance: Option<Guidance>,
    /// `[arguments, 2 × D]`: their parts of γ and β.
    pub film_embedding: Option<Param<Tensor<2>>>,
    pub blocks: Vec<Block>,
    pub readout: Readout,
    pub segmenter: Segmenter,
    pub classifier: Classifier,
    #[module(skip)]
    pub config: Config,
}

/// All that needs no sentence.
#[derive(Clone)]
pub struct Seen {
    /// `[N, D]`: the stem's output, the `scene` module's, and the stem's part of the segmentation head.
    pub stem: Tensor<2>,
    pub scene: Tensor<2>,
    pub outlines: Tensor<2>,
    /// `[N, E]`
    pub for_guidance: Option<Tensor<2>>,
}

/// What one node of a program computed.
pub struct Node {
    /// `[N, D]`
    pub output: Tensor<2>,
    /// g and G, if its convolutions were guided.
    pub guidance: Option<(Tensor<2>, Kernel)>,
}

impl Engine {
    pub fn new(config: Config, init: &mut Initializer) -> Self {
        let Config { features, stem, width, .. } = config;
        let first = StemLayer { reads_position: true, has_elu: true, ..StemLayer::linear(stem) };
        let blocks = modules(config.shares_modules).into_iter();
        Self {
            stem: Stem::of_one_layer((config.extent(), features), first, init),
            narrowing: filter(stem, width, 0.7, init),
            position: init.noise([POSITION, width], 0.3),
            guidance: config.guidance.map(|guidance| Guidance::new(guidance, width, init)),
            film_embedding: (config.argument_scales)
                .then(|| init.noise([argument_rows(), 2 * width], 0.6)),
            blocks: blocks.map(|function| Block::new(function, width, init)).collect(),
            readout: Readout::new(width, init),
            segmenter: Segmenter::new(stem, width, init),
            classifier: Classifier::new(width, init),
            config,
        }
    }

    /// From one image's `[N, features]`.
    pub fn see(&self, features: Tensor<2>) -> Seen {
        let plain = self.plain();
        let (wide, position) = (self.stem.convolve(features), self.of_position());
        let finish = Finish { addend: Some(position.clone()), film: None };
        let stem = unit_rms(plain.convolve(&self.narrowing, wide.clone(), finish));
        // Guidance that is the same at every cell does nothing, so without the image it still gets the position.
        let for_guidance = self.guidance.as_ref().map(|guidance| {
            guidance.see(if guidance.sees_image() { stem.clone() } else { position }, &plain)
        });
        let unguided = Steering { kernel: plain, film: None, gains: None };
        Seen {
            scene: self.blocks[0].forward(std::slice::from_ref(&stem), &self.readout, unguided),
            outlines: self.segmenter.outlines.apply(wide),
            for_guidance,
            stem,
        }
    }

    /// Every node, the root last. `text` is for an engine with guidance; without it, G is 1.
    pub fn run(&self, seen: &Seen, program: &Program, text: Option<&Reading>) -> Vec<Node> {
        let functions = Vec::from_iter(program.nodes().iter().map(|node| node.function));
        let guides = match (&self.guidance, &seen.for_guidance, text) {
            (Some(guidance), Some(seen), Some(text)) => {
                guidance.forward(seen.clone(), text, &functions)
            }
            _ => Vec::new(),
        };
        let films = self.films(&functions);
        let mut nodes: Vec<Node> = Vec::new();
        for (index, inputs) in program.wiring().into_iter().enumerate() {
            let inputs = Vec::from_iter(inputs.iter().map(|&input| nodes[input].output.clone()));
            nodes.push(match (self.block(functions[index]), inputs.last()) {
                (_, None) => Node { output: seen.scene.clone(), guidance: None },
                (None, Some(input)) => Node { output: input.clone(), guidance: None },
                (Some(block), _) => {
                    let film = films.clone().map(|films| films.narrow(0, index, 1));
                    self.apply(block, &inputs, guides.get(index).cloned(), film)
                }
            });
        }
        nodes
    }

    fn apply(
        &self,
        block: &Block,
        inputs: &[Tensor<2>],
        guides: Option<Tensor<2>>,
        film: Option<Tensor<2>>,
    ) -> Node {
        let as_gains = self.guidance.as_ref().and_then(|guidance| guidance.gains.as_ref());
        let gains = as_gains.zip(guides.clone()).map(|(layer, g)| sigmoid(layer.apply(g)) * 2.0);
        let guidance = guides.filter(|_| gains.is_none());
        let guidance = guidance.map(|g| (g.clone(), Kernel::new(g, self.config.extent())));
        let kernel = guidance.as_ref().map_or_else(|| self.plain(), |(_, kernel)| kernel.clone());
        let output = block.forward(inputs, &self.readout, Steering { kernel, film, gains });
        Node { output, guidance }
    }

    /// None for a function that hands on its last input.
    pub fn block(&self, function: Function) -> Option<&Block> {
        module_of(function, self.config.shares_modules).map(|module| &self.blocks[module])
    }

    /// `[functions, 2 × D]`
    pub fn films(&self, functions: &[Function]) -> Option<Tensor<2>> {
        self.film_embedding.as_ref().map(|table| look_up(table.val(), functions))
    }

    /// `[N, D]`
    pub fn of_position(&self) -> Tensor<2> {
        let weights = self.position.val();
        position_code(self.config.extent(), &weights.device()).matmul(weights)
    }

    pub fn plain(&self) -> Kernel {
        Kernel::ones(self.config.extent(), &self.position.val().device())
    }
}
