//! LG-Conv, forward and backward: a 3 × 3 convolution whose taps are weighed anew at every cell.
//! `lg_nmn/published/convolution.rs` in the models has the equations.
//!
//! Shapes: N cells, C inputs, D outputs.

use reasonscope_core::extent::Extent;

use crate::lanes::{self, apply};
use crate::matrix::Matrix;
use crate::operation::Operation;
use crate::vector::{add_scaled, dot};

pub const TAPS: usize = 9;

/// `[N, TAPS]`: the cell under each tap of each cell's window, row by row. None beyond the border.
pub fn neighbours(Extent { rows, columns }: Extent) -> Vec<Option<usize>> {
    let mut cells = Vec::with_capacity(rows * columns * TAPS);
    for row in 0..rows {
        for column in 0..columns {
            cells.extend((0..TAPS).map(|tap| {
                let [y, x] = [row + tap / 3, column + tap % 3].map(|at| at.wrapping_sub(1));
                (y < rows && x < columns).then(|| y * columns + x)
            }));
        }
    }
    cells
}

/// `[N, guides]` -> G, `[N, TAPS]`. It is zero beyond the border.
pub struct GuidanceKernel {
    neighbours: Vec<Option<usize>>,
    output: Vec<f32>,
}

impl GuidanceKernel {
    pub fn new(extent: Extent) -> Self {
        Self { neighbours: neighbours(extent), output: Vec::new() }
    }
}

impl Operation<1> for GuidanceKernel {
    fn forward(&mut self, [guides]: [&[f32]; 1]) -> Vec<f32> {
        let width = guides.len() * TAPS / self.neighbours.len();
        let of = |cell: usize| &guides[cell * width..][..width];
        let exponent = |(at, other): (usize, &Option<usize>)| {
            let (own, other) = (of(at / TAPS), of(other.unwrap_or(0)));
            -0.5 * own.iter().zip(other).map(|(a, b)| (a - b) * (a - b)).sum::<f32>()
        };
        self.output = self.neighbours.iter().enumerate().map(exponent).collect();
        apply(&mut self.output, lanes::exp);
        for (weight, other) in self.output.iter_mut().zip(&self.neighbours) {
            *weight *= f32::from(other.is_some());
        }
        self.output.clone()
    }

    fn backward(self, [guides]: [&[f32]; 1], gradient: &[f32]) -> [Vec<f32>; 1] {
        let width = guides.len() * TAPS / self.neighbours.len();
        let mut of_guides = vec![0.0; guides.len()];
        for (cell, (own, sums)) in guides.chunks(width).zip(of_guides.chunks_mut(width)).enumerate()
        {
            for tap in 0..TAPS {
                let Some(other) = self.neighbours[cell * TAPS + tap] else { continue };
                // A pair of cells meets twice, once in the window of each.
                let (here, there) = (cell * TAPS + tap, other * TAPS + TAPS - 1 - tap);
                let pull = self.output[here] * (gradient[here] + gradient[there]);
                let pairs = own.iter().zip(&guides[other * width..]);
                sums.iter_mut().zip(pairs).for_each(|(sum, (a, b))| *sum += pull * (b - a));
            }
        }
        [of_guides]
    }
}

/// relu((convolution + bias + addend) × (1 + γ) + β). Its inputs are the map `[N, C]`, G `[N, TAPS]`,
/// the weights `[TAPS × C, D]`, the bias `[D]`, the addend `[N, D]`, and γ and β together, `[2 × D]`.
pub struct GuidedConvolution {
    extent: Extent,
    /// `[N, D]`: convolution + bias + addend.
    sums: Vec<f32>,
}

impl GuidedConvolution {
    pub fn new(extent: Extent) -> Self {
        Self { extent, sums: Vec::new() }
    }
}

