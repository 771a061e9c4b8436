//! The language-guided convolution, Eq. 3 of Akula et al.:
//!
//! ```text
//! y_i = b + Σ_j G_ij · W[j − i] · x_j        G_ij = exp(−½ ‖g_i − g_j‖²)
//! ```
//!
//! j runs over the 3 × 3 cells around i, with zeros beyond the border. Where the guide g is the same
//! at every cell, G is 1, and this is an ordinary convolution.
//!
//! Shapes: N cells, C inputs, D outputs.

use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::relu;
use reasonscope_core::extent::Extent;
use reasonscope_simd::guided::{GuidanceKernel, GuidedConvolution, TAPS};

use crate::nn::dense::Dense;
use crate::nn::fused::operation::{Fused, is_cpu};
use crate::nn::layers::{Initializer, tensor, values};
use crate::published::stem::windows;

/// Each of the eight outer taps starts out this much weaker than the middle one, and is trained in steps
/// this much shorter. At full strength their noise soon switches a module's hidden channels off for good.
pub const OUTER_TAPS: f32 = 0.3;

/// `[TAPS × inputs, 1]`: [`OUTER_TAPS`], or 1 for the middle one.
pub fn tap_scales(inputs: usize, device: &Device) -> Tensor<2> {
    let scale = |row: usize| if row / inputs == TAPS / 2 { 1.0 } else { OUTER_TAPS };
    tensor((0..TAPS * inputs).map(scale).collect(), [TAPS * inputs, 1], device)
}

/// A new W and b, whose outputs start out about `gain` times as large as their inputs.
pub fn filter(inputs: usize, outputs: usize, gain: f32, init: &mut Initializer) -> Linear {
    let Linear { weight, bias } = init.linear(TAPS * inputs, outputs, 2.3 * gain);
    let scaled = weight.val() * tap_scales(inputs, &weight.device());
    Linear { weight: init.param(values(scaled), weight.dims()), bias }
}

/// G: how much each tap of each cell's window counts.
#[derive(Clone)]
pub struct Kernel {
    /// `[N, TAPS]`
    pub weights: Tensor<2>,
    pub extent: Extent,
}

/// What follows a convolution: relu((convolution + addend) × (1 + γ) + β).
#[derive(Default)]
pub struct Finish {
    /// `[N, D]`
    pub addend: Option<Tensor<2>>,
    /// `[1, 2 × D]`: γ, and then β.
    pub film: Option<Tensor<2>>,
}

impl Kernel {
    /// That of an ordinary convolution.
    pub fn ones(extent: Extent, device: &Device) -> Self {
        Self { weights: Tensor::ones([extent.cells(), TAPS], device), extent }
    }

    /// From g, `[N, guides]`. It is zero beyond the border.
    pub fn new(guides: Tensor<2>, extent: Extent) -> Self {
        let weights = match is_cpu(&guides.device()) {
            true => GuidanceKernel::new(extent).run([guides], [extent.cells(), TAPS]),
            false => kernel(guides, extent),
        };
        Self { weights, extent }
    }

    /// `[N, C]` -> `[N, D]`. `filter` holds W, one tap after another.
    pub fn convolve(&self, filter: &Linear, map: Tensor<2>, finish: Finish) -> Tensor<2> {
        let (shape, device) = ([self.extent.cells(), filter.weight.dims()[1]], map.device());
        let addend = finish.addend.unwrap_or_else(|| Tensor::zeros(shape, &device));
        let film = finish.film.unwrap_or_else(|| Tensor::zeros([1, 2 * shape[1]], &device));
        if !is_cpu(&device) {
            return finished(convolution(filter, self, map) + addend, film);
        }
        let inputs =
            [map, self.weights.clone(), filter.weight.val(), filter.bias_row(), addend, film];
        GuidedConvolution::new(self.extent).run(inputs, shape)
    }
}

// The same in plain burn. The CPU runs `simd/guided.rs`, and the tests hold that to these.

fn kernel(guides: Tensor<2>, extent: Extent) -> Tensor<2> {
    let [cells, width] = guides.dims();
    let is_inside = windows(Tensor::ones([cells, 1], &guides.device()), extent);
    let around = windows(guides.clone(), extent).reshape([cells, TAPS, width]);
    let distances = (around - guides.unsqueeze_dim(1)).square().sum_dim(2).squeeze_dim(2);
    (distances * -0.5).exp() * is_inside
}

fn convolution(filter: &Linear, kernel: &Kernel, map: Tensor<2>) -> Tensor<2> {
    let [cells, width] = map.dims();
    let around = windows(map, kernel.extent).reshape([cells, TAPS, width]);
    filter.forward((around * kernel.weights.clone().unsqueeze_dim(2)).flatten(1, 2))
}

