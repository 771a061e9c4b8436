//! Convolutions on maps that are stored cell by cell.

use std::sync::OnceLock;

use burn::nn::Linear;
use burn::prelude::*;
use reasonscope_core::extent::Window;
use reasonscope_simd::windows::Windows;
use reasonscope_simd::winograd::{Tiling, Winograd};

use super::dense::Dense;
use super::fused::operation::{computed, is_inference};
use super::layers::indices;

/// One layer's convolution on the CPU, without gradients. For a 3 × 3 layer it keeps the kernel as
/// Winograd's method transforms it. That is up to four times the weights' memory, so it is made on first use.
#[derive(Default)]
pub struct CpuConvolution(OnceLock<Winograd>);

impl CpuConvolution {
    /// The weight is `[size² × inputs, outputs]`, and the bias `[1, outputs]`.
    pub fn forward(
        &self,
        tiling: Tiling,
        windows: Windows,
        [map, weight, bias]: [Tensor<2>; 3],
    ) -> Tensor<2> {
        let shape = [windows.output().cells(), bias.dims()[1]];
        computed([map, weight, bias], shape, |[map, weight, bias]| {
            match (windows.size, windows.stride) {
                (3, 1) => self
                    .0
                    .get_or_init(|| Winograd::new(tiling, weight, bias.len()))
                    .convolve(windows, map, bias),
                _ => windows.convolve(map, weight, bias),
            }
        })
    }

    pub fn of_layer(&self, layer: &Linear, windows: Windows, map: Tensor<2>) -> Tensor<2> {
        self.forward(Tiling::TwoByTwo, windows, [map, layer.weight.val(), layer.bias_row()])
    }
}

/// A copy starts afresh, since its layer may be given other weights.
impl Clone for CpuConvolution {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl std::fmt::Debug for CpuConvolution {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("CpuConvolution")
    }
}

/// Windows over a map whose border repeats.
pub trait Convolve {
    /// `[input cells, channels]` -> `[output cells, size² × channels]`
    fn gather(self, map: Tensor<2>) -> Tensor<2>;

    /// A linear layer on each window. On the CPU it trains two to four times as fast as burn's own
    /// convolution.
    fn convolve(self, layer: &Linear, map: Tensor<2>) -> Tensor<2>;
}

impl Convolve for Window {
    fn gather(self, map: Tensor<2>) -> Tensor<2> {
        let windows = windows(self, &map);
        let shape = [self.output().cells(), windows.width()];
        if is_inference(&map.device()) {
            return computed([map], shape, |[map]| windows.gather(map));
        }
        let sources = indices(self.sources(), &map.device());
        map.select(0, sources).reshape(shape)
    }

    fn convolve(self, layer: &Linear, map: Tensor<2>) -> Tensor<2> {
        if !is_inference(&map.device()) {
            return layer.forward(self.gather(map));
        }
        CpuConvolution::default().of_layer(layer, windows(self, &map), map)
    }
}

fn windows(Window { input, size, stride }: Window, map: &Tensor<2>) -> Windows {
    let (channels, padding) = (map.dims()[1], (size - stride) / 2);
    Windows { input, channels, size, stride, padding, repeats_border: true }
}

#[cfg(all(test, feature = "train"))]
mod tests {
    use reasonscope_core::extent::Extent;

    use super::*;
    use crate::nn::layers::{Initializer, values};

    #[test]
    fn inference_gives_what_training_does() {
        for (size, stride) in [(6, 4), (3, 1), (4, 2), (2, 2), (1, 1)] {
            let window = Window { input: Extent { rows: 20, columns: 24 }, size, stride };
            let [inferred, trained] = [Device::flex(), Device::flex().autodiff()].map(|device| {
                let mut init = Initializer::new(1, &device);
                let layer = init.biased_linear(size * size * 3, vec![0.5, -1.0], 1.0);
                values(window.convolve(&layer, init.noise([480, 3], 1.0).val()))
            });
            assert_eq!(inferred.len(), trained.len());
            assert!(inferred.iter().zip(trained).all(|(a, b)| (a - b).abs() < 1e-5), "{size}");
        }
    }
}
