//! Lengthens or shortens the optimiser's steps for some entries of some matrices.
//!
//! Training W = s ⊙ V through V would multiply the gradient by s on its way to the optimiser, and the
//! step by s on its way back. This does the same, and leaves the model with a plain W.

use std::collections::HashMap;

use burn::module::{ModuleMapper, ModuleVisitor, Param, ParamId};
use burn::optim::GradientsParams;
use burn::prelude::*;

/// Map the model with it after the optimiser's step.
pub struct ScaledSteps {
    scales: HashMap<ParamId, Tensor<2>>,
    before: HashMap<ParamId, Tensor<2>>,
}

impl ScaledSteps {
    pub fn new(
        scales: Vec<(ParamId, Tensor<2>)>,
        model: &impl Module,
        gradients: &mut GradientsParams,
    ) -> Self {
        let mut steps = Self { scales: HashMap::new(), before: HashMap::new() };
        for (id, scale) in scales {
            if let Some(gradient) = gradients.remove::<2>(id) {
                gradients.register(id, gradient * scale.clone());
                steps.scales.insert(id, scale);
            }
        }
        model.visit(&mut steps);
        steps
    }
}

fn matrix<const D: usize>(tensor: Tensor<D>) -> Tensor<2> {
    let shape = tensor.dims();
    tensor.inner().reshape([shape[0], shape[D - 1]])
}

impl ModuleVisitor for ScaledSteps {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        if self.scales.contains_key(&param.id) {
            self.before.insert(param.id, matrix(param.val()));
        }
    }
}

impl ModuleMapper for ScaledSteps {
    fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        let Some(before) = self.before.remove(&param.id) else { return param };
        let step = (matrix(param.val()) - before.clone()) * self.scales[&param.id].clone();
        param.map(|it| Tensor::from_inner((before + step).reshape(it.dims())).require_grad())
    }
}
