//! Weights in 8 bits. Each group of neighbours in a row shares a scale, which its largest one sets.

use half::f16;

pub const GROUP: usize = 32;
/// A group in a file: its scale at half precision, and then its levels.
pub const STORED_BYTES: usize = 2 + GROUP;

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
    let largest = group.iter().fold(0.0, |largest, value| value.abs().max(largest));
    let scale = f16::from_f32(largest / 127.0).max(f16::MIN_POSITIVE);
    let (mut bytes, step) = ([0; STORED_BYTES], scale.to_f32());
    bytes[..2].copy_from_slice(&scale.to_le_bytes());
    for (byte, value) in bytes[2..].iter_mut().zip(group) {
        *byte = ((value / step).round_ties_even() as i8).cast_unsigned();
    }
    bytes
}
