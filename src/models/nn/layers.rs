//! The building blocks that the models share.

use burn::module::{Param, ParamId};
use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::{self, sigmoid};
use reasonscope_core::random::Random;
pub use reasonscope_gpu::header::values;
use reasonscope_simd::vector;

use super::fused::operation::is_inference;

/// Makes parameters from a seed, with the same values and ids on every device and in every run.
pub struct Initializer {
    /// None for placeholders.
    random: Option<Random>,
    device: Device,
    made: u64,
}

impl Initializer {
    pub fn new(seed: u64, device: &Device) -> Self {
        Self { random: Some(Random::new(seed, u64::MAX)), device: device.clone(), made: 0 }
    }

    /// For a module whose weights are about to be loaded: its matrices have shapes, and take no memory.
    pub fn placeholders() -> Self {
        Self { random: None, device: Device::flex(), made: 0 }
    }

    pub fn param<const D: usize>(
        &mut self,
        values: Vec<f32>,
        shape: [usize; D],
    ) -> Param<Tensor<D>> {
        self.numbered(tensor(values, shape, &self.device))
    }

    fn numbered<const D: usize>(&mut self, tensor: Tensor<D>) -> Param<Tensor<D>> {
        self.made += 1;
        Param::initialized(ParamId::from(self.made), Param::from_tensor(tensor).val())
    }

    /// Uniform, with standard deviation `deviation`.
    pub fn noise<const D: usize>(&mut self, shape: [usize; D], deviation: f32) -> Param<Tensor<D>> {
        let Some(random) = &mut self.random else {
            return self.numbered(Tensor::<D>::zeros([1; D], &self.device).expand(shape));
        };
        let values = (0..shape.iter().product()).map(|_| random.jitter(deviation * 3_f32.sqrt()));
        let values = values.collect();
        self.param(values, shape)
    }

    /// A layer whose outputs start out `gain` times as large as its inputs.
    pub fn linear(&mut self, inputs: usize, outputs: usize, gain: f32) -> Linear {
        self.biased_linear(inputs, vec![0.0; outputs], gain)
    }

    pub fn biased_linear(&mut self, inputs: usize, bias: Vec<f32>, gain: f32) -> Linear {
        let outputs = bias.len();
        Linear {
            weight: self.noise([inputs, outputs], gain / (inputs as f32).sqrt()),
            bias: Some(self.param(bias, [outputs])),
        }
    }
}

pub fn tensor<const D: usize>(values: Vec<f32>, shape: [usize; D], device: &Device) -> Tensor<D> {
    Tensor::from_data(TensorData::new(values, shape), device)
}

pub fn indices(values: impl IntoIterator<Item = usize>, device: &Device) -> Tensor<1, Int> {
    let values: Vec<i32> = values.into_iter().map(|index| index as i32).collect();
    let count = values.len();
    Tensor::from_data(TensorData::new(values, [count]), device)
}

/// `select` along the first dimension. burn copies whole rows, both ways, only if there are just two.
pub trait Pick {
    fn pick(&self, rows: Tensor<1, Int>) -> Self;
}

impl<const D: usize> Pick for Tensor<D> {
    fn pick(&self, rows: Tensor<1, Int>) -> Self {
        let mut shape = self.dims();
        shape[0] = rows.dims()[0];
        self.clone().flatten::<2>(1, D - 1).select(0, rows).reshape(shape)
    }
}

/// `tanh` by way of the sigmoid, which is cheaper on the CPU.
pub fn tanh<const D: usize>(x: Tensor<D>) -> Tensor<D> {
    sigmoid(x * 2.0) * 2.0 - 1.0
}

pub fn relu<const D: usize>(x: Tensor<D>) -> Tensor<D> {
    if is_inference(&x.device()) { in_one_pass(x, vector::relu) } else { activation::relu(x) }
}

/// burn's own ELU takes `exp` of positive inputs too, and its gradient is NaN once that overflows.
pub fn elu<const D: usize>(x: Tensor<D>) -> Tensor<D> {
    if is_inference(&x.device()) {
        return in_one_pass(x, vector::elu);
    }
    let positive = relu(x.clone());
    (x - positive.clone()).exp() - 1.0 + positive
}

/// For inference. burn's activation functions take one number at a time.
pub fn in_one_pass<const D: usize>(x: Tensor<D>, function: impl FnOnce(&mut [f32])) -> Tensor<D> {
    let (shape, mut numbers) = (x.dims(), values(x));
    function(&mut numbers);
    tensor(numbers, shape, &Device::flex())
}

/// Scales the last dimension to length one.
pub fn unit<const D: usize>(x: Tensor<D>) -> Tensor<D> {
    const FLOOR: f32 = 1e-6;
    let width = x.dims()[D - 1];
    if is_inference(&x.device()) {
        return in_one_pass(x, |rows| vector::normalize_rows(rows, width, FLOOR));
    }
    x.clone() / (x.square().sum_dim(D - 1) + FLOOR).sqrt()
}

/// Scales the last dimension to a root mean square of one.
pub fn unit_rms<const D: usize>(x: Tensor<D>) -> Tensor<D> {
    let width = x.dims()[D - 1] as f32;
    unit(x) * width.sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn elu_has_a_gradient_at_large_inputs() {
        let x = tensor(vec![200.0, 0.0, -200.0], [3], &Device::flex().autodiff()).require_grad();
        assert_eq!(values(x.grad(&elu(x.clone()).sum().backward()).unwrap()), [1.0, 1.0, 0.0]);
    }

    #[test]
    fn elu_is_the_same_without_a_gradient() {
        let inputs = Vec::from_iter((-3001..=300).map(|hundredths| hundredths as f32 / 100.0));
        let got = values(elu(tensor(inputs.clone(), [inputs.len()], &Device::flex())));
        for (x, got) in inputs.into_iter().zip(got) {
            assert!((got - if x > 0.0 { x } else { x.exp_m1() }).abs() < 3e-7, "{x}: {got}");
        }
    }
}
