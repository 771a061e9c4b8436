//! The least that each kernel must compute and move. Only products of matrices count as arithmetic,
//! and every number is read or written once, so no kernel can beat the floors that follow.

use std::borrow::Cow;
use std::iter::Sum;
use std::ops::Add;

use burn::nn::Linear;
use reasonscope_core::extent::Window;

use crate::runtime::Dispatch;

#[derive(Clone, Copy, Default)]
pub struct Work {
    pub multiply_adds: usize,
    /// Of four bytes each.
    pub numbers: usize,
}

/// By kernel, over all its dispatches.
pub type Workload = Vec<(&'static str, Work)>;

/// Dispatches that run together, such as a question's.
pub struct Stage<'a> {
    pub name: &'static str,
    pub dispatches: Cow<'a, [Dispatch]>,
    pub workload: Workload,
}

impl Add for Work {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            multiply_adds: self.multiply_adds + other.multiply_adds,
            numbers: self.numbers + other.numbers,
        }
    }
}

impl Sum for Work {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

/// A table of this many numbers, each of which is multiplied `times` times.
pub fn table(numbers: usize, times: usize) -> Work {
    Work { multiply_adds: numbers * times, numbers }
}

pub fn layers<'a>(layers: impl IntoIterator<Item = &'a Linear>, times: usize) -> Work {
    layers.into_iter().map(|layer| table(layer.weight.dims().iter().product(), times)).sum()
}

pub fn convolution(layer: &Linear, window: Window) -> Work {
    let ([taps, outputs], cells) = (layer.weight.dims(), window.output().cells());
    layers([layer], cells)
        + table(window.input.cells() * taps / window.size.pow(2) + cells * outputs, 0)
}
