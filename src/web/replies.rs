//! Puts a set-up to the networks. A scene is consulted only afterwards, for the truth that stands
//! beside each reply.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

use super::images::Image;
use super::networks::Networks;
use super::outcome::Reply;
use super::photo::{self, PhotoWait};
use crate::classroom::experiment::{Edit, Experiment, Misfit, edited};
use crate::classroom::gallery::suggested_reading;
use crate::classroom::setup::Setup;
use crate::engine::{Engine, Reading, Sight, View};
use crate::input::framing::Framing;
use crate::input::sentence::{Sentence, Task};
use crate::models::config::Model;
use crate::models::weights::Weights;
use crate::trace::Trace;
use crate::world::bounds::Bounds;

/// Each try runs the network once.
const CONTRAST_TRIES: usize = 60;

/// An image, and what the networks have made of it so far.
pub struct Looks {
    pub image: Image,
    view: Option<View>,
    sights: HashMap<Model, Arc<Sight>>,
    covered: Option<Box<(Vec<Bounds>, Looks)>>,
}

impl Looks {
    pub fn at(image: Image) -> Self {
        Self { image, view: None, sights: HashMap::new(), covered: None }
    }

    /// `stored` is a sample photo's encoding.
    pub async fn by(
        &mut self,
        engine: &Engine,
        stored: Option<&Weights>,
        wait: PhotoWait,
    ) -> Result<(Image, Arc<Sight>)> {
        if !self.sights.contains_key(&engine.model) {
            let sight = match (engine.photo(), &mut self.view) {
                (Some(mind), _) => photo::see(mind, &self.image, stored, wait).await?,
                (None, Some(view)) => engine.take_in(view.clone()).await?,
                (None, unseen) => {
                    engine
                        .take_in(
                            unseen
                                .insert(engine.eye.view(&self.image.print.cut_outs).await?)
                                .clone(),
                        )
                        .await?
                }
            };
            self.sights.insert(engine.model, sight.into());
        }
        Ok((self.image.clone(), Arc::clone(&self.sights[&engine.model])))
    }

    /// The same image with parts covered. The last one is kept, since a photo takes long to read.
    pub async fn covered(&mut self, covers: &[Bounds], framing: Framing) -> Result<&mut Self> {
        self.covered.take_if(|covered| covered.0 != covers);
        Ok(match &mut self.covered {
            Some(covered) => &mut covered.1,
            none => {
                &mut none
                    .insert(Box::new((
                        covers.into(),
                        Self::at(self.image.covered(covers, framing).await?),
                    )))
                    .1
            }
        })
    }
}

/// Whether the truth for a model that writes no program needs the program generator.
pub fn needs_reader(setup: &Setup) -> bool {
    setup.task() == Task::Answer
        && setup.subject.scene().is_some()
        && suggested_reading(&setup.question).is_none()
}

pub async fn plain(
    setup: &Setup,
    engine: &Engine,
    (image, sight): (Image, Arc<Sight>),
    networks: &Networks,
) -> Result<Reply> {
    let (trace, reading) = match (engine.model.runs_programs(), setup.task()) {
        (true, _) => {
            let reading = read(engine, &setup.question, setup.task()).await?;
            (engine.run(&sight, &reading).await?, Some(reading))
        }
        (false, task) if engine.photo().is_some() => {
            (engine.ask_as(&sight, &setup.question, task).await?, None)
        }
        (false, Task::Answer) => (
            engine.ask_as(&sight, &setup.question, Task::Answer).await?,
            read_for_truth(setup, networks).await,
        ),
        (false, Task::Refer) => (engine.ask(&sight, &setup.question).await?, None),
    };
    let truth = setup.subject.truth(reading.as_ref());
    let program = reading.filter(|_| engine.model.runs_programs()).map(|reading| reading.program);
    let mut reply = Reply::new(engine, (image, sight), trace, program);
    reply.truth = truth;
    Ok(reply)
}

/// Runs the network again with the experiment's changes. `seen` is of the covered image, if there
/// are covers. The reply is judged by the original's truth, unless its program was edited.
pub async fn experimental(
    setup: &Setup,
    engine: &Engine,
    (image, seen): (Image, Arc<Sight>),
    original: &Reply,
) -> Result<Reply> {
    let Experiment { capsules_off, force, edits, .. } = &setup.experiment;
    let mut sight = Sight::clone(&seen);
    capsules_off.iter().try_for_each(|&kind| sight.switch_off_capsule(kind)).context(Misfit)?;
    if let Some(force) = force {
        sight.force(force.step, force.object(&sight).context(Misfit)?);
    }
    let text = setup.experiment.shortened(&original.trace.words).context(Misfit)?;

    let (trace, reading) = if engine.model.runs_programs() {
        let reading = edited(&read(engine, &text, setup.task()).await?, edits).context(Misfit)?;
        (engine.run(&sight, &reading).await?, Some(reading))
    } else if edits.is_empty() {
        (engine.ask_as(&sight, &text, original.trace.task).await?, None)
    } else {
        return Err(anyhow!("{} has no program to edit", engine.model.title()).context(Misfit));
    };
    if let Some(force) = force.filter(|force| force.step >= trace.steps.len()) {
        return Err(anyhow!("there is no step {} to force", force.step + 1).context(Misfit));
    }
    let program = reading.as_ref().map(|reading| reading.program.clone());
    let mut reply = Reply::new(engine, (image, sight.into()), trace, program);
    reply.title =
        if setup.experiment.only_edits() { "The edited program" } else { "The experiment" };
    reply.truth = match edits.is_empty() {
        true => original.truth.clone(),
        false => setup.subject.truth(reading.as_ref()),
    };
    Ok(reply)
}

/// An edit after which the model still finds what the program speaks of, and gives another result.
pub async fn find_contrast(setup: &Setup, engine: &Engine, sight: &Sight) -> Result<Edit> {
    let reading = read(engine, &setup.question, setup.task()).await?;
    let original = engine.run(sight, &reading).await?;
    let result = |trace: &Trace| (trace.answer.clone(), trace.mask.clone());
    let edits = (0..original.steps.len()).flat_map(|node| {
        let alternatives = reading.program.alternatives(node).into_iter();
        alternatives.map(move |function| Edit { node, argument: function.argument_text() })
    });
    let changes = edits.filter(|edit| edit.argument != original.steps[edit.node].argument);
    for edit in changes.take(CONTRAST_TRIES) {
        let trace = engine.run(sight, &edited(&reading, std::slice::from_ref(&edit))?).await?;
        let is_sound = trace.warnings.iter().all(|warning| original.warnings.contains(warning));
        if is_sound && result(&trace) != result(&original) {
            return Ok(edit);
        }
    }
    bail!("no change of one argument was found that gives another result")
}

async fn read(engine: &Engine, text: &str, task: Task) -> Result<Reading> {
    engine.reader()?.read(Sentence::parse(text)?, task).await
}

async fn read_for_truth(setup: &Setup, networks: &Networks) -> Option<Reading> {
    setup.subject.scene()?;
    match suggested_reading(&setup.question) {
        Some(reading) => Some(reading),
        None => {
            networks.reader()?.read(Sentence::parse(&setup.question).ok()?, Task::Answer).await.ok()
        }
    }
}
