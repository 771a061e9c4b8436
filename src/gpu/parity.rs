//! Measures how far the shaders are from their burn twins: each kernel alone on burn's inputs, then
//! all of them end to end. A native test runs this, and so does the page, on the visitor's GPU.

use std::collections::BTreeMap;

use anyhow::Result;
use burn::module::Param;
use burn::prelude::*;
use burn::tensor::activation::{elu, relu, softmax};
use bytemuck::cast_slice;

use super::convolution::{Activation, Layers};
use super::runtime::Buffer;
use super::{Gpu, GpuNetwork, capsules, encoder, snmn};
use crate::input::picture::Picture;
use crate::input::sentence::{MAX_WORDS, Sentence};
use crate::models::Network;
use crate::models::capsules::{CAPSULE, Capsules};
use crate::models::encoder::{PIXELS, Readings, gather_objects};
use crate::models::grid::GRID;
use crate::models::layers::{Extent, Initializer, Window, tensor, values};
use crate::models::snmn::modules::Cells;
use crate::models::snmn::{Kind, STEPS};
use crate::world::camera::WIDTH;
use crate::world::grammar::{Family, Question};
use crate::world::random::Random;
use crate::world::render::render;
use crate::world::sampler::sample_scene;
use crate::world::scene::Scene;

pub const TOLERANCE: f32 = 1e-3;

/// The largest difference that each check saw. A value that is not finite counts as infinite.
pub type Differences = BTreeMap<&'static str, f32>;

pub async fn compare(on_gpu: &GpuNetwork, network: &Network) -> Result<Differences> {
    let init = Initializer::new(1, &Device::flex());
    let mut parity =
        Parity { on_gpu, gpu: &on_gpu.gpu, network, init, differences: Differences::new() };
    parity.convolution().await?;
    parity.encoder().await?;
    parity.em_routing().await?;
    parity.reasoning_kernels().await?;
    parity.saturated_lstm().await?;
    parity.end_to_end().await?;
    Ok(parity.differences)
}

struct Parity<'a> {
    on_gpu: &'a GpuNetwork,
    gpu: &'a Gpu,
    network: &'a Network,
    /// A source of random inputs.
    init: Initializer,
    differences: Differences,
}

