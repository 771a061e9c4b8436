//! A question's answers, with what they are answers to.

use std::sync::{Arc, OnceLock};

use super::gallery::Truth;
use super::state::{BoxMethod, Image};
use crate::engine::Sight;
use crate::grounding::threshold::Heat;
use crate::models::config::Model;
use crate::trace::{Step, Trace};
use crate::world::bounds::Bounds;

pub struct Outcome {
    pub image: Image,
    pub question: String,
    /// The chosen model's, and then that of the model beside it.
    pub replies: Vec<Arc<Reply>>,
    pub truth: Option<Truth>,
}

impl Outcome {
    pub fn true_boxes(&self) -> &[Bounds] {
        self.truth.as_ref().map_or(&[], |truth| &truth.boxes)
    }
}

pub struct Reply {
    pub model: Model,
    pub trace: Trace,
    pub sight: Arc<Sight>,
    /// Each step's enlarged attention, kept so that the sliders need only threshold it.
    heats: Vec<OnceLock<Heat>>,
}

impl Reply {
    pub fn new(model: Model, trace: Trace, sight: Arc<Sight>) -> Self {
        Self { heats: trace.steps.iter().map(|_| OnceLock::new()).collect(), model, trace, sight }
    }

    pub fn last_step(&self) -> usize {
        self.trace.working_steps().len() - 1
    }

    /// A model that has finished stays at its last step.
    pub fn step(&self, index: usize) -> &Step {
        &self.trace.steps[index.min(self.last_step())]
    }

    /// A step's boxes. The last step's are the ones that the answer rests on.
    pub fn boxes(&self, index: usize, method: BoxMethod) -> Vec<Bounds> {
        let index = index.min(self.last_step());
        match method.thresholding(self.model) {
            Some(thresholding) => (self.heats[index]
                .get_or_init(|| Heat::new(&self.step(index).attention)))
            .boxes(thresholding, self.sight.view.size),
            None if index == self.last_step() => self.trace.boxes.clone(),
            None => self.step(index).boxes.clone(),
        }
    }
}
