//! LG-NMN's execution engine (Akula et al. 2021, "Robust Visual Reasoning via Language Guided Neural
//! Module Networks"): a network assembled from residual modules, in the shape of a program.
//! Without its guidance it is the baseline, IEP (Johnson et al. 2017).
//!
//! Shapes: I images, P programs, M nodes of them all, N sites, D channels.

use anyhow::{Result, ensure};
use burn::module::Param;
use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::{relu, sigmoid};
use reasonscope_core::input::vocabulary::{Token, UNKNOWN};
use reasonscope_data::clevr::attributes::VALUES;
use reasonscope_data::clevr::program::{Answer, Program};

use super::assembly::{Node, Outputs};
use super::config::{Ablation, LgConfig, Variant};
use super::guidance::{Context, GUIDES, Guidance};
use super::modules::{Block, argument_rows, embedding_rows, frame_of, modules};
use super::sites::Sites;
use super::{assembly, convolution};
use crate::encoders::objects::grid::{CENTER, FEATURES};
use crate::nn::forcing::Forced;
use crate::nn::layers::{Initializer, Pick, elu, indices, tensor, values};
use crate::nn::selection::{COUNT_CODE, count_code};
use crate::nn::tally::{TALLY_CODE, Tally, tally_code};
use crate::recording::record;
use crate::weights::Weights;

/// The width of the layers that read the encoder's features, and of the classifier.
pub const WIDE: usize = 64;
/// Places are logits of order, so they run to several dozen across an image.
pub const PLACE_SCALE: f32 = 20.0;
pub const PROBE_SCALE: f32 = 2.0;
/// Keeps a mean over the selected sites defined when there are none.
pub const POOLING_FLOOR: f32 = 0.1;

#[derive(Module, Debug)]
pub struct LgNmn {
    pub stem: Vec<Linear>,
    /// How far right and back a site stands: on the floor, and then as the camera sees it.
    pub places: Vec<Linear>,
    /// `[tokens + operations, D]`
    pub argument_embedding: Param<Tensor<2>>,
    pub guidance: Option<Guidance>,
    /// Ablation C1's alone.
    pub gains: Option<Linear>,
    pub blocks: Vec<Block>,
    /// Reads, from any module's output, whether the module picks out a site.
    pub probe: Linear,
    /// For training alone: reads from a matching module the value that each of its inputs has.
    pub value_probe: Linear,
    pub tally: Option<Tally>,
    pub classifier: Linear,
    pub scores: Linear,
    #[module(skip)]
    pub config: LgConfig,
}

pub struct Request<'a> {
    pub image: usize,
    pub program: &'a Program,
    pub query: &'a [Token],
}

pub struct Forward {
    /// `[I, N, D]`
    pub stem: Tensor<3>,
    /// `[2 × I, N, 2]`: each image's places on the floor, then in the camera's view.
    pub places: Tensor<3>,
    /// `[M, N, GUIDES]`
    pub guides: Option<Tensor<3>>,
    /// `[M, N, D]`
    pub maps: Tensor<3>,
    /// `[M, N, 1]` logits.
    pub selections: Tensor<3>,
    /// `[P, 1, VALUES]`, of each root's selection.
    pub tally: Option<Tensor<3>>,
    /// `[P, answers]`
    pub answer_logits: Tensor<2>,
}

/// What either backend hands back for one program. N is at least one here.
pub struct Execution {
    /// `[M, N]` logits.
    pub selections: Vec<f32>,
    /// `[M, N, N]`: G. Empty without guidance.
    pub kernels: Vec<f32>,
    /// `[answers]`
    pub answer_logits: Vec<f32>,
}

impl LgNmn {
    pub fn new(variant: Variant, config: LgConfig, init: &mut Initializer) -> Self {
        let LgConfig { width, tokens, ablation, syllabus } = config;
        let is_everyday = !syllabus.is_clevr();
        let (more_inputs, classifier) =
            if is_everyday { (TALLY_CODE + width, 2 * WIDE) } else { (0, WIDE) };
        Self {
            stem: vec![init.linear(FEATURES, WIDE, 2.0), init.linear(WIDE, width, 1.5)],
            places: vec![init.linear(FEATURES, WIDE, 1.0), init.linear(WIDE, 4, 0.1)],
            argument_embedding: init.noise([embedding_rows(syllabus), width], 0.7),
            guidance: (variant != Variant::Iep)
                .then(|| Guidance::new(variant == Variant::LgCosatt, tokens, width, init)),
            gains: (ablation == Some(Ablation::C1)).then(|| init.linear(GUIDES, width, 1.0)),
            blocks: modules(syllabus)
                .map(|module| Block::new(module.arity(), width, init))
                .collect(),
            probe: init.linear(width, 1, 0.3),
            value_probe: init.linear(width, 2 * VALUES, 0.3),
            tally: is_everyday.then(|| Tally::new(width, init)),
            classifier: init.linear(2 * width + COUNT_CODE + more_inputs, classifier, 1.4),
            scores: init.linear(classifier, Answer::count(syllabus), 0.3),
            config,
        }
    }

