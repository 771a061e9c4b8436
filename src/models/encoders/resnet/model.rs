//! A residual network (He et al. 2016, <https://arxiv.org/abs/1512.03385>) up to its third stage,
//! where a cell stands for 16 × 16 pixels. The tensors have timm's names.

use anyhow::{Result, ensure};
use burn::prelude::*;
use half::f16;
use reasonscope_core::extent::Extent;
use reasonscope_core::yield_now::yield_now;

use super::convolution::{Convolution, Map};
use crate::download::Tensors;
use crate::nn::layers::{relu, tensor, values};
use crate::pending::Progress;

pub const PIXELS: Extent = Extent { rows: 224, columns: 224 };
pub const LARGE_PIXELS: Extent = Extent { rows: 320, columns: 320 };
pub const STRIDE: usize = 16;
#[cfg(feature = "train")]
pub const GRID: Extent = PIXELS.strided(STRIDE);

/// ImageNet's, for red, green and blue.
const MEANS: [f32; 3] = [0.485, 0.456, 0.406];
const DEVIATIONS: [f32; 3] = [0.229, 0.224, 0.225];

#[derive(Clone, Copy)]
pub struct Depth {
    /// How many blocks each stage has.
    blocks: [usize; 3],
    /// The sides of a block's convolutions.
    sizes: &'static [usize],
    pub channels: usize,
}

impl Depth {
    pub const EIGHTEEN: Self = Self { blocks: [2, 2, 2], sizes: &[3, 3], channels: 256 };
    pub const FIFTY: Self = Self { blocks: [3, 4, 6], sizes: &[1, 3, 1], channels: 1024 };
}

pub struct ResNet {
    pub first: Convolution,
    pub blocks: Vec<Block>,
}

/// relu(layers(x) + shortcut(x)), with a ReLU between layers.
pub struct Block {
    pub layers: Vec<Convolution>,
    /// None where the block keeps the map's shape.
    pub shortcut: Option<Convolution>,
}

/// Levels from 0 to 255 -> what the network reads. Both are `[pixels, 3]`.
pub fn network_input(levels: &[impl Copy + Into<f32>]) -> Vec<f32> {
    let colors = levels.iter().zip((0..3).cycle());
    colors
        .map(|(&level, color)| (level.into() / 255.0 - MEANS[color]) / DEVIATIONS[color])
        .collect()
}

impl ResNet {
    pub fn load(tensors: &mut Tensors, depth: Depth) -> Result<Self> {
        let first = convolution(tensors, ["conv1", "bn1"], 7, 2)?;
        let (mut blocks, mut channels) = (Vec::new(), first.weight.dims()[1]);
        for (stage, count) in (1..).zip(depth.blocks) {
            for index in 0..count {
                let name = |part: &str| format!("layer{stage}.{index}.{part}");
                let stride = if stage > 1 && index == 0 { 2 } else { 1 };
                let strided = depth.sizes.iter().position(|&size| size == 3);
                let layers = depth.sizes.iter().enumerate().map(|(layer, &size)| {
                    let names = ["conv", "bn"].map(|kind| name(&format!("{kind}{}", layer + 1)));
                    convolution(
                        tensors,
                        names,
                        size,
                        if strided == Some(layer) { stride } else { 1 },
                    )
                });
                let layers = layers.collect::<Result<Vec<_>>>()?;
                let outputs = layers[layers.len() - 1].weight.dims()[1];
                let shortcut = (std::mem::replace(&mut channels, outputs) != outputs).then(|| {
                    convolution(tensors, ["downsample.0", "downsample.1"].map(name), 1, stride)
                });
                blocks.push(Block { layers, shortcut: shortcut.transpose()? });
            }
        }
        ensure!(channels == depth.channels, "the ResNet has {channels} channels");
        Ok(Self { first, blocks })
    }

    /// [`network_input`] -> `[cells, channels]`
    pub async fn forward(
        &self,
        pixels: Vec<f32>,
        extent: Extent,
        progress: Progress<'_>,
    ) -> Vec<f32> {
        let image = Map { extent, cells: tensor(pixels, [extent.cells(), 3], &Device::flex()) };
        let mut map = rectified(self.first.forward(image)).max_pooled();
        for (done, block) in self.blocks.iter().enumerate() {
            progress(done as f32 / self.blocks.len() as f32);
            yield_now().await;
            map = block.forward(map);
        }
        values(map.cells)
    }
}

impl Block {
    fn forward(&self, input: Map) -> Map {
        let mut map = self.layers[0].forward(input.clone());
        for layer in &self.layers[1..] {
            map = layer.forward(rectified(map));
        }
        let kept = match &self.shortcut {
            Some(shortcut) => shortcut.forward(input),
            None => input,
        };
        rectified(Map { cells: map.cells + kept.cells, ..map })
    }
}

fn rectified(map: Map) -> Map {
    Map { cells: relu(map.cells), ..map }
}

/// A convolution with its batch normalisation folded in. The page's copy of the kernels is at half
/// precision, so they are rounded to that everywhere, and every front end gets the same features.
fn convolution(
    tensors: &mut Tensors,
    [kernel, norm]: [impl std::fmt::Display; 2],
    size: usize,
    stride: usize,
) -> Result<Convolution> {
    let (device, (kernel, [outputs, _])) =
        (Device::flex(), tensors.take(&format!("{kernel}.weight"))?);
    let mut statistic = |name: &str| {
        tensors.take(&format!("{norm}.{name}")).map(|(row, shape)| tensor(row, shape, &device))
    };
    let scale = statistic("weight")? / (statistic("running_var")? + 1e-5).sqrt();
    let bias = statistic("bias")? - statistic("running_mean")? * scale.clone();

    let shape = [outputs, kernel.len() / outputs / (size * size), size * size];
    let kernel = kernel.into_iter().map(|number| f16::from_f32(number).to_f32()).collect();
    let weight = tensor(kernel, shape, &device).swap_dims(0, 2).flatten::<2>(0, 1) * scale;
    Ok(Convolution::new(weight, bias, size, stride))
}
