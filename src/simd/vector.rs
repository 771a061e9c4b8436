//! Arithmetic on rows of numbers.

use crate::lanes::{self, Lanes, apply};

/// A row whose length is a multiple of this needs no tail handled apart.
pub const LANES: usize = lanes::LANES;

/// `sum += factor × row`
#[cfg_attr(not(target_arch = "wasm32"), inline)]
pub fn add_scaled(sum: &mut [f32], factor: f32, row: &[f32]) {
    sum.iter_mut().zip(row).for_each(|(sum, number)| *sum += factor * number);
}

#[cfg_attr(not(target_arch = "wasm32"), inline)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let [(a, a_rest), (b, b_rest)] = [a, b].map(<[f32]>::as_chunks::<LANES>);
    let products = a.iter().zip(b).map(|(a, b)| Lanes::from_array(*a) * Lanes::from_array(*b));
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    products.fold(Lanes::ZERO, |sum, product| sum + product).reduce_add() + rest
}

/// Multiplies each of `rows` by `factors`, entry by entry.
pub fn scale_rows(rows: &mut [f32], factors: &[f32]) {
    for row in rows.chunks_mut(factors.len()) {
        row.iter_mut().zip(factors).for_each(|(number, factor)| *number *= factor);
    }
}

/// Scales each of `rows` to length one. `floor` is added to its squared length first.
pub fn normalize_rows(rows: &mut [f32], width: usize, floor: f32) {
    for row in rows.chunks_mut(width) {
        let factor = 1.0 / (dot(row, row) + floor).sqrt();
        row.iter_mut().for_each(|number| *number *= factor);
    }
}

pub fn elu(numbers: &mut [f32]) {
    apply(numbers, lanes::elu);
}

pub fn relu(numbers: &mut [f32]) {
    apply(numbers, |x| x.fast_max(Lanes::ZERO));
}

pub fn sigmoid(numbers: &mut [f32]) {
    apply(numbers, lanes::sigmoid);
}

/// x · sigmoid(`slope` × x)
pub fn swish(numbers: &mut [f32], slope: f32) {
    apply(numbers, |x| x * lanes::sigmoid(x * slope));
}

/// ELU's slope, from its output.
#[inline]
pub fn elu_slope(output: f32) -> f32 {
    if output > 0.0 { 1.0 } else { output + 1.0 }
}