    pub fn load(variant: Variant, weights: &Weights) -> Result<Self> {
        let config: LgConfig = weights.config()?;
        ensure!(
            (2..=1024).contains(&config.width) && config.tokens == config.syllabus.tokens(),
            "an execution engine is 2 to 1,024 wide, and knows {} words",
            config.syllabus.tokens()
        );
        weights.load(|init| Self::new(variant, config, init))
    }

    pub fn forward(&self, sites: &Sites, requests: &[Request]) -> Forward {
        let device = sites.features.device();
        let nodes =
            assembly::flatten(requests.iter().map(|request| request.program), self.config.syllabus);
        let image_of = |node: &Node| requests[node.program].image;
        let (stem, arguments) = (self.stem(sites.features.clone()), self.arguments(&nodes));
        let places = self.places(sites.features.clone());
        let present = sites.present.clone().swap_dims(1, 2).repeat_dim(0, 2);
        let windows = convolution::window(places.clone().detach(), present);
        let guides = self.guides(sites, &stem, requests, &nodes, &arguments);

        let (mut outputs, images) = (Outputs::new(nodes.len()), stem.dims()[0]);
        for call in assembly::schedule(&nodes) {
            let called = || call.iter().map(|&node| &nodes[node]);
            let (first, rows) = (&nodes[call[0]], indices(call.iter().copied(), &device));
            let mut maps = vec![stem.pick(indices(called().map(image_of), &device))];
            maps.extend((0..first.inputs.len()).map(|i| outputs.of(called().map(|n| n.inputs[i]))));
            let frames = called().map(|node| frame_of(node.function) * images + image_of(node));
            let window = windows.pick(indices(frames, &device));
            let (window, gains) = match (guides.as_ref().map(|g| g.pick(rows.clone())), &self.gains)
            {
                (Some(guides), Some(gains)) => (window, Some(sigmoid(gains.forward(guides)) * 2.0)),
                (Some(guides), None) => (convolution::guided(window, guides), None),
                (None, _) => (window, None),
            };
            let arguments = arguments.pick(rows);
            let mut maps = self.blocks[first.module].forward(maps, arguments, window, gains);
            if let Some(forced) = &sites.forced {
                maps = self.steer(maps, &call, forced);
            }
            outputs.record(&call, maps);
        }

        let present = sites.present.pick(indices(requests.iter().map(|r| r.image), &device));
        let maps = outputs.of(0..nodes.len());
        let selections = self.probe.forward(maps.clone()) * PROBE_SCALE;
        let (answer_logits, tally) =
            self.classify(&nodes, [&maps, &selections, &arguments], present);
        Forward { stem, places, guides, maps, selections, tally, answer_logits }
    }

    /// One program, on one image's `[sites, FEATURES]`, on the CPU. With no `query` to guide it, G is 1.
    pub fn forward_one(
        &self,
        sites: &[f32],
        program: &Program,
        query: Option<&[Token]>,
        forced: Option<&Forced>,
    ) -> Forward {
        let sites = Sites { forced: forced.cloned(), ..Sites::new(&[sites], &Device::flex()) };
        let request = [Request { image: 0, program, query: query.unwrap_or_default() }];
        match query {
            Some(_) => self.forward(&sites, &request),
            None => Self { guidance: None, ..self.clone() }.forward(&sites, &request),
        }
    }

    /// The same, with only what the shaders hand back.
    pub fn execute(
        &self,
        sites: &[f32],
        program: &Program,
        query: Option<&[Token]>,
        forced: Option<&Forced>,
    ) -> Execution {
        let forward = self.forward_one(sites, program, query, forced);
        record("stem", &forward.stem);
        record("places", &forward.places);
        record("maps", &forward.maps);
        record("selections", &forward.selections);
        record("answer_logits", &forward.answer_logits);
        forward.guides.iter().for_each(|guides| record("guides", guides));
        forward.tally.iter().for_each(|tally| record("tally", tally));
        let guides = forward.guides.filter(|_| self.gains.is_none());
        Execution {
            selections: values(forward.selections),
            kernels: guides
                .map(convolution::guidance_kernel)
                .inspect(|it| record("kernels", it))
                .map(values)
                .unwrap_or_default(),
            answer_logits: values(forward.answer_logits),
        }
    }

