//! What the visitor has asked, and how the chosen models' replies to it come together.

use std::sync::Arc;

use anyhow::Result;

use super::edits::{Edit, edited};
use super::gallery::{self, GroundTruth};
use super::link::Source;
use super::networks::Networks;
use super::outcome::Reply;
use crate::engine::{Engine, Reading, Sight};
use crate::input::sentence::{Sentence, Task};

#[derive(Clone, PartialEq)]
pub struct Inquiry {
    pub text: String,
    /// None leaves it to [`Task::of`].
    pub task: Option<Task>,
    pub edits: Vec<Edit>,
}

impl Inquiry {
    pub fn new(text: String, task: Option<Task>) -> Self {
        Self { text, task, edits: Vec::new() }
    }

    fn task(&self) -> Task {
        self.task.unwrap_or_else(|| Task::of(&self.text))
    }

    pub async fn read_by(&self, engine: &Engine) -> Result<Reading> {
        engine.reader()?.read(Sentence::parse(&self.text)?, self.task()).await
    }

    /// A model's reply and, if it runs programs and there are edits, its reply to the edited one.
    /// The scene is consulted only afterwards, for the truth that stands beside each.
    pub async fn put_to(
        &self,
        engine: &Engine,
        sight: &Arc<Sight>,
        source: Source,
        networks: &Networks,
    ) -> Result<Vec<Reply>> {
        let reply = |trace, program, truth| {
            Reply::new(engine.model, trace, Arc::clone(sight), program, truth)
        };
        if !engine.model.runs_programs() {
            let trace = match self.task() {
                Task::Answer => engine.ask_as(sight, &self.text, Task::Answer).await?,
                Task::Refer => engine.ask(sight, &self.text).await?,
            };
            return Ok(vec![reply(
                trace,
                None,
                self.truth_without_program(source, networks).await,
            )]);
        }
        let reading = self.read_by(engine).await?;
        let twin = (!self.edits.is_empty()).then(|| edited(&reading, &self.edits)).transpose()?;
        let mut replies = Vec::new();
        for reading in [reading].into_iter().chain(twin) {
            let trace = engine.run(sight, &reading).await?;
            let truth = source.scene().map(|scene| gallery::truth(scene, &reading));
            replies.push(reply(trace, Some(reading.program), truth));
        }
        if let [original, twin] = &mut replies[..] {
            (original.title, twin.title) = ("The program as read", "The edited program");
        }
        Ok(replies)
    }

    /// Whether the truth for a model that writes no program needs the program generator.
    pub fn needs_reader(&self, source: Source) -> bool {
        let is_typed = |scene| gallery::suggested_reading(scene, &self.text).is_none();
        self.task() == Task::Answer && source.scene().is_some_and(is_typed)
    }

    async fn truth_without_program(
        &self,
        source: Source,
        networks: &Networks,
    ) -> Option<GroundTruth> {
        let scene = source.scene().filter(|_| self.task() == Task::Answer)?;
        let reading = match gallery::suggested_reading(scene, &self.text) {
            Some(reading) => reading,
            None => networks
                .reader()?
                .read(Sentence::parse(&self.text).ok()?, Task::Answer)
                .await
                .ok()?,
        };
        Some(gallery::truth(scene, &reading))
    }
}
