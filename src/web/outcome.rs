//! A question's answers, with what they are answers to.

use std::sync::{Arc, OnceLock};

use super::gallery::GroundTruth;
use super::inquiry::Inquiry;
use super::state::{BoxMethod, Image};
use crate::engine::Sight;
use crate::grounding::threshold::Heat;
use crate::models::config::Model;
use crate::trace::{Step, Trace};
use crate::truth::Truth;
use crate::world::bounds::Bounds;
use crate::world::program::Program;

pub struct Outcome {
    pub image: Image,
    pub inquiry: Inquiry,
    /// The chosen model's, and then its reply to the edited program or that of the model beside it.
    pub replies: Vec<Arc<Reply>>,
}

impl Outcome {
    pub fn is_edited(&self) -> bool {
        !self.inquiry.edits.is_empty()
    }
}

pub struct Reply {
    pub model: Model,
    pub title: &'static str,
    pub trace: Trace,
    pub sight: Arc<Sight>,
    pub program: Option<Program>,
    /// None unless the scene is known.
    pub truth: Option<GroundTruth>,
    /// Each step's enlarged attention, kept so that the sliders need only threshold it.
    heats: Vec<OnceLock<Heat>>,
}

impl Reply {
    pub fn new(
        model: Model,
        trace: Trace,
        sight: Arc<Sight>,
        program: Option<Program>,
        truth: Option<GroundTruth>,
    ) -> Self {
        let heats = trace.steps.iter().map(|_| OnceLock::new()).collect();
        Self { heats, model, title: model.title(), trace, sight, program, truth }
    }

    pub fn true_boxes(&self) -> Option<&[Bounds]> {
        let known = self.truth.as_ref().filter(|truth| matches!(truth.truth, Truth::Known { .. }));
        known.map(|truth| &truth.boxes[..])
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