    /// A module hands on features, not a selection. So the forced node's output is moved along the
    /// probe's direction, the shortest way to where the probe reads the forced logits.
    fn steer(&self, maps: Tensor<3>, call: &[usize], forced: &Forced) -> Tensor<3> {
        let is_forced = call.iter().map(|&node| f32::from(node == forced.step)).collect();
        let is_forced = tensor(is_forced, [call.len(), 1, 1], &maps.device());
        let wanted = forced.logits([1, maps.dims()[1], 1]) / PROBE_SCALE;
        let direction = self.probe.weight.val().reshape([1, 1, -1]);
        let distance =
            (wanted - self.probe.forward(maps.clone())) / direction.clone().square().sum_dim(2);
        maps + distance * is_forced * direction
    }

    /// `[I, N, FEATURES]` -> `[I, N, D]`
    fn stem(&self, features: Tensor<3>) -> Tensor<3> {
        self.stem[1].forward(elu(self.stem[0].forward(features)))
    }

    fn places(&self, features: Tensor<3>) -> Tensor<3> {
        let places = self.places[1].forward(elu(self.places[0].forward(features))) * PLACE_SCALE;
        Tensor::cat(places.chunk(2, 2), 0)
    }

    /// `[M, 1, D]`
    pub fn arguments(&self, nodes: &[Node]) -> Tensor<3> {
        let table = self.argument_embedding.val();
        let shape @ [_, rows] = [nodes.len(), table.dims()[0]];
        let mut marks = vec![0.0; nodes.len() * rows];
        for (marks, node) in marks.chunks_mut(rows).zip(nodes) {
            argument_rows(node.function, self.config.syllabus).for_each(|row| marks[row] = 1.0);
        }
        tensor(marks, shape, &table.device()).matmul(table).unsqueeze_dim(1)
    }

    fn guides(
        &self,
        sites: &Sites,
        stem: &Tensor<3>,
        requests: &[Request],
        nodes: &[Node],
        arguments: &Tensor<3>,
    ) -> Option<Tensor<3>> {
        let (guidance, config, device) = (self.guidance.as_ref()?, self.config, stem.device());
        // Guidance that is the same at every site does nothing, so without the image it is still
        // told where the sites are.
        let maps = if Ablation::keeps_image(config.ablation) {
            stem.clone()
        } else {
            let kept =
                (0..FEATURES).map(|feature| f32::from((CENTER..CENTER + 2).contains(&feature)));
            self.stem(sites.features.clone() * tensor(kept.collect(), [1, 1, FEATURES], &device))
        };
        let queries = requests
            .iter()
            .map(|r| if Ablation::keeps_query(config.ablation) { r.query } else { &[UNKNOWN] });
        let images = indices(requests.iter().map(|request| request.image), &device);
        Some(guidance.forward(&Context {
            queries: &queries.collect::<Vec<_>>(),
            maps: maps.pick(images.clone()),
            present: sites.present.pick(images),
            arguments: arguments.clone() * f32::from(Ablation::keeps_argument(config.ablation)),
            owners: indices(nodes.iter().map(|node| node.program), &device),
        }))
    }

    /// Reads each root's mean over all sites, its mean over the selected ones, and how many those are.
    /// With a tally, it also reads that and the root's argument. Gives the logits and the tally.
    fn classify(
        &self,
        nodes: &[Node],
        [maps, selections, arguments]: [&Tensor<3>; 3],
        present: Tensor<3>,
    ) -> (Tensor<2>, Option<Tensor<3>>) {
        let (roots, device) = (assembly::roots(nodes), present.device());
        let rows =
            |of: &dyn Fn(usize) -> usize| indices(roots.iter().map(|&root| of(root)), &device);
        let selected = |rows| sigmoid(selections.pick(rows)) * present.clone();
        let (maps, own) = (maps.pick(rows(&|root| root)), selected(rows(&|root| root)));
        let mean = |weights: Tensor<3>| {
            (maps.clone() * weights.clone()).sum_dim(1) / (weights.sum_dim(1) + POOLING_FLOOR)
        };
        let (count, mean_selected) = (own.clone().sum_dim(1), mean(own));
        let mut summary =
            vec![mean(present.clone()), mean_selected.clone(), count_code(count.clone())];
        let tally = self.tally.as_ref().map(|tally| {
            let tally = tally.forward(mean_selected, count.clone() + POOLING_FLOOR);
            let sides = [<[usize]>::first, <[usize]>::last].map(|side| {
                selected(rows(&|root| *side(&nodes[root].inputs).unwrap_or(&root))).sum_dim(1)
            });
            summary.extend([
                tally_code(tally.clone(), count, sides),
                arguments.pick(rows(&|root| root)),
            ]);
            tally
        });
        let hidden = relu(self.classifier.forward(Tensor::cat(summary, 2)));
        (self.scores.forward(hidden).flatten(0, 1), tally)
    }
}
