//! A 3 × 3 convolution with fewer multiplications (Lavin & Gray 2016, <https://arxiv.org/abs/1509.09308>).
//!
//! The output is made a tile at a time. The tile's window and the kernel are each transformed, then
//! multiplied entry by entry, and the product is transformed back.

use std::array::from_fn;

use crate::lanes::{LANES, Lanes, load, store};
use crate::panels::Panels;
use crate::windows::Windows;

/// So many tiles are transformed at a time, and are still in the CPU's cache when multiplied.
const TILES_AT_ONCE: usize = 52;

#[derive(Clone, Copy)]
pub enum Tiling {
    /// F(2, 3): 16 multiplications in place of 36, and about as exact.
    TwoByTwo,
    /// F(4, 3): 36 multiplications in place of 144. It loses about one more digit.
    FourByFour,
}

/// The transforms along one axis, for windows of `W` cells and tiles of `T`.
trait Transforms<const W: usize, const T: usize> {
    fn of_kernel(taps: [Lanes; 3]) -> [Lanes; W];
    fn of_window(cells: [Lanes; W]) -> [Lanes; W];
    fn of_product(entries: [Lanes; W]) -> [Lanes; T];
}

struct Two;

impl Transforms<4, 2> for Two {
    #[inline(always)]
    fn of_kernel([a, b, c]: [Lanes; 3]) -> [Lanes; 4] {
        [a, (a + b + c) * 0.5, (a - b + c) * 0.5, c]
    }

    #[inline(always)]
    fn of_window([a, b, c, d]: [Lanes; 4]) -> [Lanes; 4] {
        [a - c, b + c, c - b, b - d]
    }

    #[inline(always)]
    fn of_product([a, b, c, d]: [Lanes; 4]) -> [Lanes; 2] {
        [a + b + c, b - c - d]
    }
}

struct Four;

impl Transforms<6, 4> for Four {
    #[inline(always)]
    fn of_kernel([a, b, c]: [Lanes; 3]) -> [Lanes; 6] {
        let (even, odd) = (a / 24.0 + c / 6.0, b / 12.0);
        [a / 4.0, (a + b + c) / -6.0, (a - b + c) / -6.0, even + odd, even - odd, c]
    }

    #[inline(always)]
    fn of_window([a, b, c, d, e, f]: [Lanes; 6]) -> [Lanes; 6] {
        let ([p, q], [r, s]) = ([e - 4.0 * c, d - 4.0 * b], [e - c, 2.0 * (d - b)]);
        [4.0 * a - 5.0 * c + e, p + q, p - q, r + s, r - s, 4.0 * b - 5.0 * d + f]
    }

    #[inline(always)]
    fn of_product([a, b, c, d, e, f]: [Lanes; 6]) -> [Lanes; 4] {
        let ([p, q], [r, s]) = ([b + c, b - c], [d + e, d - e]);
        [a + p + r, q + 2.0 * s, p + 4.0 * r, q + 8.0 * s + f]
    }
}

pub struct Winograd {
    tiling: Tiling,
    /// `[inputs, outputs]` for each of a window's cells.
    kernel: Vec<Panels>,
}

impl Winograd {
    /// `weight` is `[9 × inputs, outputs]`.
    pub fn new(tiling: Tiling, weight: &[f32], outputs: usize) -> Self {
        let length = weight.len() / 9;
        let taps = |tap| &weight[tap * length..][..length];
        let (taps, mut kernel) = (from_fn(|y| from_fn(|x| taps(3 * y + x))), Vec::new());
        match tiling {
            Tiling::TwoByTwo => {
                kernel.resize(4 * 4 * length, 0.0);
                transform(Two::of_kernel, taps, &mut kernel, length);
            }
            Tiling::FourByFour => {
                kernel.resize(6 * 6 * length, 0.0);
                transform(Four::of_kernel, taps, &mut kernel, length);
            }
        }
        let matrices = kernel.chunks(length);
        let kernel =
            matrices.map(|matrix| Panels::new(matrix, [length / outputs, outputs], outputs));
        Self { tiling, kernel: kernel.collect() }
    }

    /// What [`Windows::convolve`] gives, for 3 × 3 windows at stride 1.
    pub fn convolve(&self, windows: Windows, map: &[f32], bias: &[f32]) -> Vec<f32> {
        match self.tiling {
            Tiling::TwoByTwo => self.by_tiles::<4, 2, Two>(windows, map, bias),
            Tiling::FourByFour => self.by_tiles::<6, 4, Four>(windows, map, bias),
        }
    }

