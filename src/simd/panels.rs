//! A matrix product whose sums stay in registers.
//!
//! The right matrix is cut into panels, two vectors wide. A few rows of the left one go down a panel
//! together, so each number that is loaded serves several multiplications.

use std::array::from_fn;

use crate::lanes::{LANES, Lanes};

/// With more, a browser on x86 runs out of registers.
const ROWS: usize = 4;
const WIDTH: usize = 2 * LANES;
/// So much of the left matrix goes past each panel in turn, and stays in the CPU's cache meanwhile.
const CACHED: usize = 1 << 15;

type Strip = [Lanes; 2];

pub struct Panels {
    /// `[panels, depth]`. The last panel is padded with zeros.
    strips: Vec<Strip>,
    depth: usize,
    columns: usize,
}

impl Panels {
    /// `numbers` holds the matrix, whose rows start `stride` apart.
    pub fn new(numbers: &[f32], [depth, columns]: [usize; 2], stride: usize) -> Self {
        let mut strips = Vec::with_capacity(columns.div_ceil(WIDTH) * depth);
        for first in (0..columns).step_by(WIDTH) {
            strips.extend((0..depth).map(|row| {
                let rest = &numbers[row * stride + first..row * stride + columns];
                let padded = || from_fn(|at| rest.get(at).copied().unwrap_or(0.0));
                bytemuck::cast::<_, Strip>(
                    rest.first_chunk::<WIDTH>().copied().unwrap_or_else(padded),
                )
            }));
        }
        Self { strips, depth, columns }
    }

    /// `output = left × self`, or `+=` if it `adds`. `left`'s rows start `stride` apart.
    pub fn multiply(&self, left: &[f32], stride: usize, output: &mut [f32], adds: bool) {
        let at_once = (CACHED / self.depth).max(1).next_multiple_of(ROWS);
        let blocks = left.chunks(at_once * stride).zip(output.chunks_mut(at_once * self.columns));
        for (left, output) in blocks {
            for (first, panel) in (0..).step_by(WIDTH).zip(self.strips.chunks(self.depth)) {
                let groups = left.chunks(ROWS * stride).zip(output.chunks_mut(ROWS * self.columns));
                for (left, output) in groups {
                    let rows = output.chunks_mut(self.columns).map(|row| &mut row[first..]);
                    match rows.len() {
                        1 => store(rows, sums::<1>(left, stride, panel), adds),
                        2 => store(rows, sums::<2>(left, stride, panel), adds),
                        3 => store(rows, sums::<3>(left, stride, panel), adds),
                        _ => store(rows, sums::<ROWS>(left, stride, panel), adds),
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn sums<const N: usize>(left: &[f32], stride: usize, panel: &[Strip]) -> [Strip; N] {
    let rows: [&[f32]; N] = from_fn(|row| &left[row * stride..][..panel.len()]);
    let mut sums = [[Lanes::ZERO; 2]; N];
    for (index, strip) in panel.iter().enumerate() {
        for (sum, row) in sums.iter_mut().zip(rows) {
            let factor = Lanes::splat(row[index]);
            *sum = from_fn(|half| factor.mul_add(strip[half], sum[half]));
        }
    }
    sums
}

#[inline(always)]
fn store<'a, const N: usize>(
    rows: impl Iterator<Item = &'a mut [f32]>,
    sums: [Strip; N],
    adds: bool,
) {
    for (row, sum) in rows.zip(sums) {
        match row.first_chunk_mut::<WIDTH>() {
            Some(whole) if adds => {
                let before: Strip = bytemuck::cast(*whole);
                *whole = bytemuck::cast([before[0] + sum[0], before[1] + sum[1]]);
            }
            Some(whole) => *whole = bytemuck::cast(sum),
            None => {
                let sum: [f32; WIDTH] = bytemuck::cast(sum);
                row.iter_mut()
                    .zip(sum)
                    .for_each(|(to, sum)| *to = if adds { *to + sum } else { sum });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_multiplies_matrices_that_fill_neither_panels_nor_groups_of_rows() {
        let whole_numbers = |count| Vec::from_iter((0..count).map(|at| (at * 7 % 11) as f32 - 5.0));
        let shapes = [[1, 1, 1], [2, 3, WIDTH], [7, 5, 2 * WIDTH + 3], [13, CACHED / 5, 2]];
        for [rows, depth, columns] in shapes {
            // Both are the first columns of a wider matrix.
            let [left, right] =
                [rows * (depth + 2) - 2, depth * (columns + 1) - 1].map(whole_numbers);
            let entry = |at: usize| -> f32 {
                let (row, column) = (at / columns * (depth + 2), at % columns);
                (0..depth).map(|k| left[row + k] * right[k * (columns + 1) + column]).sum()
            };
            let panels = Panels::new(&right, [depth, columns], columns + 1);
            for (adds, before) in [(false, 0.0), (true, 1.0)] {
                let mut output = vec![1.0; rows * columns];
                panels.multiply(&left, depth + 2, &mut output, adds);
                assert_eq!(
                    output,
                    Vec::from_iter((0..rows * columns).map(|at| before + entry(at)))
                );
            }
        }
    }
}
