//! Everything that decides what the networks compute.

use anyhow::Result;

use super::experiment::Experiment;
use super::subject::{GENERAL_QUESTIONS, Subject};
use super::{gallery, samples};
use crate::input::sentence::{Sentence, Task};
use crate::models::config::Model;

#[derive(Clone, PartialEq)]
pub struct Setup {
    pub subject: Subject,
    /// As typed.
    pub question: String,
    /// None leaves it to [`Model::task_of`].
    pub task: Option<Task>,
    pub lineup: Lineup,
    /// Its run stands where a second model's would.
    pub experiment: Experiment,
}

/// The model to ask, and another to show beside it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Lineup {
    pub model: Model,
    pub versus: Option<Model>,
}

impl Lineup {
    pub fn models(self) -> Vec<Model> {
        [self.model].into_iter().chain(self.versus).collect()
    }

    pub fn without_photo_model(self) -> Self {
        let mut others = self.models().into_iter().filter(|model| *model != Model::Photo);
        Self { model: others.next().unwrap_or_default(), versus: others.next() }
    }

    /// Choosing the model that stands second swaps the two.
    pub fn led_by(self, model: Model) -> Self {
        Self {
            model,
            versus: self.versus.map(|second| if second == model { self.model } else { second }),
        }
    }
}

impl Default for Setup {
    fn default() -> Self {
        Self::about(Subject::Gallery(0))
    }
}

/// Each change keeps the parts of the experiment that still mean what they did.
impl Setup {
    pub fn about(subject: Subject) -> Self {
        Self {
            question: subject.suggestions()[0].to_owned(),
            lineup: Lineup {
                model: subject.sample().map_or(Model::default(), |_| Model::Photo),
                versus: None,
            },
            subject,
            task: None,
            experiment: Experiment::default(),
        }
    }

    pub fn task(&self) -> Task {
        self.task.unwrap_or_else(|| self.lineup.model.task_of(&self.question))
    }

    pub fn suggestions(&self) -> Vec<&'static str> {
        let is_own_photo = self.lineup.model == Model::Photo && self.subject.upload().is_some();
        if is_own_photo { samples::GENERAL_QUESTIONS.into() } else { self.subject.suggestions() }
    }

    pub fn is_suggested_for_solids(&self) -> bool {
        GENERAL_QUESTIONS.contains(&&*self.question)
            || gallery::suggested_reading(&self.question).is_some()
    }

    /// Whether the two put the same question about the same subject, to whichever models.
    pub fn asks_as(&self, other: &Self) -> bool {
        (&self.subject, &self.question, self.task) == (&other.subject, &other.question, other.task)
    }

    pub fn show(&mut self, subject: Subject) {
        if !subject.has_pixels_of(&self.subject) {
            (self.experiment.covers, self.experiment.force) = Default::default();
            // The page's own images bring a model that suits them.
            match subject {
                Subject::Sample(_) if self.lineup.models().contains(&Model::Photo) => {}
                Subject::Sample(_) => self.choose(Lineup { model: Model::Photo, versus: None }),
                Subject::Gallery(_) | Subject::Made(_) => {
                    self.choose(self.lineup.without_photo_model())
                }
                Subject::Upload(..) => {}
            }
        }
        self.subject = subject;
    }

    pub fn ask(&mut self, question: String, task: Option<Task>) -> Result<()> {
        Sentence::parse(&question)?;
        let Experiment { dropped_words, force, edits, .. } = &mut self.experiment;
        (*dropped_words, *force, *edits) = Default::default();
        (self.question, self.task) = (question, task);
        Ok(())
    }

    pub fn choose(&mut self, lineup: Lineup) {
        let experiment = &mut self.experiment;
        if lineup.versus != self.lineup.versus {
            *experiment = Experiment::default();
        }
        if lineup.model != self.lineup.model {
            (experiment.capsules_off, experiment.force) = Default::default();
        }
        if !lineup.model.runs_programs() {
            experiment.edits.clear();
        }
        self.lineup = lineup;
    }
}