    fn by_tiles<const W: usize, const T: usize, F: Transforms<W, T>>(
        &self,
        windows: Windows,
        map: &[f32],
        bias: &[f32],
    ) -> Vec<f32> {
        let (inputs, outputs, extent) = (windows.channels, bias.len(), windows.input);
        let tiles = extent.strided(T);
        let corner = |tile: usize| [tile / tiles.columns * T, tile % tiles.columns * T];
        let at_once = TILES_AT_ONCE.min(tiles.cells());
        // `[W × W, at_once, _]`. The padding keeps the slabs from meeting in the same lines of the cache.
        let slabs = [inputs, outputs].map(|width| at_once * width + 16);
        let [mut factors, mut products] = slabs.map(|slab| vec![0.0; W * W * slab]);
        let (zeros, mut tile_cells) = (vec![0.0; inputs], vec![0.0; T * T * outputs]);
        let mut result = vec![0.0; extent.cells() * outputs];

        for first in (0..tiles.cells()).step_by(at_once) {
            let count = at_once.min(tiles.cells() - first);
            for own in 0..count {
                let [top, left] = corner(first + own);
                let cell = |y, x| windows.cell(map, [top + y, left + x]).unwrap_or(&zeros);
                let window = from_fn(|y| from_fn(|x| cell(y, x)));
                transform(F::of_window, window, &mut factors[own * inputs..], slabs[0]);
            }
            let pairs = factors.chunks(slabs[0]).zip(products.chunks_mut(slabs[1]));
            for ((factors, product), kernel) in pairs.zip(&self.kernel) {
                kernel.multiply(factors, inputs, &mut product[..count * outputs], false);
            }
            for own in 0..count {
                let entry = |y, x| &products[(y * W + x) * slabs[1] + own * outputs..][..outputs];
                let product = from_fn(|y| from_fn(|x| entry(y, x)));
                transform(F::of_product, product, &mut tile_cells, outputs);
                let [top, left] = corner(first + own);
                for (place, sums) in tile_cells.chunks(outputs).enumerate() {
                    let (row, column) = (top + place / T, left + place % T);
                    if row < extent.rows && column < extent.columns {
                        let cell = &mut result[(row * extent.columns + column) * outputs..];
                        cell.iter_mut()
                            .zip(sums)
                            .zip(bias)
                            .for_each(|((to, sum), bias)| *to = sum + bias);
                    }
                }
            }
        }
        result
    }
}

/// Transforms a square of rows of numbers, down and then across. The results go into `places`, `stride`
/// apart.
fn transform<const N: usize, const M: usize>(
    along: impl Fn([Lanes; N]) -> [Lanes; M],
    square: [[&[f32]; N]; N],
    places: &mut [f32],
    stride: usize,
) {
    let length = square[0][0].len();
    for at in (0..length).step_by(LANES) {
        let count = LANES.min(length - at);
        let mut halfway = [[Lanes::ZERO; N]; M];
        for x in 0..N {
            let mut column = [Lanes::ZERO; N];
            (0..N).for_each(|y| column[y] = load(&square[y][x][at..]));
            halfway.iter_mut().zip(along(column)).for_each(|(row, lanes)| row[x] = lanes);
        }
        for (y, row) in halfway.into_iter().enumerate() {
            for (x, lanes) in along(row).into_iter().enumerate() {
                store(lanes, &mut places[(y * M + x) * stride + at..][..count]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use reasonscope_core::extent::Extent;
    use reasonscope_core::random::Random;

    use super::*;

    #[test]
    fn it_gives_the_direct_result_on_a_grid_that_tiles_do_not_fit() {
        let mut random = Random::new(0, 0);
        let [map, weight, bias] = [31 * 33 * 5, 9 * 5 * 7, 7]
            .map(|count| Vec::from_iter((0..count).map(|_| random.jitter(1.0))));
        let input = Extent { rows: 31, columns: 33 };
        for (tiling, repeats_border) in [(Tiling::TwoByTwo, true), (Tiling::FourByFour, false)] {
            let windows =
                Windows { input, channels: 5, size: 3, stride: 1, padding: 1, repeats_border };
            let got = Winograd::new(tiling, &weight, 7).convolve(windows, &map, &bias);
            let expected = windows.convolve(&map, &weight, &bias);
            assert_eq!(got.len(), expected.len());
            assert!(got.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4));
        }
    }
}
