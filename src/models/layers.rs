//! The building blocks that the models share.

use burn::module::{Param, ParamId};
use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::activation::{relu, sigmoid};
use glam::Vec4;

use crate::world::random::Random;

/// Makes parameters from a seed, with the same values and ids on every device and in every run.
pub struct Initializer {
    random: Random,
    device: Device,
    made: u64,
}

impl Initializer {
    pub fn new(seed: u64, device: &Device) -> Self {
        Self { random: Random::new(seed, u64::MAX), device: device.clone(), made: 0 }
    }

    pub fn param<const D: usize>(
        &mut self,
        values: Vec<f32>,
        shape: [usize; D],
    ) -> Param<Tensor<D>> {
        self.made += 1;
        let param = Param::from_tensor(tensor(values, shape, &self.device));
        Param::initialized(ParamId::from(self.made), param.val())
    }

    /// Uniform, with standard deviation `deviation`.
    pub fn noise<const D: usize>(&mut self, shape: [usize; D], deviation: f32) -> Param<Tensor<D>> {
        let values =
            (0..shape.iter().product()).map(|_| self.random.jitter(deviation * 3_f32.sqrt()));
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

/// A tensor's values, row by row.
pub fn values<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.try_into_vec_as().expect("a float tensor can be read as floats")
}

/// `tanh` by way of the sigmoid, which is cheaper on the CPU.
pub fn tanh<const D: usize>(x: Tensor<D>) -> Tensor<D> {
    sigmoid(x * 2.0) * 2.0 - 1.0
}

/// burn's own ELU takes `exp` of positive inputs too, and its gradient is NaN once that overflows.
pub fn elu<const D: usize>(x: Tensor<D>) -> Tensor<D> {
    let (shape, device) = (x.dims(), x.device());
    if device.is_autodiff() {
        let positive = relu(x.clone());
        return (x - positive.clone()).exp() - 1.0 + positive;
    }
    let mut numbers = values(x);
    numbers.resize(numbers.len().next_multiple_of(4), 0.0);
    numbers
        .as_chunks_mut()
        .0
        .iter_mut()
        .for_each(|four| *four = elu_of_four(Vec4::from(*four)).into());
    numbers.truncate(shape.iter().product());
    tensor(numbers, shape, &device)
}

/// With no gradient to keep, this stands in for `exp`, which wasm works out one number at a time.
/// It takes a series for eᵗ − 1 at t = x / 32, and doubles t five times.
fn elu_of_four(x: Vec4) -> Vec4 {
    let t = x.max(Vec4::splat(-17.0)).min(Vec4::ZERO) * (1.0 / 32.0);
    let series = t * (1.0 + t * (0.5 + t * (1.0 / 6.0 + t * (1.0 / 24.0 + t * (1.0 / 120.0)))));
    let double = |e: Vec4| e * (e + 2.0);
    Vec4::select(x.cmple(Vec4::ZERO), double(double(double(double(double(series))))), x)
}

/// Scales the last dimension to length one.
pub fn unit<const D: usize>(x: Tensor<D>) -> Tensor<D> {
    x.clone() / (x.square().sum_dim(D - 1) + 1e-6).sqrt()
}

/// Scales the last dimension to a root mean square of one.
pub fn unit_rms<const D: usize>(x: Tensor<D>) -> Tensor<D> {
    let width = x.dims()[D - 1] as f32;
    unit(x) * width.sqrt()
}

/// The size of a map whose cells are stored row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub rows: usize,
    pub columns: usize,
}

impl Extent {
    pub const fn cells(self) -> usize {
        self.rows * self.columns
    }

    pub const fn shrunk(self, stride: usize) -> Self {
        Self { rows: self.rows / stride, columns: self.columns / stride }
    }

    /// A cell's centre as (x, y), each from -1 to 1 across the map.
    pub fn center(self, cell: usize) -> [f32; 2] {
        let along = |index: usize, count: usize| (2 * index + 1) as f32 / count as f32 - 1.0;
        [along(cell % self.columns, self.columns), along(cell / self.columns, self.rows)]
    }
}

/// How a convolution slides over its input. Each output cell is centred on the `stride × stride`
/// input cells that it replaces, and the border is repeated outwards.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub input: Extent,
    pub size: usize,
    pub stride: usize,
}

impl Window {
    pub const fn output(self) -> Extent {
        self.input.shrunk(self.stride)
    }

    /// `[input cells, channels]` -> `[output cells, size² × channels]`
    ///
    /// A linear layer on the result is a convolution, and on the CPU it trains two to four times
    /// as fast as burn's own.
    pub fn gather(self, map: Tensor<2>) -> Tensor<2> {
        let taps = |position: usize, limit: usize| {
            let doubled_start = (2 * position + 1) * self.stride;
            (0..self.size).map(move |tap| {
                ((doubled_start + 2 * tap).saturating_sub(self.size) / 2).min(limit - 1)
            })
        };
        let mut sources = Vec::with_capacity(self.output().cells() * self.size * self.size);
        for row in 0..self.output().rows {
            for column in 0..self.output().columns {
                for y in taps(row, self.input.rows) {
                    sources.extend(
                        taps(column, self.input.columns).map(|x| y * self.input.columns + x),
                    );
                }
            }
        }
        let width = self.size * self.size * map.dims()[1];
        let sources = indices(sources, &map.device());
        map.select(0, sources).reshape([self.output().cells(), width])
    }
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

    #[test]
    fn windows_are_centred_and_repeat_the_border() {
        let input = Extent { rows: 2, columns: 4 };
        let map = tensor((0..8).map(|v| v as f32).collect(), [8, 1], &Device::flex());
        let windows = values(Window { input, size: 4, stride: 2 }.gather(map));
        assert_eq!(windows[..16], [0., 0., 1., 2., 0., 0., 1., 2., 4., 4., 5., 6., 4., 4., 5., 6.]);
        assert_eq!(windows[16..20], [1., 2., 3., 3.]);
    }
}
