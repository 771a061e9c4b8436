//! Everything that decides what the networks compute.

use anyhow::Result;
use reasonscope_core::input::sentence::{Sentence, Task};
use reasonscope_engine::experiment::{Experiment, Misfit};
use reasonscope_models::registry::{default_model, relative};

use crate::state::image_source::{GENERAL_QUESTIONS, ImageSource};
use crate::state::models::{Model, photo_model};
use crate::state::{gallery, samples};

#[derive(Clone, PartialEq)]
pub struct RunConfig {
    pub source: ImageSource,
    /// As typed.
    pub question: String,
    /// None leaves it to the model.
    pub task: Option<Task>,
    pub selection: ModelSelection,
    /// Its run stands where a second model's would.
    pub experiment: Experiment,
}

/// The model to ask, and another to show beside it.
#[derive(Clone, Copy, PartialEq)]
pub struct ModelSelection {
    pub model: Model,
    pub versus: Option<Model>,
}

impl ModelSelection {
    pub fn only(model: Model) -> Self {
        Self { model, versus: None }
    }

    /// No model stands beside itself.
    pub fn beside(self, versus: Option<Model>) -> Self {
        Self { versus: versus.filter(|second| *second != self.model), ..self }
    }

    pub fn has_photo_model(self) -> bool {
        self.models().iter().any(|model| model.capabilities.reads_photos)
    }

    pub fn models(self) -> Vec<Model> {
        [self.model].into_iter().chain(self.versus).collect()
    }

    pub fn without_photo_model(self) -> Self {
        let mut others = self.models().into_iter().filter(|model| !model.capabilities.reads_photos);
        Self { model: others.next().unwrap_or_else(default_model), versus: others.next() }
    }

    /// Each model's coached relative.
    pub fn coached(self) -> Self {
        let coached = |model: Model| relative(model, false).unwrap_or(model);
        Self::only(coached(self.model)).beside(self.versus.map(coached))
    }

    /// Choosing the model that stands second swaps the two.
    pub fn led_by(self, model: Model) -> Self {
        Self {
            model,
            versus: self.versus.map(|second| if second == model { self.model } else { second }),
        }
    }
}

impl Default for RunConfig {
    fn default() -> Self {
        Self::about(ImageSource::Gallery(0))
    }
}

/// Each change keeps the parts of the experiment that still mean what they did.
impl RunConfig {
    pub fn about(source: ImageSource) -> Self {
        Self {
            question: source.suggestions()[0].to_owned(),
            selection: ModelSelection::only(
                source.sample().map_or(default_model(), |_| photo_model()),
            ),
            source,
            task: None,
            experiment: Experiment::default(),
        }
    }

    /// The models on show. An experiment takes the second one's place.
    pub fn running(&self) -> ModelSelection {
        self.selection.beside(self.selection.versus.filter(|_| self.experiment.is_empty()))
    }

    /// The same question, put to one model with no experiment.
    pub fn with_only(&self, model: Model) -> Self {
        let (selection, experiment) = (ModelSelection::only(model), Experiment::default());
        Self { selection, experiment, ..self.clone() }
    }

    pub fn has_two_runs(&self) -> bool {
        self.selection.versus.is_some() || !self.experiment.is_empty()
    }

    pub fn task(&self) -> Task {
        self.task.unwrap_or_else(|| (self.selection.model.capabilities.task_of)(&self.question))
    }

    pub fn suggestions(&self) -> Vec<&'static str> {
        let is_own_photo =
            self.selection.model.capabilities.reads_photos && self.source.upload().is_some();
        if is_own_photo { samples::GENERAL_QUESTIONS.into() } else { self.source.suggestions() }
    }

    pub fn is_suggested_for_clevr(&self) -> bool {
        GENERAL_QUESTIONS.contains(&&*self.question) || gallery::is_suggested(&self.question)
    }

    /// Whether the two put the same question about the same image, to whichever models.
    pub fn has_query_of(&self, other: &Self) -> bool {
        (&self.source, &self.question, self.task) == (&other.source, &other.question, other.task)
    }

    /// Whether the two need the same weights and the same images encoded.
    pub fn has_inputs_of(&self, other: &Self) -> bool {
        self.source.has_pixels_of(&other.source)
            && self.running() == other.running()
            && self.experiment.covers == other.experiment.covers
    }

    pub fn show(&mut self, source: ImageSource) {
        if !source.has_pixels_of(&self.source) {
            (self.experiment.covers, self.experiment.force) = Default::default();
            // The page's own images bring a model that suits them.
            match source {
                ImageSource::Sample(_) if self.selection.has_photo_model() => {}
                ImageSource::Sample(_) => self.choose(ModelSelection::only(photo_model())),
                ImageSource::Gallery(_) | ImageSource::Edited(_) => {
                    self.choose(self.selection.without_photo_model())
                }
                ImageSource::Upload(..) => self.leave_suggestion(),
            }
        }
        self.source = source;
    }

    /// A question that came with one of the page's own images does not fit an upload, nor does a sample
    /// photo's model, which would need its download.
    fn leave_suggestion(&mut self) {
        if self.source.sample().is_some() {
            self.choose(self.selection.without_photo_model());
        }
        let has_its_own = matches!(self.source, ImageSource::Gallery(_) | ImageSource::Sample(_));
        if has_its_own && self.source.suggestions().contains(&&*self.question) {
            let for_photos = self.selection.model.capabilities.reads_photos;
            let general = if for_photos { samples::GENERAL_QUESTIONS } else { GENERAL_QUESTIONS };
            self.ask(general[0].to_owned(), None).expect("a suggestion can be asked");
        }
    }

    pub fn ask(&mut self, question: String, task: Option<Task>) -> Result<()> {
        Sentence::parse(&question)?;
        let Experiment { dropped_words, force, edits, .. } = &mut self.experiment;
        (*dropped_words, *force, *edits) = Default::default();
        (self.question, self.task) = (question, task);
        Ok(())
    }

    pub fn choose(&mut self, selection: ModelSelection) {
        let experiment = &mut self.experiment;
        if selection.versus != self.selection.versus {
            *experiment = Experiment::default();
        }
        if selection.model != self.selection.model {
            (experiment.capsules_off, experiment.force) = Default::default();
        }
        if selection.model != self.selection.model && !selection.model.capabilities.refers {
            self.task = None;
        }
        if !selection.model.capabilities.runs_programs {
            experiment.edits.clear();
        }
        if !selection.model.capabilities.is_guided {
            experiment.leave_out(Misfit::Guidance);
        }
        self.selection = selection;
    }
}
