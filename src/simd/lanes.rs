//! As many numbers as one of the CPU's vector instructions takes, and activation functions on them.

use std::f32::consts::{LN_2, LOG2_E};

#[cfg(target_feature = "avx512f")]
pub type Lanes = wide::f32x16;
#[cfg(all(target_feature = "avx", not(target_feature = "avx512f")))]
pub type Lanes = wide::f32x8;
#[cfg(not(target_feature = "avx"))]
pub type Lanes = wide::f32x4;

pub const LANES: usize = size_of::<Lanes>() / size_of::<f32>();

/// The first of `numbers`, with zeros after them if they are too few.
#[inline(always)]
pub fn load(numbers: &[f32]) -> Lanes {
    Lanes::from_array(numbers.first_chunk().copied().unwrap_or_else(|| padded(numbers)))
}

#[cold]
fn padded(numbers: &[f32]) -> [f32; LANES] {
    std::array::from_fn(|lane| numbers.get(lane).copied().unwrap_or(0.0))
}

/// As many lanes as there is room for.
#[inline(always)]
pub fn store(lanes: Lanes, room: &mut [f32]) {
    match room.first_chunk_mut() {
        Some(whole) => *whole = lanes.to_array(),
        None => room.copy_from_slice(&lanes.to_array()[..room.len()]),
    }
}

/// Replaces each number by a function of it.
#[inline]
pub fn apply(numbers: &mut [f32], function: impl Fn(Lanes) -> Lanes) {
    let (whole, rest) = numbers.as_chunks_mut::<LANES>();
    whole.iter_mut().for_each(|lanes| *lanes = function(Lanes::from_array(*lanes)).to_array());
    if !rest.is_empty() {
        store(function(load(rest)), rest);
    }
}

/// eˣ = 2ⁿ eʳ, where n is a whole number and r is small enough for a short series. The input is
/// clamped, so that the result is neither infinite nor subnormal, and no other case needs checking.
#[inline]
pub fn exp(x: Lanes) -> Lanes {
    let x = x.fast_max(Lanes::splat(-30.0)).fast_min(Lanes::splat(30.0));
    let n = (x * LOG2_E).round_ties_even();
    let r = n.mul_add(Lanes::splat(-LN_2), x);
    let terms = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let series = terms
        .into_iter()
        .fold(Lanes::splat(1.0 / 720.0), |sum, term| sum.mul_add(r, Lanes::splat(term)));
    // A float's exponent is stored with 127 added, above its 23 bits of fraction.
    series * bytemuck::cast::<_, Lanes>((n.fast_round_int() + 127) << 23)
}

#[inline]
pub fn sigmoid(x: Lanes) -> Lanes {
    1.0 / (1.0 + exp(-x))
}

#[inline]
pub fn tanh(x: Lanes) -> Lanes {
    2.0 * sigmoid(2.0 * x) - 1.0
}

#[inline]
pub fn elu(x: Lanes) -> Lanes {
    x.fast_max(Lanes::ZERO) + (exp(x.fast_min(Lanes::ZERO)) - 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_is_right_to_about_its_last_digit() {
        let inputs = Vec::from_iter((-1000..=1000).map(|hundredths| hundredths as f32 / 100.0));
        let mut outputs = inputs.clone();
        apply(&mut outputs, exp);
        assert!(inputs.iter().zip(outputs).all(|(x, got)| (got / x.exp() - 1.0).abs() < 1e-6));
    }
}