impl Parity<'_> {
    /// `got` may come from a buffer with room to spare.
    fn note(&mut self, check: &'static str, got: &[f32], expected: &[f32]) {
        let gaps = expected.iter().enumerate().map(|(index, expected)| {
            got.get(index).map(|got| (got - expected).abs()).filter(|gap| gap.is_finite())
        });
        let largest = self.differences.entry(check).or_default();
        *largest = gaps.fold(*largest, |largest, gap| largest.max(gap.unwrap_or(f32::INFINITY)));
    }

    /// Runs the layers appended since the last call.
    async fn check(
        &mut self,
        check: &'static str,
        layers: &mut Layers<'_>,
        output: Buffer,
        expected: Tensor<2>,
    ) -> Result<()> {
        let [got] = self.gpu.run(&[], &std::mem::take(&mut layers.dispatches), [&output]).await?;
        self.note(check, &got, &values(expected));
        Ok(())
    }

    fn upload(&self, tensor: &Tensor<2>) -> Buffer {
        self.gpu.constant(&values(tensor.clone()))
    }

    async fn convolution(&mut self) -> Result<()> {
        let mut layers = Layers::new(self.gpu);
        for (size, stride, outputs) in [(1, 1, 1), (3, 1, 7), (4, 2, 8), (6, 4, 65), (2, 2, 18)] {
            let window = Window { input: Extent { rows: 12, columns: 20 }, size, stride };
            let bias = values(self.init.noise([outputs], 1.0).val());
            let layer = self.init.biased_linear(size * size * 5, bias, 1.0);
            let input = self.init.noise([window.input.cells(), 5], 1.0).val();
            let residual = self.init.noise([window.output().cells(), outputs], 1.0).val();
            let linear = layer.forward(window.gather(input.clone()));
            for (activation, activated) in
                [(Activation::Relu, relu(linear.clone())), (Activation::Elu, elu(linear, 1.0))]
            {
                let output = layers.convolve(
                    &layer,
                    window,
                    activation,
                    &self.upload(&input),
                    Some(&self.upload(&residual)),
                );
                self.check("convolution", &mut layers, output, activated + residual.clone())
                    .await?;
            }
        }
        Ok(())
    }

    async fn encoder(&mut self) -> Result<()> {
        let (model, mut layers) = (&self.network.encoder, Layers::new(self.gpu));
        let pixels = tensor(scene_and_pixels(9).1, [PIXELS.cells(), 3], &Device::flex());
        let (head, (_, mask)) = (model.trunk(pixels.clone()), model.forward(pixels.clone()));
        let output = encoder::color_mask(&mut layers, model, &self.upload(&pixels));
        self.check("convolution, as the colour mask", &mut layers, output, mask.clone()).await?;

        // Noise has peaks everywhere, the borders included.
        for head in [self.init.noise(head.dims(), 2.0).val() - 2.0, head] {
            let output =
                encoder::gather_objects(&mut layers, &self.upload(&head), &self.upload(&mask));
            let expected = gather_objects(Readings::new(head), mask.clone());
            self.check("gather_objects", &mut layers, output, expected).await?;
        }
        Ok(())
    }

    async fn em_routing(&mut self) -> Result<()> {
        let mut layers = Layers::new(self.gpu);
        for types in [8, 24] {
            let model = Capsules::new(1, types, &mut self.init);
            let noise = self.init.noise([4, types * CAPSULE], 1.0).val();
            // Zero poses make every vote identical.
            let primary = Tensor::cat(vec![noise.zeros_like(), noise], 0);
            let output = capsules::route(&mut layers, &model, &self.upload(&primary), 8);
            self.check("em_routing", &mut layers, output, model.route(primary)).await?;
        }
        Ok(())
    }

    async fn reasoning_kernels(&mut self) -> Result<()> {
        let question =
            "are there more cubes left of the red ball than things behind the leftmost cylinder";
        let tokens = Sentence::parse(question)?.tokens(self.network.known_tokens());
        let capsules = self.network.see(&scene_and_pixels(8).1).1;
        let (model, expected) = (&self.network.reasoner, self.network.reason(&capsules, &tokens));

        let encoded = model.question.forward(std::slice::from_ref(&tokens));
        let plan = model.controller.forward(&encoded);
        let [answer_query, compare_query] = [Kind::Answer, Kind::Compare].map(|kind| {
            let weights = softmax(plan.module_logits.clone(), 2).narrow(2, kind as usize, 1);
            (plan.queries.clone() * weights.clone()).sum_dim(1) / (weights.sum_dim(1) + 1e-6)
        });
        let queries = Tensor::cat(vec![plan.queries, answer_query, compare_query], 1);
        let probes =
            values(Tensor::cat(model.lenses().map(|lens| lens.probe(queries.clone())).into(), 2));
        let (states, summary, queries) =
            (values(encoded.states), values(encoded.summary), values(queries));

        let snmn::Reasoner { dispatches, buffers } = &self.on_gpu.reasoner;
        let kernels = [
            ("lstm", vec![(&buffers.states, &states), (&buffers.summary, &summary)]),
            (
                "controller",
                vec![
                    (&buffers.module_weights, &expected.module_weights),
                    (&buffers.word_attention, &expected.word_attention),
                    (&buffers.queries, &queries),
                ],
            ),
            ("lenses", vec![(&buffers.masks, &expected.capsule_masks), (&buffers.probes, &probes)]),
            ("stack_machine", vec![(&buffers.maps, &expected.maps)]),
            ("conclude", vec![(&buffers.answer_logits, &expected.answer_logits)]),
        ];
        let question = snmn::question_buffer(&tokens);
        let mut inputs = vec![
            (&buffers.question, cast_slice(&question)),
            (&buffers.capsules, cast_slice(&capsules)),
        ];
        for (dispatch, (name, outputs)) in dispatches.chunks(1).zip(kernels) {
            for &(buffer, expected) in &outputs {
                let [got] = self.gpu.run(&inputs, dispatch, [buffer]).await?;
                self.note(name, &got, expected);
            }
            inputs.extend(outputs.iter().map(|&(buffer, expected)| (buffer, cast_slice(expected))));
        }
        Ok(())
    }

    async fn saturated_lstm(&mut self) -> Result<()> {
        let mut model = self.network.reasoner.clone();
        model.question.embedding = Param::from_tensor(model.question.embedding.val() * 1e5);
        let snmn::Reasoner { dispatches, buffers } = snmn::Reasoner::new(self.gpu, &model);
        let question = snmn::question_buffer(&[3, 14]);
        let inputs = [(&buffers.question, cast_slice(&question))];
        let [got] = self.gpu.run(&inputs, &dispatches[..1], [&buffers.states]).await?;
        self.note("lstm, saturated", &got, &values(model.question.forward(&[vec![3, 14]]).states));
        Ok(())
    }

    async fn end_to_end(&mut self) -> Result<()> {
        for objects in [0, 5, 10] {
            let (scene, pixels) = scene_and_pixels(objects);
            let (encoding, capsules) = self.network.see(&pixels);
            let (gpu_encoding, gpu_capsules) = self.on_gpu.see(&pixels).await?;
            self.note("end to end: grid", &gpu_encoding.grid, &encoding.grid);
            self.note("end to end: capsules", &gpu_capsules, &capsules);

            let mut random = Random::new(4, 0);
            let generated: Vec<_> =
                (0..12).map(|_| Question::draw(&scene, &Family::MIX, &mut random).text()).collect();
            for question in generated.into_iter().chain(["cube".into(), "red ".repeat(MAX_WORDS)]) {
                let tokens = Sentence::parse(&question)?.tokens(self.network.known_tokens());
                let expected = self.network.reason(&capsules, &tokens);
                let got = self.on_gpu.reason(&gpu_capsules, &tokens).await?;
                self.note(
                    "end to end: module weights",
                    &got.module_weights,
                    &expected.module_weights,
                );
                self.note(
                    "end to end: word attention",
                    &got.word_attention,
                    &expected.word_attention,
                );
                self.note("end to end: capsule masks", &got.capsule_masks, &expected.capsule_masks);
                self.note("end to end: attention", &attention(got.maps), &attention(expected.maps));
                self.note("end to end: answer logits", &got.answer_logits, &expected.answer_logits);
            }
        }
        Ok(())
    }
}

fn scene_and_pixels(objects: usize) -> (Scene, Vec<f32>) {
    let scene = sample_scene(objects, &mut Random::new(77, objects as u64));
    let pixels = Picture(render(&scene, WIDTH)).encoder_input();
    (scene, pixels)
}

fn attention(maps: Vec<f32>) -> Vec<f32> {
    let ones = Tensor::ones([1, 1, GRID.cells()], &Device::flex());
    let maps = tensor(maps, [1, STEPS + 1, GRID.cells()], &Device::flex());
    values(Cells::new(ones.clone().swap_dims(1, 2), ones).select(maps).attention)
}

#[cfg(test)]
mod tests {
    use pollster::block_on;

    use super::*;
    use crate::engine::{Backend, DEFAULT_MODEL, Engine};

    #[test]
    fn the_shaders_match_burn() {
        let engine =
            block_on(Engine::new(DEFAULT_MODEL, Backend::Gpu)).expect("a GPU, or llvmpipe");
        let differences = block_on(engine.check_shaders()).unwrap();
        println!("{:?}: {differences:#?}", engine.adapter());
        assert_eq!(differences.len(), 17);
        assert!(differences.values().all(|&difference| difference < TOLERANCE));
    }
}
