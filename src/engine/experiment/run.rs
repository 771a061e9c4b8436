//! Carries out an experiment.

use anyhow::{Context, Result, anyhow};
use reasonscope_core::input::sentence::Sentence;
use reasonscope_core::trace::Trace;
use reasonscope_data::clevr::parsed_query::ParsedQuery;
use reasonscope_models::reasoner::{self, Interventions, Query};

use super::changes::{Experiment, Misfit, edited};
use crate::engine::{EncodedImage, Engine};

/// What a model was given, besides the image.
pub struct Asked {
    pub text: String,
    pub parsed: Option<ParsedQuery>,
    pub changes: Interventions,
}

impl Experiment {
    /// `images` are the one of the `original` run, and the same with its covers.
    pub async fn run(
        &self,
        engine: &Engine,
        images: [&EncodedImage; 2],
        original: &Trace,
    ) -> Result<(Trace, Asked)> {
        let changes = interventions(self, engine, images)?;
        let text = self.shortened(&original.words).context(Misfit::Words)?;
        let parsed = match engine.reasoner().parse(&text, original.task).await? {
            Some(parsed) => Some(edited(&parsed, &self.edits).context(Misfit::Edits)?),
            None if self.edits.is_empty() => None,
            None => {
                let title = engine.title();
                return Err(anyhow!("{title} has no program to edit").context(Misfit::Edits));
            }
        };
        let query = Query::new(&text, original.task, parsed.as_ref());
        let trace = engine.run(images[1], query, &changes).await?;
        if let Some(force) = self.force.filter(|force| force.step >= trace.steps.len()) {
            let number = force.step + 1;
            return Err(anyhow!("there is no step {number} to force").context(Misfit::Force));
        }
        Ok((trace, Asked { text, parsed, changes }))
    }
}

/// The parts of an experiment that the model itself carries out.
fn interventions(
    experiment: &Experiment,
    engine: &Engine,
    [original, image]: [&EncodedImage; 2],
) -> Result<Interventions> {
    let objects = [original, image].map(|it| &it.state.objects[..]);
    let force = experiment.force.map(|force| {
        force.object_among(objects).map(|object| reasoner::Force { step: force.step, object })
    });
    let mut changes = Interventions::new(
        experiment.capsules_off.clone(),
        force.transpose().context(Misfit::Force)?,
    );
    engine.check_interventions(image, &changes).context(Misfit::Capsules)?;
    changes.without_guidance = experiment.without_guidance;
    if !experiment.guided_by.is_empty() {
        let sentence = Sentence::parse(&experiment.guided_by).context(Misfit::Guidance)?;
        changes.guided_by = Some(sentence);
    }
    engine.check_interventions(image, &changes).context(Misfit::Guidance)?;
    Ok(changes)
}
