//! The tower's kernels beside their burn twins, on a small tower with random weights.

use anyhow::Result;
use burn::prelude::*;
use reasonscope_gpu::parity::Differences;
use reasonscope_gpu::runtime::Gpu;

use super::gpu::GpuTower;
use super::tower::{PATCH, Sizes, Tower};
use super::transformer::{Source, Weight};
use crate::download::Quantized;
use crate::nn::layers::{Initializer, values};

/// Its tokens fill more than one tile, and no whole number of vectors.
const SMALL: Sizes = Sizes { cells: 69, width: 128, blocks: 2 };

impl Source for Initializer {
    fn tensor(&mut self, _: &str, shape @ [rows, columns]: [usize; 2]) -> Result<Tensor<2>> {
        Ok(self.noise(shape, if rows == 1 { 0.7 } else { 1.5 / (columns as f32).sqrt() }).val())
    }

    /// As in the real tower, only the narrow heads are floats.
    fn weight(&mut self, name: &str, shape: [usize; 2]) -> Result<Weight> {
        let floats = self.tensor(name, shape)?;
        Ok(match shape[0] {
            ..=4 => Weight::Floats(floats.into()),
            _ => Weight::Bytes(Quantized::of(&values(floats))),
        })
    }
}

pub async fn compare(gpu: &Gpu) -> Result<Differences> {
    let mut init = Initializer::new(2, &Device::flex());
    let tower = Tower::load(&mut init, SMALL)?;
    let patches = values(init.noise([(1 + SMALL.cells) * 3 * PATCH * PATCH], 1.0).val());
    let expected = tower.forward(patches.clone(), &|_| ()).await?;
    let got = GpuTower::new(gpu, tower).await?.forward(&patches, &|_| ()).await?;
    let mut differences = Differences::default();
    differences.note("the photo encoder, on a small tower", &got.concat(), &expected.concat());
    Ok(differences)
}
