//! The encoder's kernels beside their burn twins.

use anyhow::Result;
use burn::prelude::*;
use burn::tensor::activation::{elu, relu};
use reasonscope_core::extent::{Extent, Window};
use reasonscope_core::input::crop::Crop;
use reasonscope_core::input::framing::encoder_input;
use reasonscope_core::input::picture::Picture;
use reasonscope_core::random::Random;
use reasonscope_data::clevr::camera::WIDTH;
use reasonscope_data::clevr::render::render;
use reasonscope_data::clevr::sampler::sample_scene;
use reasonscope_data::clevr::scene::Scene;
use reasonscope_gpu::convolution::{Activation, Layers};
use reasonscope_gpu::parity::Differences;
use reasonscope_gpu::runtime::{Buffer, Gpu};

use super::crops::crops;
use super::features::Detection;
use super::gpu::{self, GpuEncoder};
use super::grid::PIXELS;
use super::model::{ObjectNetwork, Readings, gather_objects};
use crate::encoder::{EncoderCheck, Sample};
use crate::nn::convolution::Convolve;
use crate::nn::layers::{Initializer, tensor, values};

pub async fn compare(encoder: &ObjectNetwork, shaders: &GpuEncoder) -> Result<EncoderCheck> {
    let (gpu, init) = (&shaders.gpu, Initializer::new(1, &Device::flex()));
    let mut parity = Parity { gpu, encoder, init, differences: Differences::default() };
    parity.convolution().await?;
    parity.encoder().await?;

    let (mut differences, mut samples) = (parity.differences, Vec::new());
    for (scene, crop) in [0, 5, 10].map(scene_and_crop) {
        let pixels = encoder_input(&crop.levels);
        let (encoding, gpu_encoding) = (encoder.encode(&pixels), shaders.encode(&pixels).await?);
        differences.note("end to end: grid", &gpu_encoding.grid, &encoding.grid);
        differences.note("end to end: foreign things", &gpu_encoding.foreign, &encoding.foreign);
        let [features, gpu_features] =
            [encoding, gpu_encoding].map(|it| Detection::new(&crop, it).into_features());
        samples.push(Sample { scene, features, gpu_features });
    }
    Ok(EncoderCheck { differences, samples })
}

struct Parity<'a> {
    gpu: &'a Gpu,
    encoder: &'a ObjectNetwork,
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
        let pixels = tensor(
            encoder_input(&scene_and_crop(9).1.levels),
            [PIXELS.cells(), 3],
            &Device::flex(),
        );
        let ((head, _), mask) = (model.trunk(pixels.clone()), model.mask(pixels.clone()));
        let output = gpu::color_mask(&mut layers, model, &self.upload(&pixels));
        self.check("convolution, as the colour mask", &mut layers, output, mask.clone()).await?;

        // Noise has peaks everywhere, the borders included.
        for head in [self.init.noise(head.dims(), 2.0).val() - 2.0, head] {
            let output = gpu::gather_objects(&mut layers, &self.upload(&head), &self.upload(&mask));
            let expected = gather_objects(Readings::new(head), mask.clone());
            self.check("gather_objects", &mut layers, output, expected).await?;
        }
        Ok(())
    }
}

fn scene_and_crop(objects: usize) -> (Scene, Crop) {
    let scene = sample_scene(objects, &mut Random::new(77, objects as u64));
    let picture = Picture(render(&scene, WIDTH));
    (scene, crops(&picture).swap_remove(0))
}