/// `[N, TAPS × C]`: each cell's window, with G multiplied in. The convolution is then one product.
fn weighed_windows(map: &[f32], kernel: &[f32], neighbours: &[Option<usize>]) -> Vec<f32> {
    let width = map.len() * TAPS / kernel.len();
    let mut windows = Vec::with_capacity(map.len() * TAPS);
    for (&weight, other) in kernel.iter().zip(neighbours) {
        let (cell, weight) = other.map_or((0, 0.0), |cell| (cell, weight));
        windows.extend(map[cell * width..][..width].iter().map(|number| number * weight));
    }
    windows
}

impl Operation<6> for GuidedConvolution {
    fn forward(&mut self, [map, kernel, weights, bias, addend, film]: [&[f32]; 6]) -> Vec<f32> {
        let windows = weighed_windows(map, kernel, &neighbours(self.extent));
        let ((scale, shift), outputs) = (scale_and_shift(film), bias.len());
        self.sums = addend.into();
        self.sums.chunks_mut(outputs).for_each(|sums| add_scaled(sums, 1.0, bias));
        Matrix::new(&windows, weights.len() / outputs)
            .add_product(Matrix::new(weights, outputs), &mut self.sums);
        let mut output = Vec::with_capacity(addend.len());
        for sums in self.sums.chunks(outputs) {
            let terms = sums.iter().zip(&scale).zip(shift);
            output.extend(terms.map(|((sum, scale), shift)| (sum * scale + shift).max(0.0)));
        }
        output
    }

    fn backward(
        self,
        [map, kernel, weights, bias, _, film]: [&[f32]; 6],
        gradient: &[f32],
    ) -> [Vec<f32>; 6] {
        let (inputs, outputs) = (map.len() / self.extent.cells(), bias.len());
        let ((scale, shift), mut of_film) = (scale_and_shift(film), vec![0.0; film.len()]);
        let (of_scale, of_shift) = of_film.split_at_mut(outputs);
        let mut of_sums = self.sums;
        for (sums, gradient) in of_sums.chunks_mut(outputs).zip(gradient.chunks(outputs)) {
            through_activation(sums, gradient, [&scale, shift], of_scale, of_shift);
        }
        let of_bias = of_shift.iter().zip(scale).map(|(passed, scale)| passed * scale).collect();

        let (neighbours, of_rows) = (neighbours(self.extent), Matrix::new(&of_sums, outputs));
        let (mut windows, mut of_weights) =
            (weighed_windows(map, kernel, &neighbours), vec![0.0; weights.len()]);
        Matrix::new(&windows, TAPS * inputs).transposed().write_product(of_rows, &mut of_weights);
        of_rows.write_product(Matrix::new(weights, outputs).transposed(), &mut windows);

        let [mut of_map, mut of_kernel] = [map, kernel].map(|it| vec![0.0; it.len()]);
        for (at, of_tap) in windows.chunks(inputs).enumerate() {
            let Some(cell) = neighbours[at] else { continue };
            of_kernel[at] = dot(of_tap, &map[cell * inputs..][..inputs]);
            add_scaled(&mut of_map[cell * inputs..][..inputs], kernel[at], of_tap);
        }
        [of_map, of_kernel, of_weights, of_bias, of_sums, of_film]
    }
}

fn scale_and_shift(film: &[f32]) -> (Vec<f32>, &[f32]) {
    let (gamma, beta) = film.split_at(film.len() / 2);
    (gamma.iter().map(|gamma| 1.0 + gamma).collect(), beta)
}

/// Replaces one cell's `sums` by their gradient, and adds to the scale's and the shift's.
fn through_activation(
    sums: &mut [f32],
    gradient: &[f32],
    [scale, shift]: [&[f32]; 2],
    of_scale: &mut [f32],
    of_shift: &mut [f32],
) {
    let width = sums.len();
    let [gradient, scale, shift] = [gradient, scale, shift].map(|it| &it[..width]);
    let (of_scale, of_shift) = (&mut of_scale[..width], &mut of_shift[..width]);
    for at in 0..width {
        let passed = gradient[at] * f32::from(sums[at] * scale[at] + shift[at] > 0.0);
        of_scale[at] += passed * sums[at];
        of_shift[at] += passed;
        sums[at] = passed * scale[at];
    }
}
