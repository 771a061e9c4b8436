//! MAC's read unit: which cells does this step need, given its control and the memory so far?
//!
//! ```text
//! k' = L(k)    m' = L(m)    I = L(elu(L([k' ⊙ m'; k'])))    a = softmax(L(elu(I ⊙ c)))    r = Σ a k
//! ```
//!
//! With capsules, k is masked first. L(k) is then the masked sum of each type's own part of it, and
//! those parts are worked out once an image.

use burn::module::Param;
use burn::nn::Linear;
use burn::prelude::*;

use super::fused_read::FusedRead;
use crate::nn::blocks::Blocks;
use crate::nn::dense::{Dense, product_by_type};
use crate::nn::fused::activation::{bounded, softmax};
use crate::nn::fused::operation::{Fused, is_cpu};
use crate::nn::layers::{Initializer, elu, indices};
use crate::published::attention::{Questions, masked};
use crate::published::config::Config;

/// In training, the gradient of a step's logits is estimated from this many of its cells.
const GRADIENT_CELLS: usize = 24;

#[derive(Module, Debug)]
pub struct ReadUnit {
    pub from_cell: Linear,
    pub from_memory: Linear,
    pub first: Linear,
    pub second: Linear,
    /// `[1, read]`. A bias would not change the softmax.
    pub readout: Param<Tensor<2>>,
}

/// The cells of a batch's images.
pub struct Cells<'a> {
    /// `[images × N, D]`
    values: Blocks,
    /// `[C + 1, images × N × read]`: each type's part of L(k), and then its bias.
    parts: Tensor<2>,
    images: &'a [usize],
}

impl ReadUnit {
    pub fn new(config: &Config, init: &mut Initializer) -> Self {
        Self {
            from_cell: init.linear(config.channels(), config.read, 1.0),
            from_memory: init.linear(config.memory, config.read, 1.0),
            first: init.linear(2 * config.read, config.read, 1.3),
            second: init.linear(config.read, config.read, 1.3),
            readout: init.noise([1, config.read], (config.read as f32).sqrt().recip()),
        }
    }

    pub fn cells<'a>(
        &self,
        cells: Tensor<2>,
        questions: &Questions<'a>,
        config: &Config,
    ) -> Cells<'a> {
        let values = Blocks::new(cells.clone(), &questions.cell_layout(config.cells()));
        Cells { values, parts: self.parts(cells, config.types()), images: questions.images }
    }

    fn parts(&self, cells: Tensor<2>, types: usize) -> Tensor<2> {
        let biases = self.from_cell.bias_row().repeat_dim(1, cells.dims()[0]);
        Tensor::cat(vec![product_by_type(cells, self.from_cell.weight.val(), types), biases], 0)
    }

    /// From a mask `[Q, C]`, a memory and a control: the logits, `[Q, N]`, and r, `[Q, D]`.
    pub fn forward(
        &self,
        cells: &Cells,
        [mask, memory, control]: [Tensor<2>; 3],
        config: &Config,
    ) -> [Tensor<2>; 2] {
        let ([count, types], device) = (mask.dims(), mask.device());
        let weights =
            Tensor::cat(vec![mask.clone() * types as f32, Tensor::ones([count, 1], &device)], 1);
        let inputs = [cells.parts.clone(), weights, self.from_memory.apply(memory), control];
        let logits = match is_cpu(&device) {
            true => self.logits_fused(inputs, cells.images, [config.cells(), GRADIENT_CELLS]),
            false => self.logits(inputs, cells.images, config.cells()),
        };
        let logits = bounded(logits, config.logit_bound);
        let retrieved = cells.values.sums(softmax(logits.clone()), cells.images);
        [logits, masked(retrieved, mask)]
    }

    fn logits(
        &self,
        [parts, weights, memory, control]: [Tensor<2>; 4],
        images: &[usize],
        cells: usize,
    ) -> Tensor<2> {
        let ([count, read], slabs) = (control.dims(), parts.dims()[0]);
        let parts = parts.reshape([slabs as isize, -1, (cells * read) as isize]).swap_dims(0, 1);
        let parts = parts.select(0, indices(images.iter().copied(), &control.device()));
        let keys = weights.unsqueeze_dim::<3>(1).matmul(parts).reshape([count, cells, read]);
        let joined = Tensor::cat(vec![keys.clone() * memory.unsqueeze_dim(1), keys], 2);
        let interaction = self.second.apply(elu(self.first.apply(joined)));
        let scores = elu(interaction * control.unsqueeze_dim(1)) * self.readout.val().unsqueeze();
        scores.sum_dim(2).squeeze_dim(2)
    }

    fn logits_fused(
        &self,
        inputs: [Tensor<2>; 4],
        images: &[usize],
        [cells, gradient_cells]: [usize; 2],
    ) -> Tensor<2> {
        let ([parts, weights, memory, control], Self { first, second, .. }) = (inputs, self);
        let inputs = [
            parts,
            weights,
            memory,
            control,
            first.weight.val(),
            first.bias_row(),
            second.weight.val(),
            second.bias_row(),
            self.readout.val(),
        ];
        FusedRead { images: images.into(), cells, gradient_cells }
            .run(inputs, [images.len(), cells])
    }
}

#[cfg(all(test, feature = "train"))]
mod tests {
    use super::*;
    use crate::mac::published::sizes;
    use crate::nn::fused::testing::{assert_twins, initializer};

    #[test]
    fn the_fused_logits_have_the_same_values_and_with_every_cell_the_same_gradients() {
        let (mut init, images) = (initializer(), [0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1]);
        let unit = ReadUnit::new(&Config { read: 20, ..sizes::shipped(true) }, &mut init);
        let inputs = [[3, 2 * 7 * 20], [11, 3], [11, 20], [11, 20]]
            .map(|shape| init.noise(shape, 0.7).val());
        let fused = unit.logits_fused(inputs.clone(), &images, [7, 7]);
        assert_twins(fused, unit.logits(inputs.clone(), &images, 7), |all| {
            let layers = [&unit.first, &unit.second];
            let matrices = inputs
                .iter()
                .cloned()
                .chain(layers.map(|it| it.weight.val()))
                .chain([unit.readout.val()]);
            let biases = layers.map(|layer| layer.bias.as_ref().unwrap().val().grad(all).unwrap());
            matrices.map(|matrix| matrix.grad(all).unwrap().flatten(0, 1)).chain(biases).collect()
        });
    }
}
