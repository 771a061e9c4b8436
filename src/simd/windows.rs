//! Square windows that slide over a map, which is stored cell by cell: convolution and pooling.

use std::ops::Range;

use reasonscope_core::extent::Extent;

use crate::matrix::Matrix;
use crate::vector::add_scaled;

/// So many numbers of windows are gathered at a time, and are still in the CPU's cache when used.
const GATHERED: usize = 1 << 16;

#[derive(Clone, Copy)]
pub struct Windows {
    pub input: Extent,
    pub channels: usize,
    pub size: usize,
    pub stride: usize,
    /// How far the first window reaches past the top and the left.
    pub padding: usize,
    /// Past the border are copies of it, or else zeros.
    pub repeats_border: bool,
}

impl Windows {
    /// As PyTorch pads a convolution to keep its input's size.
    pub fn zero_padded(input: Extent, channels: usize, [size, stride]: [usize; 2]) -> Self {
        Self { input, channels, size, stride, padding: size / 2, repeats_border: false }
    }

    pub fn output(self) -> Extent {
        self.input.strided(self.stride)
    }

    /// How many numbers a window holds.
    pub fn width(self) -> usize {
        self.size * self.size * self.channels
    }

    /// `[output cells, size² × channels]`
    pub fn gather(self, map: &[f32]) -> Vec<f32> {
        let mut windows = Vec::new();
        self.gather_some(map, 0..self.output().cells(), &mut windows);
        windows
    }

    /// `[output cells, outputs]`, from a `[size² × channels, outputs]` matrix and its bias.
    pub fn convolve(self, map: &[f32], weight: &[f32], bias: &[f32]) -> Vec<f32> {
        let (cells, outputs) = (self.output().cells(), bias.len());
        let (mut result, mut gathered) = (vec![0.0; cells * outputs], Vec::new());
        // Each product first copies the matrix, so it must serve enough cells.
        let at_once = (GATHERED / self.width()).max(256);
        for (first, part) in (0..).step_by(at_once).zip(result.chunks_mut(at_once * outputs)) {
            let own = first..cells.min(first + at_once);
            let windows = if (self.size, self.stride) == (1, 1) {
                &map[own.start * self.channels..own.end * self.channels]
            } else {
                self.gather_some(map, own, &mut gathered);
                &gathered
            };
            Matrix::new(windows, self.width()).write_product(Matrix::new(weight, outputs), part);
            part.chunks_mut(outputs).for_each(|cell| add_scaled(cell, 1.0, bias));
        }
        result
    }

    /// `[output cells, channels]`: the largest of each window, or zero if that is larger.
    pub fn max_pool(self, map: &[f32]) -> Vec<f32> {
        let (mut pooled, mut window) = (vec![0.0; self.output().cells() * self.channels], vec![]);
        for (index, largest) in pooled.chunks_mut(self.channels).enumerate() {
            self.gather_some(map, index..index + 1, &mut window);
            for cell in window.chunks(self.channels) {
                for (largest, &number) in largest.iter_mut().zip(cell) {
                    *largest = if *largest < number { number } else { *largest };
                }
            }
        }
        pooled
    }

    /// The cell at a row and column of the padded map. None where that is zeros.
    pub(crate) fn cell(self, map: &[f32], [row, column]: [usize; 2]) -> Option<&[f32]> {
        let Extent { rows, columns } = self.input;
        let cell = self.unpadded(row, rows)? * columns + self.unpadded(column, columns)?;
        Some(&map[cell * self.channels..][..self.channels])
    }

    fn unpadded(self, place: usize, limit: usize) -> Option<usize> {
        match self.repeats_border {
            true => Some(place.saturating_sub(self.padding).min(limit - 1)),
            false => place.checked_sub(self.padding).filter(|&place| place < limit),
        }
    }

    fn gather_some(self, map: &[f32], cells: Range<usize>, windows: &mut Vec<f32>) {
        let Self { input: Extent { rows, columns }, channels, size, stride, padding, .. } = self;
        windows.clear();
        windows.reserve(cells.len() * self.width());
        let across = self.output().columns;
        for cell in cells {
            let (top, left) = (cell / across * stride, cell % across * stride);
            let is_inside = left >= padding && left + size <= columns + padding;
            for row in top..top + size {
                if let Some(row) = self.unpadded(row, rows).filter(|_| is_inside) {
                    let first = row * columns + left - padding;
                    windows.extend_from_slice(&map[first * channels..][..size * channels]);
                    continue;
                }
                for column in left..left + size {
                    match self.cell(map, [row, column]) {
                        Some(cell) => windows.extend_from_slice(cell),
                        None => windows.resize(windows.len() + channels, 0.0),
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MAP: [f32; 6] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    const PADDED: Windows = Windows {
        input: Extent { rows: 2, columns: 3 },
        channels: 1,
        size: 3,
        stride: 1,
        padding: 1,
        repeats_border: false,
    };

    #[test]
    fn past_the_border_are_zeros_or_copies_of_it() {
        let sums = |windows: Windows| windows.convolve(&MAP, &[1.0; 9], &[0.5]);
        assert_eq!(sums(PADDED), [12.5, 21.5, 16.5, 12.5, 21.5, 16.5]);
        assert_eq!(
            sums(Windows { repeats_border: true, ..PADDED }),
            [21.5, 27.5, 33.5, 30.5, 36.5, 42.5]
        );
    }

    #[test]
    fn pooling_keeps_each_windows_largest() {
        assert_eq!(Windows { stride: 2, ..PADDED }.max_pool(&MAP), [5.0, 6.0]);
    }
}
