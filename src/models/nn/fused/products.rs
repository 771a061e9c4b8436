//! Products of vectors with the blocks of one matrix, which is used many times in a batch.
//!
//! Each product adds a few outer products to the matrix's gradient. Adding them one at a time would
//! pass over the whole matrix each time, so they are collected, and multiplied out once at the end.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use burn::prelude::*;
use reasonscope_simd::matrix::Matrix;
use reasonscope_simd::operation::Operation;
use reasonscope_simd::vector::{LANES, dot};

use super::operation::Fused;
use crate::nn::layers::values;

pub struct SharedMatrix {
    shared: Arc<Shared>,
    /// One number, computed from the matrix, which every product takes as an input. That makes
    /// burn run the matrix's backward pass after all of theirs.
    link: Tensor<2>,
}

struct Shared {
    numbers: Vec<f32>,
    width: usize,
    /// Each block's rows.
    blocks: Vec<Range<usize>>,
    longest: usize,
    /// For each block and [`Side`], what [`Shared::prepared`] gives.
    prepared: Vec<[OnceLock<Vec<f32>>; 2]>,
    /// For each block, `[terms, rows]` and `[terms, width]`: the factors of its gradient so far.
    factors: Vec<Mutex<[Vec<f32>; 2]>>,
}

/// Which way a block multiplies a vector.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    /// `[width]` -> `[longest]`
    DotEachRow,
    /// `[longest]` -> `[width]`
    SumRows,
}

impl SharedMatrix {
    pub fn new(matrix: Tensor<2>, blocks: &[Range<usize>]) -> Self {
        let shared = Arc::new(Shared {
            numbers: values(matrix.clone()),
            width: matrix.dims()[1],
            blocks: blocks.into(),
            longest: blocks.iter().map(Range::len).max().unwrap_or(0),
            prepared: blocks.iter().map(|_| Default::default()).collect(),
            factors: blocks.iter().map(|_| Mutex::default()).collect(),
        });
        Self { link: Link(Arc::clone(&shared)).run([matrix], [1, 1]), shared }
    }

    /// Multiplies each of `vectors` by the block that `owners` names for it.
    pub fn multiply(&self, side: Side, vectors: Tensor<2>, owners: &[usize]) -> Tensor<2> {
        let shape = [owners.len(), self.shared.lengths(side)[1]];
        let product = Product { shared: Arc::clone(&self.shared), side, owners: owners.into() };
        product.run([vectors, self.link.clone()], shape)
    }
}

impl Shared {
    /// Of a vector before and after.
    fn lengths(&self, side: Side) -> [usize; 2] {
        match side {
            Side::DotEachRow => [self.width, self.longest],
            Side::SumRows => [self.longest, self.width],
        }
    }

    /// A block as the right side of a product, with its rows padded to whole lanes. The product can
    /// then read it where it lies, and does not copy it each time.
    fn prepared(&self, block: usize, side: Side) -> &[f32] {
        self.prepared[block][side as usize].get_or_init(|| {
            let [before, after] = self.lengths(side);
            let (pitch, rows) = (after.next_multiple_of(LANES), self.numbers.chunks(self.width));
            let mut prepared = vec![0.0; before * pitch];
            for (index, row) in
                rows.skip(self.blocks[block].start).take(self.blocks[block].len()).enumerate()
            {
                match side {
                    Side::SumRows => prepared[index * pitch..][..row.len()].copy_from_slice(row),
                    Side::DotEachRow => prepared[index..]
                        .iter_mut()
                        .step_by(pitch)
                        .zip(row)
                        .for_each(|(to, from)| *to = *from),
                }
            }
            prepared
        })
    }

    fn multiply(&self, side: Side, mut vectors: &[f32], owners: &[usize]) -> Vec<f32> {
        let ([before, after], width) = (self.lengths(side), self.width);
        let mut products = vec![0.0; owners.len() * after];
        let mut rest = &mut products[..];
        for run in owners.chunk_by(usize::eq) {
            let rows = &self.blocks[run[0]];
            let block = &self.numbers[rows.start * width..rows.end * width];
            let (given, output);
            (given, vectors) = vectors.split_at(run.len() * before);
            (output, rest) = rest.split_at_mut(run.len() * after);
            match (side, run.len()) {
                // For one vector, a general product spends most of its time in setting up.
                (Side::DotEachRow, 1) => {
                    output.iter_mut().zip(block.chunks(width)).for_each(|(o, r)| *o = dot(given, r))
                }
                (Side::SumRows, 1) => Matrix::new(&given[..rows.len()], rows.len())
                    .add_product(Matrix::new(block, width), output),
                _ => {
                    let pitch = after.next_multiple_of(LANES);
                    let mut padded = vec![0.0; run.len() * pitch];
                    Matrix::new(given, before).write_product(
                        Matrix::new(self.prepared(run[0], side), pitch),
                        &mut padded,
                    );
                    output
                        .chunks_mut(after)
                        .zip(padded.chunks(pitch))
                        .for_each(|(o, row)| o.copy_from_slice(&row[..after]));
                }
            }
        }
        products
    }
}

struct Product {
    shared: Arc<Shared>,
    side: Side,
    owners: Vec<usize>,
}

impl Operation<2> for Product {
    fn forward(&mut self, [vectors, _]: [&[f32]; 2]) -> Vec<f32> {
        self.shared.multiply(self.side, vectors, &self.owners)
    }

    fn backward(self, [vectors, _]: [&[f32]; 2], gradient: &[f32]) -> [Vec<f32>; 2] {
        let Self { shared, side, owners } = self;
        let (opposite, over_rows, over_width) = match side {
            Side::DotEachRow => (Side::SumRows, gradient, vectors),
            Side::SumRows => (Side::DotEachRow, vectors, gradient),
        };
        let terms = over_rows.chunks(shared.longest).zip(over_width.chunks(shared.width));
        for (&block, (over_rows, over_width)) in owners.iter().zip(terms) {
            let [left, right] = &mut *shared.factors[block].lock().expect("nothing panicked");
            left.extend(&over_rows[..shared.blocks[block].len()]);
            right.extend(over_width);
        }
        [shared.multiply(opposite, gradient, &owners), vec![0.0]]
    }
}

struct Link(Arc<Shared>);

impl Operation<1> for Link {
    fn forward(&mut self, _: [&[f32]; 1]) -> Vec<f32> {
        vec![0.0]
    }

    fn backward(self, [matrix]: [&[f32]; 1], _: &[f32]) -> [Vec<f32>; 1] {
        let (Shared { width, blocks, factors, .. }, mut gradient) =
            (&*self.0, vec![0.0; matrix.len()]);
        for (rows, factors) in blocks.iter().zip(factors) {
            let [left, right] = &*factors.lock().expect("nothing panicked");
            let own = &mut gradient[rows.start * width..rows.end * width];
            Matrix::new(left, rows.len()).transposed().add_product(Matrix::new(right, *width), own);
        }
        [gradient]
    }
}
