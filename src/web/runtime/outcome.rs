//! A question's answers, with what they are answers to.

use std::sync::{Arc, OnceLock};

use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::boxes::score::BoxScore;
use reasonscope_core::boxes::threshold::Heat;
use reasonscope_core::figure::Overlay;
use reasonscope_core::input::sentence::Task;
use reasonscope_core::math::largest;
use reasonscope_core::trace::{Mask, Step, Trace};
use reasonscope_data::clevr::program::Program;
use reasonscope_data::clevr::truth::{TrueAnswer, Truth};
use reasonscope_engine::experiment::Asked;
use reasonscope_engine::{EncodedImage, Engine};
use reasonscope_models::explanation::Explanation;
use reasonscope_models::inspection::diagram::Block;
use reasonscope_models::reasoner::Inspector;
use reasonscope_models::weights::CapsuleProfile;

use crate::runtime::image_cache::ModelInput;
use crate::runtime::images::Image;
use crate::state::image_source::{GroundTruth, ImageSource};
use crate::state::layout::BoxMethod;
use crate::state::models::Model;
use crate::state::run_config::RunConfig;

pub struct Outcome {
    pub config: RunConfig,
    /// The chosen model's, and then its reply in the experiment or that of the model beside it.
    pub replies: Vec<Arc<Reply>>,
}

impl Outcome {
    /// Whether it is about an image that only the photo model could make sense of, and lacks that
    /// model.
    pub fn suits_photo_model(&self) -> bool {
        self.replies[0].has_warning("unfamiliar-image")
            && self.config.source.upload().is_some()
            && !self.config.selection.has_photo_model()
    }

    pub fn has_experiment(&self) -> bool {
        !self.config.experiment.is_empty()
    }

    /// The chosen model's reply in the experiment, or else its only one.
    pub fn latest_run(&self) -> &Arc<Reply> {
        &self.replies[usize::from(self.has_experiment())]
    }

    /// The capsule types that are switched off in a reply.
    pub fn capsules_off(&self, place: usize) -> &[usize] {
        if place == 1 { &self.config.experiment.capsules_off } else { &[] }
    }
}

/// For two runs of an expression. Boxes that only moved a little are still the same objects.
pub fn finds_other_objects(before: &Trace, after: &Trace) -> bool {
    before.task == Task::Refer && !BoxScore::of(&after.boxes, &before.boxes).is_exact()
}

/// Each CLEVR model's reply to one question. The session fills this in, one model at a time.
#[derive(Clone, Default)]
pub struct AllReplies {
    pub config: RunConfig,
    /// In the registry's order. An error is the reason that a model has no reply.
    pub replies: Vec<Result<Arc<Reply>, String>>,
}

pub struct Reply {
    pub model: Model,
    pub title: &'static str,
    pub image: Image,
    pub encoded: EncodedImage,
    pub trace: Trace,
    pub asked: Asked,
    pub inspector: Option<Arc<dyn Inspector>>,
    pub truth: GroundTruth,
    /// If its answer is wrong: an object that it could not have seen.
    pub hidden_object: Option<String>,
    /// One for each step, up to the last that does something.
    pub explanations: Vec<Explanation>,
    pub capsule_profile: Option<Arc<CapsuleProfile>>,
    /// Each step's enlarged attention, kept so that the sliders need only threshold it.
    heats: Vec<OnceLock<Heat>>,
    /// Each step's diagram, once it has been asked for.
    pub(super) diagrams: Vec<OnceLock<Result<Vec<Block>, String>>>,
}

impl Reply {
    pub fn new(
        model: Model,
        engine: &Engine,
        ModelInput { image, encoded }: ModelInput,
        trace: Trace,
        asked: Asked,
    ) -> Self {
        let steps = 0..trace.working_steps().len();
        Self {
            model,
            title: model.title,
            heats: steps.clone().map(|_| OnceLock::new()).collect(),
            diagrams: steps.clone().map(|_| OnceLock::new()).collect(),
            truth: GroundTruth::default(),
            hidden_object: None,
            explanations: steps.map(|step| engine.reasoner().explain(&trace, step)).collect(),
            capsule_profile: engine.capsule_profile(),
            image,
            encoded,
            trace,
            asked,
            inspector: engine.reasoner().inspector(),
        }
    }

    pub fn judged_by(mut self, truth: GroundTruth, source: &ImageSource) -> Self {
        self.truth = truth;
        self.hidden_object =
            (self.is_right() == Some(false)).then(|| source.hidden_object()).flatten();
        self
    }

