//! Matrix products on borrowed numbers.

use crate::lanes::{LANES, Lanes};
use crate::panels::Panels;
use crate::vector::{add_scaled, dot};

/// A view of numbers as a matrix. It never reaches past them.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    numbers: &'a [f32],
    shape: [usize; 2],
    strides: [usize; 2],
}

impl<'a> Matrix<'a> {
    /// `numbers` holds it row by row.
    pub fn new(numbers: &'a [f32], columns: usize) -> Self {
        Self { numbers, shape: [numbers.len() / columns, columns], strides: [columns, 1] }
    }

    pub fn transposed(self) -> Self {
        let Self { numbers, shape: [rows, columns], strides: [down, across] } = self;
        Self { numbers, shape: [columns, rows], strides: [across, down] }
    }

    pub fn columns(self, start: usize, count: usize) -> Self {
        assert!(start + count <= self.shape[1]);
        let numbers = &self.numbers[start * self.strides[1]..];
        Self { numbers, shape: [self.shape[0], count], ..self }
    }

    /// `sum += self × right`.
    pub fn add_product(self, right: Self, sum: &mut [f32]) {
        self.multiply(right, sum, true);
    }

    /// `product = self × right`
    pub fn write_product(self, right: Self, product: &mut [f32]) {
        self.multiply(right, product, false);
    }

    fn multiply(self, right: Self, output: &mut [f32], adds: bool) {
        let ([rows, depth], [right_depth, columns]) = (self.shape, right.shape);
        assert!(depth == right_depth && output.len() == rows * columns);
        if rows * columns * depth == 0 {
            return;
        }
        if self.strides[1] == 1 && right.strides[1] == 1 {
            // For one row, the library has no vectorised loop in wasm.
            if rows == 1 {
                if !adds {
                    output.fill(0.0);
                }
                return add_rows(&self.numbers[..depth], right, output);
            }
            // Its other loops need more registers than a browser has, and run at half this speed.
            if cfg!(target_arch = "wasm32") && columns == 1 && right.strides[0] == 1 {
                for (sum, row) in output.iter_mut().zip(self.numbers.chunks(self.strides[0])) {
                    *sum =
                        dot(&row[..depth], &right.numbers[..depth]) + if adds { *sum } else { 0.0 };
                }
                return;
            } else if cfg!(target_arch = "wasm32") {
                let panels = Panels::new(right.numbers, right.shape, right.strides[0]);
                return panels.multiply(self.numbers, self.strides[0], output, adds);
            }
        }
        let [left_strides, right_strides] = [self, right].map(|it| it.strides.map(|s| s as isize));
        // SAFETY: both views lie within their numbers, and `output` has just been checked.
        unsafe {
            gemm::gemm(
                rows,
                columns,
                depth,
                output.as_mut_ptr(),
                1,
                columns as isize,
                adds,
                self.numbers.as_ptr(),
                left_strides[1],
                left_strides[0],
                right.numbers.as_ptr(),
                right_strides[1],
                right_strides[0],
                1.0,
                1.0,
                false,
                false,
                false,
                gemm::Parallelism::None,
            );
        }
    }
}

/// `sum += Σ factor × row`, with four rows to each pass over `sum`.
fn add_rows(factors: &[f32], matrix: Matrix, sum: &mut [f32]) {
    let (fours, rest) = factors.as_chunks::<4>();
    let row = |index: usize| &matrix.numbers[index * matrix.strides[0]..][..matrix.shape[1]];
    for (first, factors) in (0..).step_by(4).zip(fours) {
        let (whole, tail) = sum.as_chunks_mut::<LANES>();
        let rows = [0, 1, 2, 3].map(|offset| row(first + offset).as_chunks::<LANES>());
        let [w, x, y, z] = rows.map(|(chunks, _)| &chunks[..whole.len()]);
        let [a, b, c, d] = factors.map(Lanes::splat);
        for at in 0..whole.len() {
            let [sum, w, x, y, z] = [whole[at], w[at], x[at], y[at], z[at]].map(Lanes::from_array);
            whole[at] = (sum + a * w + b * x + c * y + d * z).to_array();
        }
        if !tail.is_empty() {
            factors.iter().zip(rows).for_each(|(factor, (_, own))| add_scaled(tail, *factor, own));
        }
    }
    (4 * fours.len()..).zip(rest).for_each(|(index, factor)| add_scaled(sum, *factor, row(index)));
}
