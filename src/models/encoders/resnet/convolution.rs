//! A convolution with zero padding, as PyTorch has it, on maps that are stored cell by cell.

use burn::prelude::*;
use reasonscope_core::extent::Extent;
use reasonscope_simd::windows::Windows;
use reasonscope_simd::winograd::Tiling;

use crate::nn::convolution::CpuConvolution;
use crate::nn::fused::operation::computed;

#[derive(Clone)]
pub struct Map {
    pub extent: Extent,
    /// `[cells, channels]`
    pub cells: Tensor<2>,
}

pub struct Convolution {
    /// `[size² × inputs, outputs]`
    pub weight: Tensor<2>,
    /// `[1, outputs]`
    pub bias: Tensor<2>,
    pub size: usize,
    pub stride: usize,
    on_cpu: CpuConvolution,
}

impl Convolution {
    pub fn new(weight: Tensor<2>, bias: Tensor<2>, size: usize, stride: usize) -> Self {
        Self { weight, bias, size, stride, on_cpu: CpuConvolution::default() }
    }

    pub fn forward(&self, input: Map) -> Map {
        let windows = input.windows(self.size, self.stride);
        let inputs = [input.cells, self.weight.clone(), self.bias.clone()];
        Map {
            extent: windows.output(),
            cells: self.on_cpu.forward(Tiling::FourByFour, windows, inputs),
        }
    }
}

impl Map {
    fn windows(&self, size: usize, stride: usize) -> Windows {
        Windows::zero_padded(self.extent, self.cells.dims()[1], [size, stride])
    }

    /// The largest of each 3 × 3 window, at stride 2. The map must not be negative.
    pub fn max_pooled(self) -> Self {
        let windows = self.windows(3, 2);
        let (extent, channels) = (windows.output(), windows.channels);
        let cells =
            computed([self.cells], [extent.cells(), channels], |[map]| windows.max_pool(map));
        Self { extent, cells }
    }
}
