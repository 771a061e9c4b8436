//! A question's answers, with what they are answers to.

use std::sync::{Arc, OnceLock};

use super::images::Image;
use crate::classroom::layout::BoxMethod;
use crate::classroom::setup::Setup;
use crate::classroom::subject::GroundTruth;
use crate::engine::{Anatomy, Engine, Sight};
use crate::figure::Overlay;
use crate::grounding::score::BoxScore;
use crate::grounding::threshold::Heat;
use crate::models::config::Model;
use crate::trace::{Step, Trace};
use crate::world::bounds::Bounds;
use crate::world::program::Program;

pub struct Outcome {
    pub setup: Setup,
    /// The chosen model's, and then its reply in the experiment or that of the model beside it.
    pub replies: Vec<Arc<Reply>>,
}

impl Outcome {
    /// Whether it is about an image that only the photo model could make sense of, and lacks that model.
    pub fn suits_photo_model(&self) -> bool {
        let is_unfamiliar =
            self.replies[0].trace.warnings.iter().any(|warning| warning.kind == "unfamiliar-image");
        is_unfamiliar
            && self.setup.subject.upload().is_some()
            && !self.setup.lineup.models().contains(&Model::Photo)
    }

    pub fn has_experiment(&self) -> bool {
        !self.setup.experiment.is_empty()
    }
}

pub struct Reply {
    pub model: Model,
    pub title: &'static str,
    pub image: Image,
    pub sight: Arc<Sight>,
    pub trace: Trace,
    pub program: Option<Program>,
    pub truth: GroundTruth,
    pub anatomy: Anatomy,
    /// Each step's enlarged attention, kept so that the sliders need only threshold it.
    heats: Vec<OnceLock<Heat>>,
}

impl Reply {
    pub fn new(
        engine: &Engine,
        (image, sight): (Image, Arc<Sight>),
        trace: Trace,
        program: Option<Program>,
    ) -> Self {
        Self {
            model: engine.model,
            title: engine.model.title(),
            heats: trace.steps.iter().map(|_| OnceLock::new()).collect(),
            truth: GroundTruth::default(),
            anatomy: engine.anatomy(),
            image,
            sight,
            trace,
            program,
        }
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
            .boxes(thresholding, self.sight.view.framing),
            None if index == self.last_step() => self.trace.boxes.clone(),
            None => self.step(index).boxes.clone(),
        }
    }

    fn true_boxes(&self, index: usize) -> Option<&[Bounds]> {
        self.truth.boxes.as_deref().filter(|_| self.trace.is_about_evidence(index))
    }

    pub fn score(&self, index: usize, method: BoxMethod) -> Option<BoxScore> {
        Some(BoxScore::of(&self.boxes(index, method), self.true_boxes(index)?))
    }

    /// An `<svg>` to lay over the image. `id` must be unique in the page.
    pub fn overlay(&self, id: &str, index: usize, method: BoxMethod) -> String {
        let size @ [width, height] = self.sight.view.framing.size;
        let overlay = Overlay {
            size,
            frame: self.trace.frame,
            step: self.step(index),
            thresholding: method.thresholding(self.model),
            mask: self.trace.mask.as_ref().filter(|_| index >= self.last_step()),
            predicted: &self.boxes(index, method),
            truth: self.true_boxes(index).unwrap_or_default(),
        };
        format!(
            r#"<svg viewBox="0 0 {width} {height}" aria-hidden="true">{}</svg>"#,
            overlay.svg(id)
        )
    }

    /// As `ask --json` would print it, with these boxes.
    pub fn trace_with(&self, method: BoxMethod) -> Trace {
        let mut trace = self.trace.clone();
        if let Some(thresholding) = method.thresholding(self.model) {
            thresholding.redraw_boxes(&mut trace, self.sight.view.framing);
        }
        trace
    }
}
