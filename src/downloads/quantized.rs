//! Weights in 8 bits. Each group of neighbours in a row shares a scale.

use std::array::from_fn;

use half::f16;

pub const GROUP: usize = 32;
/// A group in a file: its scale at half precision, and then its levels.
pub const STORED_BYTES: usize = 2 + GROUP;
/// So many scales are tried for a group, and they lie so many half-precision numbers apart.
const TRIALS: usize = 8;
const SPACING: u16 = 10;

/// A weight is its level times its group's scale.
#[derive(Default)]
pub struct Quantized {
    pub levels: Vec<i8>,
    pub scales: Vec<f32>,
}

impl Quantized {
    /// `values` must be whole groups.
    pub fn of(values: &[f32]) -> Self {
        let mut quantized = Self::default();
        values.as_chunks().0.iter().for_each(|group| quantized.push(&stored(group)));
        quantized
    }

    pub(crate) fn push(&mut self, [low, high, levels @ ..]: &[u8; STORED_BYTES]) {
        self.scales.push(f16::from_le_bytes([*low, *high]).to_f32());
        self.levels.extend_from_slice(&levels.map(u8::cast_signed));
    }
}

/// Every machine gives the same bytes, so that they can have a checksum.
pub(crate) fn stored(group: &[f32; GROUP]) -> [u8; STORED_BYTES] {
    let (scale, mut bytes) = (best_scale(group), [0; STORED_BYTES]);
    bytes[..2].copy_from_slice(&scale.to_le_bytes());
    let inverse = scale.to_f32().recip();
    for (byte, value) in bytes[2..].iter_mut().zip(group) {
        *byte = (nearest(value * inverse) as i8).cast_unsigned();
    }
    bytes
}

/// Of the smallest scale that holds the group and a few just above it, the one with the least squared error.
fn best_scale(group: &[f32; GROUP]) -> f16 {
    let largest = group.iter().fold(0.0, |largest, value| value.abs().max(largest));
    let least = f16::from_f32(largest / 127.0).max(f16::MIN_POSITIVE).to_bits();
    let scales: [f16; TRIALS] = from_fn(|trial| f16::from_bits(least + SPACING * trial as u16));
    let steps = scales.map(f16::to_f32);
    let (inverses, mut errors) = (steps.map(f32::recip), [0.0; TRIALS]);
    for value in group {
        for trial in 0..TRIALS {
            let error = nearest(value * inverses[trial]) * steps[trial] - value;
            errors[trial] += error * error;
        }
    }
    scales
        [(0..TRIALS).fold(0, |best, trial| if errors[trial] < errors[best] { trial } else { best })]
}

/// Rounds a small number by pushing its fraction out of a float. Unlike `round`, this is never a function call.
fn nearest(value: f32) -> f32 {
    const SHIFT: f32 = (3 << 22) as f32;
    value + SHIFT - SHIFT
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_that_some_scale_fits_exactly_comes_back_exactly() {
        // The largest level is 124, so the smallest scale is not the one.
        let least = |scale: f16| f16::from_f32(scale.to_f32() * 124.0 / 127.0).to_bits();
        let fits = |scale: &f16| (scale.to_bits() - least(*scale)).is_multiple_of(SPACING);
        let scale = (0x2000..0x2400).map(f16::from_bits).find(fits).unwrap().to_f32();
        let levels: [i8; GROUP] = from_fn(|at| (at as i32 * 7 - 124) as i8);
        let quantized = Quantized::of(&levels.map(|level| f32::from(level) * scale));
        assert_eq!((quantized.levels, quantized.scales), (levels.to_vec(), vec![scale]));
    }
}
