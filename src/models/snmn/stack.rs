//! The differentiable stack of attention maps (Hu et al. 2018).
//!
//! Every module runs at every step, and the next stack is the average of theirs, weighted by the
//! controller. The pointer then snaps to its likeliest slot.

use burn::prelude::*;
use reasonscope_core::math::largest;

use crate::nn::layers::{indices, values};
use crate::recording::record;

/// Slot 0 is a dummy. CLEVR's programs need two more; one is to spare.
pub const SLOTS: usize = 4;

/// What the modules with one effect on the pointer would write.
pub struct Write {
    /// `[images, questions, 1]`: their total weight.
    pub weight: Tensor<3>,
    /// `[images, questions, cells]`: their maps, already weighted.
    pub map: Tensor<3>,
}

#[derive(Clone)]
pub struct Stack {
    /// `[images, questions, SLOTS, cells]`
    maps: Tensor<4>,
    /// `[images, questions, SLOTS, 1]`, one-hot.
    pointer: Tensor<4>,
}

impl Stack {
    pub fn new([images, questions, cells]: [usize; 3], device: &Device) -> Self {
        let at_bottom = Tensor::<2>::eye(SLOTS, device).narrow(1, 0, 1).unsqueeze::<4>();
        Self {
            maps: Tensor::zeros([images, questions, SLOTS, cells], device),
            pointer: at_bottom.expand([images, questions, SLOTS, 1]),
        }
    }

    /// `[images, questions, cells]`
    pub fn top(&self) -> Tensor<3> {
        self.read(self.pointer.clone())
    }

    pub fn under_top(&self) -> Tensor<3> {
        self.read(self.moved(-1))
    }

    /// For one question: each slot's map, and the slot that is the top.
    pub fn contents(&self) -> (Vec<Vec<f32>>, usize) {
        let slots = self.maps.clone().split(1, 2).into_iter().map(values);
        (slots.collect(), largest(&values(self.pointer.clone())).0)
    }

    pub fn record(&self) {
        record("step.#.stack", &self.maps);
        record("step.#.pointer", &self.pointer);
    }

    pub fn replace_top(&mut self, map: Tensor<3>) {
        let change = (map.unsqueeze_dim(2) - self.maps.clone()) * self.pointer.clone();
        self.maps = self.maps.clone() + change;
    }

    fn read(&self, pointer: Tensor<4>) -> Tensor<3> {
        (self.maps.clone() * pointer).sum_dim(2).squeeze_dim(2)
    }

    /// The pointer moved by a slot. It stops at both ends.
    fn moved(&self, by: isize) -> Tensor<4> {
        let device = self.pointer.device();
        let targets = (0..SLOTS).map(|slot| slot.saturating_add_signed(by).min(SLOTS - 1));
        let shift = Tensor::<2>::eye(SLOTS, &device).select(0, indices(targets, &device));
        self.pointer
            .clone()
            .reshape([-1, SLOTS as isize])
            .matmul(shift)
            .reshape(self.pointer.dims())
    }

    /// `push` is from modules that add a map, `replace` from those that change the top one, and
    /// `merge` from those that make one of two. The remaining weight leaves the stack as it is.
    pub fn update(self, push: Write, replace: Write, merge: Write) -> Self {
        let (mut maps, mut pointer) = (self.maps.clone(), self.pointer.clone());
        for (write, slot) in
            [(push, self.moved(1)), (replace, self.pointer.clone()), (merge, self.moved(-1))]
        {
            let weight = write.weight.unsqueeze_dim::<4>(3);
            maps = maps
                + (write.map.unsqueeze_dim(2) - self.maps.clone() * weight.clone()) * slot.clone();
            pointer = pointer + (slot - self.pointer.clone()) * weight.detach();
        }
        let likeliest = pointer.clone().argmax(2);
        let slots =
            Tensor::<1, Int>::arange(0..SLOTS as i64, &maps.device()).reshape([1, 1, SLOTS, 1]);
        Self {
            maps,
            pointer: likeliest.expand(pointer.dims()).equal(slots.expand(pointer.dims())).float(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nn::layers::tensor;

    fn write(weight: f32, value: f32) -> Write {
        let single = |number| tensor(vec![number], [1, 1, 1], &Device::flex());
        Write { weight: single(weight), map: single(weight * value) }
    }

    #[test]
    fn modules_blend_by_their_weights() {
        let none = || write(0.0, 0.0);
        let stack = Stack::new([1, 1, 1], &Device::flex()).update(write(1.0, 8.0), none(), none());
        let stack = stack.update(write(0.75, 4.0), write(0.25, 12.0), none());
        assert_eq!((values(stack.top()), values(stack.under_top())), (vec![3.0], vec![9.0]));
        let stack = stack.update(none(), none(), write(1.0, 5.0));
        assert_eq!((values(stack.top()), values(stack.under_top())), (vec![5.0], vec![0.0]));
    }
}
