//! A dense layer whose weights are bytes, with a scale for each group of them.
//!
//! Its inputs are rounded to 16 bits. One instruction then multiplies twice as many pairs as it would floats.

use std::array::from_fn;

use bytemuck::cast;

use crate::lanes::{LANES, Lanes, load, store};

#[cfg(target_feature = "avx512f")]
type Pairs = wide::i16x32;
#[cfg(all(target_feature = "avx", not(target_feature = "avx512f")))]
type Pairs = wide::i16x16;
#[cfg(not(target_feature = "avx"))]
type Pairs = wide::i16x8;

/// So many rows and columns of the output are summed in registers at once.
const ROWS: usize = 4;
const WIDTH: usize = 2 * LANES;
/// So many outputs' weights are unpacked at once, and stay in the CPU's cache. There must be a multiple of it.
const BLOCK: usize = 64;

/// `rows × weightsᵀ + bias`: `[count, inputs]` -> `[count, outputs]`. `levels` is `[outputs, inputs]`,
/// and `scales` is `[outputs, groups]`. A group has at most 512 weights, or its sum could overflow.
pub fn dense(rows: &[f32], levels: &[i8], scales: &[f32], bias: &[f32]) -> Vec<f32> {
    let outputs = bias.len();
    let (inputs, groups) = (levels.len() / outputs, scales.len() / outputs);
    let rounded = Vec::from_iter(rows.chunks(ROWS * inputs).map(|rows| Rows::new(rows, inputs)));
    let mut output = vec![0.0; rows.len() / inputs * outputs];
    for first in (0..outputs).step_by(BLOCK) {
        let panels = Vec::from_iter((first..first + BLOCK).step_by(WIDTH).map(|column| {
            let levels = &levels[column * inputs..][..WIDTH * inputs];
            (column, Panel::new(levels, &scales[column * groups..][..WIDTH * groups]))
        }));
        for (rows, output) in rounded.iter().zip(output.chunks_mut(ROWS * outputs)) {
            for (column, panel) in &panels {
                let sums = panel.sums(&rows.pairs).into_iter().zip(rows.scales);
                for ((sums, scale), output) in sums.zip(output.chunks_mut(outputs)) {
                    for (sum, at) in sums.into_iter().zip([*column, column + LANES]) {
                        store(sum * scale + load(&bias[at..]), &mut output[at..]);
                    }
                }
            }
        }
    }
    output
}

/// Up to `ROWS` rows of inputs, in 16 bits.
struct Rows {
    /// `[inputs / 2]`: two neighbouring inputs of each row.
    pairs: Vec<[i32; ROWS]>,
    scales: [f32; ROWS],
}

impl Rows {
    fn new(rows: &[f32], inputs: usize) -> Self {
        let mut rounded = Self { pairs: vec![[0; ROWS]; inputs / 2], scales: [0.0; ROWS] };
        for (place, row) in rows.chunks(inputs).enumerate() {
            let lanes = || row.as_chunks::<LANES>().0.iter().map(|lanes| Lanes::from_array(*lanes));
            let largest = lanes().fold(Lanes::ZERO, |largest, lanes| largest.fast_max(lanes.abs()));
            let scale = largest.to_array().into_iter().fold(1e-9, f32::max) / f32::from(i16::MAX);
            rounded.scales[place] = scale;
            for (lanes, pairs) in lanes().zip(rounded.pairs.chunks_mut(LANES / 2)) {
                let levels = (lanes / scale).fast_round_int().to_array();
                for (pair, [low, high]) in pairs.iter_mut().zip(levels.as_chunks().0) {
                    pair[place] = high << 16 | low & 0xffff;
                }
            }
        }
        rounded
    }
}

/// The weights of `WIDTH` outputs, side by side.
struct Panel {
    /// `[inputs / 2]`: two neighbouring weights of each output.
    pairs: Vec<[Pairs; 2]>,
    /// `[groups]`
    scales: Vec<[Lanes; 2]>,
}

impl Panel {
    fn new(levels: &[i8], scales: &[f32]) -> Self {
        let (levels, groups) = (levels.as_chunks::<2>().0, scales.len() / WIDTH);
        let depth = levels.len() / WIDTH;
        let pair =
            |at: usize| from_fn::<_, WIDTH, _>(|column| levels[column * depth + at].map(i16::from));
        let scale = |at: usize| from_fn::<_, WIDTH, _>(|column| scales[column * groups + at]);
        Self {
            pairs: (0..depth).map(|at| cast(pair(at))).collect(),
            scales: (0..groups).map(|at| cast(scale(at))).collect(),
        }
    }

    #[inline(never)]
    fn sums(&self, rows: &[[i32; ROWS]]) -> [[Lanes; 2]; ROWS] {
        let (mut sums, group) = ([[Lanes::ZERO; 2]; ROWS], self.pairs.len() / self.scales.len());
        let groups = self.pairs.chunks_exact(group).zip(rows.chunks_exact(group));
        for ((weights, rows), scales) in groups.zip(&self.scales) {
            let mut whole = [[Pairs::ZERO.dot(Pairs::ZERO); 2]; ROWS];
            for (weights, rows) in weights.iter().zip(rows) {
                for (whole, &pair) in whole.iter_mut().zip(rows) {
                    let pair: Pairs = cast([pair; LANES]);
                    *whole = from_fn(|half| whole[half] + pair.dot(weights[half]));
                }
            }
            for (sum, whole) in sums.iter_mut().zip(whole) {
                *sum = from_fn(|half| whole[half].round_float().mul_add(scales[half], sum[half]));
            }
        }
        sums
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_what_floats_do_also_for_a_row_of_zeros_and_a_last_row_alone() {
        let [count, inputs, outputs, group] = [ROWS + 1, 128, 2 * BLOCK, 64];
        let mut rows = Vec::from_iter((0..count * inputs).map(|at| (at as f32).sin() * 3.0));
        rows[..inputs].fill(0.0);
        let levels = Vec::from_iter((0..outputs * inputs).map(|at| (at * 37 % 255) as i8));
        let scales = Vec::from_iter((0..levels.len() / group).map(|at| (at % 7) as f32 * 1e-3));
        let bias = Vec::from_iter((0..outputs).map(|at| at as f32));
        let got = dense(&rows, &levels, &scales, &bias);
        assert_eq!(got.len(), count * outputs);
        for (at, got) in got.into_iter().enumerate() {
            let (row, first) = (&rows[at / outputs * inputs..][..inputs], at % outputs * inputs);
            let terms =
                (first..).zip(row).map(|(k, x)| x * f32::from(levels[k]) * scales[k / group]);
            assert!((got - terms.sum::<f32>() - bias[at % outputs]).abs() < 1e-3, "{at}");
        }
    }
}
