//! The kernels that no one model owns: the encoder's, and routing.

use anyhow::Result;
use burn::prelude::*;
use burn::tensor::activation::{elu, relu};

use super::{Differences, Sample, SharedChecks};
use crate::gpu::convolution::{Activation, Layers};
use crate::gpu::runtime::Buffer;
use crate::gpu::{Gpu, GpuEncoder, capsules, encoder};
use crate::input::framing::{Framing, encoder_input};
use crate::input::picture::Picture;
use crate::models::capsules::{CAPSULE, Capsules, Iteration};
use crate::models::encoder::{Encoder, PIXELS, Readings, gather_objects};
use crate::models::layers::{Extent, Initializer, Window, tensor, values};
use crate::world::camera::WIDTH;
use crate::world::random::Random;
use crate::world::render::render;
use crate::world::sampler::sample_scene;
use crate::world::scene::Scene;

pub async fn compare(encoder: &Encoder, shaders: &GpuEncoder) -> Result<SharedChecks> {
    let (gpu, init) = (&shaders.gpu, Initializer::new(1, &Device::flex()));
    let mut parity = Parity { gpu, encoder, init, differences: Differences::default() };
    parity.convolution().await?;
    parity.encoder().await?;
    parity.em_routing().await?;

    let (mut differences, mut samples) = (parity.differences, Vec::new());
    for (scene, pixels) in [0, 5, 10].map(scene_and_pixels) {
        let (encoding, gpu_encoding) = (encoder.encode(&pixels), shaders.encode(&pixels).await?);
        differences.note("end to end: grid", &gpu_encoding.grid, &encoding.grid);
        samples.push(Sample { scene, encoding, gpu_encoding });
    }
    Ok(SharedChecks { differences, samples })
}

struct Parity<'a> {
    gpu: &'a Gpu,
    encoder: &'a Encoder,
    /// A source of random inputs.
    init: Initializer,
    differences: Differences,
}

impl Parity<'_> {
    /// Runs the layers appended since the last call.
    async fn check(
        &mut self,
        check: &'static str,
        layers: &mut Layers<'_>,
        output: Buffer,
        expected: Tensor<2>,
    ) -> Result<()> {
        let [got] = self.gpu.run(&[], &std::mem::take(&mut layers.dispatches), [&output]).await?;
        self.differences.note(check, &got, &values(expected));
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
            self.differences.note("em_routing", &routed, &values(expected));
            self.differences.note("em_routing", &record, &Iteration::record(iterations));
        }
        Ok(())
    }
}

fn scene_and_pixels(objects: usize) -> (Scene, Vec<f32>) {
    let scene = sample_scene(objects, &mut Random::new(77, objects as u64));
    let picture = Picture(render(&scene, WIDTH));
    (scene, encoder_input(&Framing::candidates(&picture)[0].cut_out(&picture)))
}
