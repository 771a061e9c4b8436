//! Measures how far the shaders are from their burn twins: each kernel alone on burn's inputs, then
//! all of them end to end. A native test runs this, and so does the page, on the visitor's GPU.

mod question;

use std::collections::BTreeMap;

use anyhow::Result;
use burn::prelude::*;
use burn::tensor::activation::{elu, relu};

use super::convolution::{Activation, Layers};
use super::runtime::Buffer;
use super::{Gpu, GpuEncoder, GpuReasoner, capsules, encoder};
use crate::grounding::objects::find_objects;
use crate::grounding::spread::{SpreadGrid, spread};
use crate::input::picture::Picture;
use crate::input::sentence::{MAX_WORDS, Sentence};
use crate::models::capsules::{CAPSULE, Capsules, Iteration};
use crate::models::cells::Cells;
use crate::models::encoder::{Encoder, PIXELS, Readings, gather_objects};
use crate::models::grid::{Encoding, GRID};
use crate::models::layers::{Extent, Initializer, Window, tensor, values};
use crate::models::reasoner::Reasoner;
use crate::world::camera::WIDTH;
use crate::world::grammar::{Family, Question};
use crate::world::random::Random;
use crate::world::render::render;
use crate::world::sampler::sample_scene;
use crate::world::scene::Scene;

pub const TOLERANCE: f32 = 1e-3;

/// The largest difference that each check saw. A value that is not finite counts as infinite.
pub type Differences = BTreeMap<&'static str, f32>;

pub async fn compare(
    (encoder, gpu_encoder): (&Encoder, &GpuEncoder),
    (reasoner, gpu_reasoner): (&Reasoner, &GpuReasoner),
) -> Result<Differences> {
    let (gpu, init) = (&gpu_encoder.gpu, Initializer::new(1, &Device::flex()));
    let differences = Differences::new();
    let mut parity =
        Parity { gpu, encoder, gpu_encoder, reasoner, gpu_reasoner, init, differences };
    parity.convolution().await?;
    parity.encoder().await?;
    parity.em_routing().await?;
    parity.question_kernels().await?;
    parity.saturated_lstm().await?;
    parity.end_to_end().await?;
    Ok(parity.differences)
}

struct Parity<'a> {
    gpu: &'a Gpu,
    encoder: &'a Encoder,
    gpu_encoder: &'a GpuEncoder,
    reasoner: &'a Reasoner,
    gpu_reasoner: &'a GpuReasoner,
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
        let (model, mut layers) = (self.encoder, Layers::new(self.gpu));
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
            let outputs = capsules::route(&mut layers, &model, &self.upload(&primary), 8);
            let dispatches = std::mem::take(&mut layers.dispatches);
            let [routed, record] = self.gpu.run(&[], &dispatches, outputs.each_ref()).await?;
            let (expected, iterations) = model.route(primary);
            self.note("em_routing", &routed, &values(expected));
            self.note("em_routing", &record, &Iteration::record(iterations));
        }
        Ok(())
    }

    async fn end_to_end(&mut self) -> Result<()> {
        for objects in [0, 5, 10] {
            let (scene, pixels) = scene_and_pixels(objects);
            let (encoding, gpu_encoding) =
                (self.encoder.encode(&pixels), self.gpu_encoder.encode(&pixels).await?);
            self.note("end to end: grid", &gpu_encoding.grid, &encoding.grid);
            let (grid, gpu_grid) = (spread_grid(&encoding), spread_grid(&gpu_encoding));
            let (seen, gpu_seen) = (
                self.reasoner.see(&grid.features),
                self.gpu_reasoner.see(&gpu_grid.features).await?,
            );
            self.note("end to end: cells", &gpu_seen.cells, &seen.cells);

            let mut random = Random::new(4, 0);
            let generated: Vec<_> =
                (0..12).map(|_| Question::draw(&scene, &Family::MIX, &mut random).text()).collect();
            for question in generated.into_iter().chain(["cube".into(), "red ".repeat(MAX_WORDS)]) {
                let tokens = Sentence::parse(&question)?.tokens(self.reasoner.config().tokens);
                let expected = self.reasoner.reason(&seen.cells, &grid.shares, &tokens);
                let got =
                    self.gpu_reasoner.reason(&gpu_seen.cells, &gpu_grid.shares, &tokens).await?;
                self.note("end to end: modules or gates", &got.choices, &expected.choices);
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

fn spread_grid(encoding: &Encoding) -> SpreadGrid {
    spread(&encoding.grid, &find_objects(encoding))
}

fn attention(maps: Vec<f32>) -> Vec<f32> {
    let (ones, rows) = ([1.0; GRID.cells()], maps.len() / GRID.cells());
    let maps = tensor(maps, [1, rows, GRID.cells()], &Device::flex());
    values(Cells::of_image(&ones, &ones).select(maps).attention)
}

#[cfg(test)]
mod tests {
    use pollster::block_on;

    use super::*;
    use crate::engine::{Backend, Engine};
    use crate::models::config::Model;

    #[test]
    fn the_shaders_match_burn() {
        for model in Model::ALL {
            let engine =
                block_on(Engine::new(model.name(), Backend::Gpu)).expect("a GPU, or llvmpipe");
            let differences = block_on(engine.check_shaders()).unwrap();
            println!("{model:?} on {:?}: {differences:#?}", engine.adapter());
            assert_eq!(differences.len(), 17);
            assert!(differences.values().all(|&difference| difference < TOLERANCE));
        }
    }
}