fn finished(sums: Tensor<2>, film: Tensor<2>) -> Tensor<2> {
    let width = sums.dims()[1];
    relu(sums * (film.clone().narrow(1, 0, width) + 1.0) + film.narrow(1, width, width))
}

#[cfg(all(test, feature = "train"))]
mod tests {
    use burn::tensor::Gradients;
    use burn::tensor::module::conv2d;
    use burn::tensor::ops::ConvOptions;

    use super::*;
    use crate::nn::fused::testing::{assert_twins, initializer};

    const EXTENT: Extent = Extent { rows: 3, columns: 4 };
    const INPUTS: usize = 5;
    const OUTPUTS: usize = 11;

    struct Case {
        filter: Linear,
        /// The map, the guides, the addend, and γ with β.
        tensors: [Tensor<2>; 4],
    }

    impl Case {
        fn new(init: &mut Initializer) -> Self {
            let bias = values(init.noise([OUTPUTS], 0.5).val());
            let shapes = [[12, INPUTS], [12, 3], [12, OUTPUTS], [1, 2 * OUTPUTS]];
            Self {
                filter: init.biased_linear(TAPS * INPUTS, bias, 2.0),
                tensors: shapes.map(|shape| init.noise(shape, 0.5).val()),
            }
        }

        fn fused(&self) -> Tensor<2> {
            let [map, guides, addend, film] = self.tensors.clone();
            let finish = Finish { addend: Some(addend), film: Some(film) };
            Kernel::new(guides, EXTENT).convolve(&self.filter, map, finish)
        }

        fn gradients(&self, all: &Gradients) -> Vec<Tensor<1>> {
            let matrices = self.tensors.iter().cloned().chain([self.filter.weight.val()]);
            let bias = self.filter.bias.as_ref().unwrap().val().grad(all);
            matrices.map(|it| it.grad(all).unwrap().flatten(0, 1)).chain(bias).collect()
        }
    }

    #[test]
    fn the_fused_form_has_the_same_values_and_gradients() {
        let case = Case::new(&mut initializer());
        let [map, guides, addend, film] = case.tensors.clone();
        let kernel = Kernel { weights: kernel(guides, EXTENT), extent: EXTENT };
        let plain = finished(convolution(&case.filter, &kernel, map) + addend, film);
        assert_twins(case.fused(), plain, |all| case.gradients(all));
    }

    #[test]
    fn its_gradients_match_finite_differences() {
        const NUDGE: f32 = 1e-2;
        let mut case = Case::new(&mut initializer());
        // A squared ReLU has no kink for a nudge to straddle.
        let loss = |case: &Case| case.fused().square().sum();
        let gradients = case.gradients(&loss(&case).backward());
        for (input, gradient) in gradients.into_iter().map(values).enumerate().take(5) {
            for (entry, slope) in gradient.iter().enumerate().step_by(7) {
                let [above, below, _] = [NUDGE, -2.0 * NUDGE, NUDGE].map(|by| {
                    let nudged = |it: Tensor<2>| {
                        let step = (0..gradient.len()).map(|at| by * f32::from(at == entry));
                        let step = tensor(step.collect(), it.dims(), &it.device());
                        it + step
                    };
                    match case.tensors.get_mut(input) {
                        Some(tensor) => *tensor = nudged(tensor.clone()),
                        None => case.filter.weight = case.filter.weight.clone().map(nudged),
                    }
                    loss(&case).into_scalar::<f32>()
                });
                let measured = (above - below) / (2.0 * NUDGE);
                assert!((slope - measured).abs() < 0.02, "input {input}: {slope}, {measured}");
            }
            assert!(gradient.iter().any(|slope| slope.abs() > 1.0), "input {input}");
        }
    }

    #[test]
    fn with_constant_guidance_it_is_an_ordinary_convolution() {
        let device = Device::flex();
        let Case { filter, tensors: [map, ..] } = Case::new(&mut Initializer::new(3, &device));
        let constant = Kernel::new(Tensor::full([12, 3], 0.7, &device), EXTENT);
        let ours = constant.convolve(&filter, map.clone(), Finish::default());

        let image = map.transpose().reshape([1, INPUTS, EXTENT.rows, EXTENT.columns]);
        let weights = filter.weight.val().reshape([3, 3, INPUTS, OUTPUTS]).permute([3, 2, 0, 1]);
        let options = ConvOptions::new([1, 1], [1, 1], [1, 1], 1);
        let burns = conv2d(image, weights, filter.bias.map(|bias| bias.val()), options);
        let burns = relu(burns).reshape([OUTPUTS, 12]).transpose();
        assert!(burns.clone().max().into_scalar::<f32>() > 1.0);
        assert!((ours - burns).abs().max().into_scalar::<f32>() < 1e-5);
    }
}
