//! The losses: a question's answer, and an expression's pixels. No inner module is told what to select.

use crate::lg_nmn::published::convolution::tap_scales;
use anyhow::Result;
use burn::module::ParamId;
use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::log_sigmoid;
use reasonscope_core::input::vocabulary::CLEVR_TOKENS;
use reasonscope_core::random::Random;
use reasonscope_data::clevr::program::ANSWERS;
use reasonscope_simd::guided::TAPS;
use serde_json::json;

use super::sampler::{Sampler, Target};
use crate::lg_nmn::config::Variant;
use crate::lg_nmn::published::config::{Config, GuidanceConfig};
use crate::lg_nmn::published::heads::PATCH;
use crate::lg_nmn::published::model::Engine;
use crate::nn::layers::{tensor, values};
use crate::published::training::features::Features;
use crate::training::losses::{cross_entropy, marks};
use crate::training::objective::{Losses, Objective};
use crate::training::recipe::{Job, Request};
use crate::weights::Provenance;

const IMAGES: usize = 4;
/// Few pixels show a referent, so their mean loss is small beside an answer's.
const MASK_WEIGHT: f32 = 10.0;
const CELL_WEIGHT: f32 = 10.0;
/// How much longer some small layers' steps are.
const HASTE: f32 = 3.0;

pub fn start<'a>(request: &Request<'a>, provenance: &mut Provenance) -> Result<Job<'a>> {
    let variant: Variant = request.name.trim_start_matches("paper-").parse()?;
    let (scenes, features) = (request.scenes(provenance)?, Features::new(request, provenance)?);
    let guidance = GuidanceConfig {
        co_attends: variant == Variant::LgCosatt,
        width: 16,
        tokens: CLEVR_TOKENS,
        ablation: serde_json::from_value(json!(request.ablation))?,
    };
    let shares_modules = variant != Variant::Iep;
    let config = Config {
        grid: [features.grid.rows, features.grid.columns],
        features: features.channels,
        stem: if request.paper_size { 128 } else { 64 },
        width: if request.paper_size { 128 } else { 32 },
        shares_modules,
        argument_scales: shares_modules && !request.controls.no_argument_scaling,
        guidance: (shares_modules && !request.controls.no_guidance).then_some(guidance),
    };
    provenance.config = json!(config);
    let init = &mut request.initializer();
    let mut engine = Engine::new(config, init);
    features.measure(&mut engine.stem, init);
    Ok(request.job(Sampler { scenes, features }, |_| engine))
}

impl Objective for Sampler {
    type Model = Engine;
    const BATCHES_PER_STEP: usize = 2;
    const ADAM_PARAMETERS: &'static [&'static str] =
        &["bias", "embedding", "position", "readout", "scores", "order"];

    fn step_scales(engine: &Engine) -> Vec<(ParamId, Tensor<2>)> {
        let of_blocks = engine.blocks.iter().flat_map(|block| [&block.first, &block.second]);
        let filters = of_blocks.chain([&engine.narrowing, &engine.segmenter.hidden]);
        let filters = filters.chain(engine.guidance.iter().map(|guidance| &guidance.filters));
        let device = engine.position.device().without_autodiff();
        let by_tap = |it: &Linear| (it.weight.id, tap_scales(it.weight.dims()[0] / TAPS, &device));

        // These must grow large, and would otherwise make the maps do so instead.
        let orders = engine.blocks.iter().flat_map(|block| &block.order).map(|it| &it.counts);
        let layers = orders.chain([&engine.readout.layer, &engine.segmenter.pixel_scores]);
        let hurried = layers.map(|it| &it.weight).chain([&engine.position]);
        let hurried = hurried.chain(&engine.film_embedding);
        let hurried = hurried.map(|it| (it.id, Tensor::full([1, 1], HASTE, &device)));
        filters.map(by_tap).chain(hurried).collect()
    }

    fn losses(
        &self,
        engine: &Engine,
        step: usize,
        random: &mut Random,
        device: &Device,
    ) -> Result<Losses> {
        let images = [(); IMAGES].map(|()| self.image(step, random, device));
        let examples = || images.iter().flat_map(|image| &image.examples);
        let words = examples().map(|example| &example.words[..]);
        let mut readings = engine.guidance.as_ref().map(|it| it.read(words).into_iter());

        let (mut roots, mut answers, mut openness) = (Vec::new(), Vec::new(), Vec::new());
        let (mut pixels, mut cells, mut masks) = (Vec::new(), Vec::new(), Vec::new());
        for image in &images {
            let (seen, plain) = (engine.see(image.features.clone()), engine.plain());
            for example in &image.examples {
                let reading = readings.as_mut().and_then(Iterator::next);
                let root = engine.run(&seen, &example.program, reading.as_ref()).pop();
                let root = root.expect("a program has a root");
                openness.extend(root.guidance.map(|(_, kernel)| kernel.weights.detach()));
                let root = engine.readout.read(root.output);
                match &example.target {
                    Target::Answer(answer) => {
                        roots.push(root);
                        answers.push([*answer]);
                    }
                    Target::Mask(mask) => {
                        pixels.push(engine.segmenter.forward(&root, seen.outlines.clone(), &plain));
                        cells.push(root.logits());
                        masks.extend(mask);
                    }
                }
            }
        }

        let questions = examples().count();
        let mut all = Losses { losses: Vec::new(), figures: Vec::new(), questions };
        if !roots.is_empty() {
            let truth = marks(answers.iter(), ANSWERS, device);
            let (loss, accuracy) = cross_entropy(engine.classifier.forward(&roots), truth);
            all.losses.push(("answer", loss * (roots.len() as f32 / questions as f32)));
            all.figures.push(("accuracy", accuracy));
        }
        if !pixels.is_empty() {
            let share = pixels.len() as f32 / questions as f32;
            let (pixels, cells) = (Tensor::cat(pixels, 0), Tensor::cat(cells, 0));
            all.figures.push(("mask IoU", overlap(&values(pixels.clone()), &masks)));
            // The same mask at the grid's size: a cell counts in full once half of it is covered.
            let covered =
                masks.chunks(PATCH * PATCH).map(|it| it.iter().sum::<f32>() / it.len() as f32);
            let covered = covered.map(|share| (2.0 * share).min(1.0)).collect();
            all.losses
                .push(("cells", binary_cross_entropy(cells, covered) * (CELL_WEIGHT * share)));
            all.losses
                .push(("pixels", binary_cross_entropy(pixels, masks) * (MASK_WEIGHT * share)));
        }
        if !openness.is_empty() {
            all.figures.push(("mean G", Tensor::cat(openness, 0).mean().into_scalar()));
        }
        Ok(all)
    }
}

fn binary_cross_entropy(logits: Tensor<2>, truth: Vec<f32>) -> Tensor<1> {
    let absent = tensor(truth, logits.dims(), &logits.device()).neg() + 1.0;
    (logits.clone() * absent - log_sigmoid(logits)).mean()
}

/// Intersection over union.
fn overlap(logits: &[f32], truth: &[f32]) -> f32 {
    let pairs = logits.iter().zip(truth).map(|(logit, truth)| (*logit > 0.0, *truth > 0.5));
    let both = pairs.clone().filter(|(a, b)| *a && *b).count();
    both as f32 / pairs.filter(|(a, b)| *a || *b).count().max(1) as f32
}