    pub fn program(&self) -> Option<&Program> {
        self.asked.parsed.as_ref().map(|parsed| &parsed.program)
    }

    /// Its confidence then means nothing, so the page does not show it.
    pub fn is_a_guess(&self) -> bool {
        let is_unsure = ["low-confidence", "not-one-object"].iter().any(|it| self.has_warning(it));
        self.misses_the_question()
            || (is_unsure && self.model.capabilities.reads_photos)
            || ["unfamiliar-image", "foreign-thing"].iter().any(|kind| self.has_warning(kind))
    }

    /// It skipped a word that may matter, or was never taught this kind of question.
    pub fn misses_the_question(&self) -> bool {
        self.has_warning("unfamiliar-question") || self.has_warning("unknown-word")
    }

    fn has_warning(&self, kind: &str) -> bool {
        self.trace.warnings.iter().any(|warning| warning.kind == kind)
    }

    /// The step's module, with its argument or else the word that it reads most.
    pub fn step_in_words(&self, index: usize) -> String {
        let step = self.step(index);
        let word = &self.trace.words[largest(&step.word_attention).0];
        match &step.argument[..] {
            "" if step.reads_words && self.program().is_none() => {
                format!("{} “{word}”", step.short_name())
            }
            argument => format!("{} {argument}", step.short_name()),
        }
    }

    pub fn true_answer(&self) -> Option<&TrueAnswer> {
        match &self.truth.judgement.as_ref()?.truth {
            Truth::Known(answer) => Some(answer),
            _ => None,
        }
    }

    /// An expression must find the right objects, however their boxes are then drawn.
    pub fn is_right(&self) -> Option<bool> {
        let finds_them =
            || self.score(self.last_step(), BoxMethod::default()).is_none_or(|it| it.is_exact());
        Some(
            self.true_answer()?.accepts(&self.trace.answer)
                && (self.trace.task != Task::Refer || finds_them()),
        )
    }

    /// A program's other steps read an answer off objects, and select none.
    pub fn forceable_steps(&self) -> Vec<usize> {
        let nodes = self.program().map(Program::nodes).unwrap_or_default();
        let selects = |step: &usize| nodes.get(*step).is_none_or(|node| !node.function.answers());
        (0..=self.last_step()).filter(selects).collect()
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
            .boxes(thresholding, self.encoded.state.framing),
            None if index == self.last_step() => self.trace.boxes.clone(),
            None => self.step(index).boxes.clone(),
        }
    }

    fn true_boxes(&self, index: usize) -> Option<&[Bounds]> {
        self.truth.boxes.as_deref().filter(|_| self.trace.is_about_evidence(index))
    }

    /// For a model that draws masks of its own.
    pub fn true_mask(&self) -> Option<&Mask> {
        self.truth.mask.as_ref().filter(|_| self.step(0).mask.is_some())
    }

    pub fn score(&self, index: usize, method: BoxMethod) -> Option<BoxScore> {
        Some(BoxScore::of(&self.boxes(index, method), self.true_boxes(index)?))
    }

    /// An `<svg>` to lay over the image. `id` must be unique in the page.
    pub fn overlay(&self, id: &str, index: usize, method: BoxMethod) -> String {
        let ([width, height], marks) =
            (self.encoded.state.framing.size, self.marks(id, index, method));
        format!(r#"<svg viewBox="0 0 {width} {height}" aria-hidden="true">{marks}</svg>"#)
    }

    /// What is inside that `<svg>`.
    pub fn marks(&self, id: &str, index: usize, method: BoxMethod) -> String {
        let overlay = Overlay {
            size: self.encoded.state.framing.size,
            frame: self.trace.frame,
            step: self.step(index),
            thresholding: method.thresholding(self.model),
            mask: self.trace.mask.as_ref().filter(|_| index >= self.last_step()),
            true_mask: self.true_mask().filter(|_| index >= self.last_step()),
            foreign: &self.trace.foreign,
            predicted: &self.boxes(index, method),
            // On an earlier step, the answer's true boxes would look like a miss.
            truth: self.true_boxes(index).filter(|_| index >= self.last_step()).unwrap_or_default(),
        };
        overlay.svg(id)
    }

    /// As `ask --json` would print it, with these boxes.
    pub fn trace_with(&self, method: BoxMethod) -> Trace {
        let mut trace = self.trace.clone();
        if let Some(thresholding) = method.thresholding(self.model) {
            thresholding.redraw_boxes(&mut trace, self.encoded.state.framing);
        }
        trace
    }
}
