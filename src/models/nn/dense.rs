//! Linear layers and matrix products that use our own loops when no gradient is needed. In wasm those are
//! faster than burn's.

use burn::nn::Linear;
use burn::prelude::*;
use reasonscope_simd::matrix::Matrix;

use super::fused::operation::{computed, is_inference};

pub trait Dense {
    /// What `forward` gives.
    fn apply<const D: usize>(&self, x: Tensor<D>) -> Tensor<D>;

    /// `[1, outputs]`
    fn bias_row(&self) -> Tensor<2>;
}

impl Dense for Linear {
    fn apply<const D: usize>(&self, x: Tensor<D>) -> Tensor<D> {
        if !is_inference(&x.device()) {
            return self.forward(x);
        }
        let (mut shape, [inputs, outputs]) = (x.dims(), self.weight.dims());
        shape[D - 1] = outputs;
        on_rows(self, x.reshape([-1, inputs as isize])).reshape(shape)
    }

    fn bias_row(&self) -> Tensor<2> {
        self.bias.as_ref().expect("our layers all have a bias").val().unsqueeze()
    }
}

fn on_rows(layer: &Linear, rows: Tensor<2>) -> Tensor<2> {
    let ([count, inputs], [_, outputs]) = (rows.dims(), layer.weight.dims());
    let tensors = [rows, layer.weight.val(), layer.bias_row()];
    computed(tensors, [count, outputs], |[rows, weight, bias]| {
        let mut sums = bias.repeat(count);
        Matrix::new(rows, inputs).add_product(Matrix::new(weight, outputs), &mut sums);
        sums
    })
}

/// `[I, m, k]` times `[I, k, n]`.
pub fn product(left: Tensor<3>, right: Tensor<3>) -> Tensor<3> {
    let ([count, rows, depth], [.., columns]) = (left.dims(), right.dims());
    if count > 1 || !is_inference(&left.device()) {
        return left.matmul(right);
    }
    let matrices = [left, right].map(|it| it.squeeze_dim(0));
    let product = computed(matrices, [rows, columns], |[left, right]| {
        let mut product = vec![0.0; rows * columns];
        Matrix::new(left, depth).write_product(Matrix::new(right, columns), &mut product);
        product
    });
    product.unsqueeze()
}

/// `[cells, D]` times `[D, W]`, with each of C capsule types' part of the sum kept apart: `[C, cells × W]`.
pub fn product_by_type(cells: Tensor<2>, weight: Tensor<2>, types: usize) -> Tensor<2> {
    let ([count, channels], [_, width]) = (cells.dims(), weight.dims());
    let own = channels / types;
    if !is_inference(&cells.device()) {
        let by_type = cells.reshape([count, types, own]).swap_dims(0, 1);
        return by_type.matmul(weight.reshape([types, own, width])).flatten(1, 2);
    }
    computed([cells, weight], [types, count * width], |[cells, weight]| {
        let mut parts = vec![0.0; types * count * width];
        let pairs = weight.chunks(own * width).zip(parts.chunks_mut(count * width));
        for (first, (weight, part)) in (0..).step_by(own).zip(pairs) {
            let cells = Matrix::new(cells, channels).columns(first, own);
            cells.write_product(Matrix::new(weight, width), part);
        }
        parts
    })
}

#[cfg(all(test, feature = "train"))]
mod tests {
    use super::*;
    use crate::nn::layers::{Initializer, values};

    #[test]
    fn inference_gives_what_training_does() {
        let [inferred, trained] = [Device::flex(), Device::flex().autodiff()].map(|device| {
            let mut init = Initializer::new(1, &device);
            let layer = init.biased_linear(6, vec![0.5, -1.0, 2.0], 1.0);
            let parts = product_by_type(init.noise([5, 6], 1.0).val(), layer.weight.val(), 2);
            let [left, right] = [[1, 1, 6], [1, 6, 21]].map(|shape| init.noise(shape, 1.0).val());
            let applied = layer.apply(init.noise([2, 5, 6], 1.0).val());
            [values(applied), values(parts), values(product(left, right))].concat()
        });
        assert_eq!([inferred.len(), trained.len()], [81, 81]);
        assert!(inferred.iter().zip(trained).all(|(a, b)| (a - b).abs() < 1e-5));
    }
}
