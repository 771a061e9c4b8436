//! The soft stack of attention logits (Hu et al. 2018), for a batch of Q questions.
//!
//! The next stack is the average of the stacks that the modules leave, weighted by the controller.
//! The pointer is averaged likewise, and then snaps to its likeliest slot.

use burn::prelude::*;
use burn::tensor::IndexingUpdateOp::Add;
use reasonscope_core::math::largest;

use crate::nn::layers::{indices, values};

/// Slot 0 is a dummy. CLEVR's programs need two more, and one is to spare.
pub const SLOTS: usize = 4;

/// The slot that a module writes to, which is then the top.
#[derive(Clone, Copy)]
pub enum Slot {
    /// It pops two maps and pushes one.
    Under,
    /// It pops one and pushes one.
    Top,
    /// It pushes one.
    Above,
}

/// What one module does to the stacks of some questions.
pub struct Write {
    pub slot: Slot,
    pub questions: Vec<usize>,
    /// `[questions, 1]`
    pub weight: Tensor<2>,
    /// `[questions, N]`
    pub map: Tensor<2>,
}

#[derive(Clone)]
pub struct Stack {
    /// `[Q × SLOTS, N]`
    maps: Tensor<2>,
    pointers: Vec<usize>,
    /// `[Q, N]` for each [`Slot`].
    near: [Tensor<2>; 3],
}

/// A row of `maps`. The pointer stops at both ends.
fn row(pointers: &[usize], question: usize, slot: Slot) -> usize {
    question * SLOTS + (pointers[question] + slot as usize).clamp(1, SLOTS) - 1
}

impl Stack {
    pub fn empty(questions: usize, cells: usize, device: &Device) -> Self {
        Self::new(Tensor::zeros([questions * SLOTS, cells], device), vec![0; questions])
    }

    fn new(maps: Tensor<2>, pointers: Vec<usize>) -> Self {
        let near = [Slot::Under, Slot::Top, Slot::Above].map(|slot| {
            let rows = (0..pointers.len()).map(|question| row(&pointers, question, slot));
            maps.clone().select(0, indices(rows, &maps.device()))
        });
        Self { maps, pointers, near }
    }

    /// `[questions, N]`
    pub fn read(&self, slot: Slot, questions: &[usize]) -> Tensor<2> {
        let rows = indices(questions.iter().copied(), &self.maps.device());
        self.near[slot as usize].clone().select(0, rows)
    }

    /// For one question: each slot's map, and the slot that is the top.
    pub fn contents(&self) -> (Vec<Vec<f32>>, usize) {
        (self.maps.clone().split(1, 0).into_iter().map(values).collect(), self.pointers[0])
    }

    /// Whatever weight the writes leave over keeps the stack as it is.
    pub fn update(self, writes: Vec<Write>) -> Self {
        let (mut rows, mut changes) = (Vec::new(), Vec::new());
        let mut votes = vec![0.0; self.pointers.len() * SLOTS];
        let top = |question: usize| row(&self.pointers, question, Slot::Top);
        (0..self.pointers.len()).for_each(|question| votes[top(question)] = 1.0);
        for Write { slot, questions, weight, map } in writes {
            for (&question, weight) in questions.iter().zip(values(weight.clone())) {
                let written = row(&self.pointers, question, slot);
                votes[top(question)] -= weight;
                votes[written] += weight;
                rows.push(written);
            }
            changes.push((map - self.read(slot, &questions)) * weight);
        }
        if changes.is_empty() {
            return self;
        }
        let rows = indices(rows, &self.maps.device());
        let maps = self.maps.select_assign(0, rows, Tensor::cat(changes, 0), Add);
        Self::new(maps, votes.chunks(SLOTS).map(|votes| largest(votes).0).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nn::layers::tensor;

    fn write(slot: Slot, weight: f32, value: f32) -> Write {
        let single = |number| tensor(vec![number], [1, 1], &Device::flex());
        Write { slot, questions: vec![1], weight: single(weight), map: single(value) }
    }

    #[test]
    fn modules_blend_by_their_weights_and_leave_other_questions_alone() {
        let top_two =
            |stack: &Stack| [Slot::Top, Slot::Under].map(|it| values(stack.read(it, &[0, 1])));
        let stack = Stack::empty(2, 1, &Device::flex()).update(vec![write(Slot::Above, 1.0, 8.0)]);
        let stack = stack.update(vec![write(Slot::Above, 0.75, 4.0), write(Slot::Top, 0.25, 12.0)]);
        assert_eq!(top_two(&stack), [[0.0, 3.0], [0.0, 9.0]]);
        assert_eq!(
            top_two(&stack.update(vec![write(Slot::Under, 1.0, 5.0)])),
            [[0.0, 5.0], [0.0, 0.0]]
        );
    }
}
