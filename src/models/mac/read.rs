//! MAC's read unit: how well each cell fits the step's words, given the memory.
//!
//! Shapes: I images, Q questions on each, N cells, D channels, C capsule types, W the unit's width.

use burn::nn::Linear;
use burn::prelude::*;

use crate::nn::dense::{Dense, product, product_by_type};
use crate::nn::layers::{Initializer, elu};
use crate::nn::masking::capsule_mask;
use crate::stepwise::cells::Cells;
use crate::stepwise::config::Config;

/// Widens the logits, so that the weights need not.
pub const LOGIT_SCALE: f32 = 3.0;
/// A few earlier selections must weigh as much as a whole cell's channels.
pub const HISTORY_SCALE: f32 = 4.0;

#[derive(Module, Debug)]
pub struct ReadUnit {
    /// Two layers with nothing between them, or none without capsules.
    pub mask: Vec<Linear>,
    pub cell: Linear,
    pub memory: Linear,
    pub combine: Linear,
    pub interact: Linear,
    pub score: Linear,
}

/// `[I, C, N × W]`: what each capsule type adds to each cell's projection.
pub struct Projected(Tensor<3>);

impl ReadUnit {
    pub fn new(config: &Config, init: &mut Initializer) -> Self {
        let width = config.read;
        Self {
            mask: config.capsules.map_or(Vec::new(), |capsules| {
                vec![init.linear(width, width, 1.0), init.linear(width, capsules.types, 0.1)]
            }),
            cell: init.linear(config.channels() + config.cues(), width, 1.5),
            memory: init.linear(config.memory, width, 1.0),
            combine: init.linear(2 * width + config.steps - 1, width, 1.0),
            interact: init.linear(width, width, 1.0),
            score: init.biased_linear(width, vec![-1.2], 0.3),
        }
    }

    /// `[questions, steps, W]` -> `[questions, steps, C]`
    pub fn capsule_mask(&self, controls: Tensor<3>, config: &Config) -> Tensor<3> {
        match &self.mask[..] {
            [first, second] => {
                capsule_mask(second.apply(first.apply(controls)), config.has_hard_mask())
            }
            _ => controls.narrow(2, 0, 1).ones_like(),
        }
    }

    /// Projecting masked capsules is the same as masking each type's projection. That needs no
    /// words, so it is done once per image.
    pub fn project(&self, cells: &Cells, types: usize) -> Projected {
        let ([images, count, channels], width) = (cells.dims(), self.cell.weight.dims()[1]);
        let weights = self.cell.weight.val().narrow(0, 0, channels);
        let projected = product_by_type(cells.features.clone().flatten(0, 1), weights, types);
        let projected = projected * types as f32;
        Projected(projected.reshape([types, images, count * width]).swap_dims(0, 1))
    }

    /// `[I, Q, N, W]`: each cell's masked channels, and its `cues` if it has any, projected.
    pub fn masked_cells(
        &self,
        Projected(projected): &Projected,
        mask: Tensor<3>,
        cues: Option<Tensor<4>>,
    ) -> Tensor<4> {
        let ([images, questions, _], [inputs, width]) = (mask.dims(), self.cell.weight.dims());
        let shape = [images, questions, projected.dims()[2] / width, width];
        let cells =
            product(mask, projected.clone()).reshape(shape) + self.cell.bias_row().unsqueeze();
        let Some(cues) = cues else { return cells };
        let weights = self.cell.weight.val().slice(inputs - cues.dims()[3]..);
        cells + cues.flatten::<2>(0, 2).matmul(weights).reshape(shape)
    }

    /// `[I, Q, N]` logits. `history` is how surely each earlier step selected each cell.
    pub fn forward(
        &self,
        cells: Tensor<4>,
        history: &[Tensor<3>],
        memory: Tensor<3>,
        control: Tensor<3>,
    ) -> Tensor<3> {
        let history = Tensor::stack::<4>(history.into(), 3) * HISTORY_SCALE;
        let combined = self.combined(cells, self.memory.apply(memory), history);
        let interaction = self.interact.apply(elu(combined));
        let controlled = elu(interaction * control.unsqueeze_dim(2));
        self.score.apply(controlled).squeeze_dim(3) * LOGIT_SCALE
    }

    /// `combine` of `[cells ⊙ memory; cells; history]`.
    fn combined(&self, cells: Tensor<4>, memory: Tensor<3>, history: Tensor<4>) -> Tensor<4> {
        let [images, questions, _, width] = cells.dims();
        if images * questions > 1 {
            let recalled = cells.clone() * memory.unsqueeze_dim(2);
            return self.combine.apply(Tensor::cat(vec![recalled, cells, history], 3));
        }
        // For one question, folding the memory into the matrix halves the work.
        let weight = self.combine.weight.val().unsqueeze::<3>();
        let rows = |first, count| weight.clone().narrow(1, first, count);
        let folded = rows(0, width) * memory.swap_dims(1, 2) + rows(width, width);
        let of_history = rows(2 * width, history.dims()[3]);
        let sums =
            product(cells.squeeze_dim(0), folded) + product(history.squeeze_dim(0), of_history);
        (sums + self.combine.bias_row().unsqueeze()).unsqueeze()
    }
}
