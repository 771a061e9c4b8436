//! Puts a question to a model. The scene is consulted only afterwards, for the ground truth that
//! stands beside each reply.

use anyhow::{Context, Result, anyhow, bail};
use reasonscope_core::input::sentence::{Sentence, Task};
use reasonscope_core::input::vocabulary::TOKENS;
use reasonscope_data::clevr::parsed_query::ParsedQuery;
use reasonscope_engine::{EncodedImage, Engine};
use reasonscope_models::reasoner::{self, Interventions, Query};

use crate::runtime::image_cache::ModelInput;
use crate::runtime::loaded_models::LoadedModels;
use crate::runtime::outcome::{Asked, Reply, finds_other_objects};
use crate::state::experiment::{Edit, Experiment, Misfit, edited};
use crate::state::gallery::suggested_query;
use crate::state::models::Model;
use crate::state::run_config::RunConfig;

/// Each try runs the network once.
const CONTRAST_TRIES: usize = 60;

/// The reply without the experiment.
pub async fn plain(
    config: &RunConfig,
    model: Model,
    input: ModelInput,
    loaded: &LoadedModels,
) -> Result<Reply> {
    let (engine, text, task) = (loaded.running(model)?, &config.question, config.task());
    let parsed = engine.reasoner().parse(text, task).await?;
    let trace = if task == Task::Refer && !model.capabilities.refers {
        engine.ask(&input.encoded, text).await?
    } else {
        let query = Query::new(text, task, parsed.as_ref());
        engine.run(&input.encoded, query, &Interventions::default()).await?
    };
    let asked =
        Asked { text: text.clone(), parsed: parsed.clone(), changes: Interventions::default() };
    let parsed = match parsed {
        None if task == Task::Answer && !model.capabilities.reads_photos => {
            parse_for_truth(config, loaded).await
        }
        parsed => parsed,
    };
    let truth = config.source.truth(parsed.as_ref());
    Ok(Reply::new(model, engine, input, trace, asked).judged_by(truth, &config.source))
}

/// Runs the network again with the experiment's changes. `input` is of the covered image, if there
/// are covers. The reply is judged by the original's truth, unless its program was edited.
pub async fn experimental(
    config: &RunConfig,
    engine: &Engine,
    input: ModelInput,
    original: &Reply,
) -> Result<Reply> {
    let (model, experiment) = (original.model, &config.experiment);
    let changes = interventions(experiment, engine, [&original.encoded, &input.encoded])?;
    let text = experiment.shortened(&original.trace.words).context(Misfit::Words)?;
    let (task, edits) = (original.trace.task, &experiment.edits);

    let parsed = match engine.reasoner().parse(&text, config.task()).await? {
        Some(parsed) => Some(edited(&parsed, edits).context(Misfit::Edits)?),
        None if edits.is_empty() => None,
        None => {
            return Err(anyhow!("{} has no program to edit", model.title).context(Misfit::Edits));
        }
    };
    let trace =
        engine.run(&input.encoded, Query::new(&text, task, parsed.as_ref()), &changes).await?;
    if let Some(force) = experiment.force.filter(|force| force.step >= trace.steps.len()) {
        return Err(anyhow!("there is no step {} to force", force.step + 1).context(Misfit::Force));
    }
    let asked = Asked { text, parsed: parsed.clone(), changes };
    let mut reply = Reply::new(model, engine, input, trace, asked);
    reply.title = if experiment.only_edits() { "The edited program" } else { "The experiment" };
    let truth = match edits.is_empty() {
        true => original.truth.clone(),
        false => config.source.truth(parsed.as_ref()),
    };
    Ok(reply.judged_by(truth, &config.source))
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
        changes.guided_by = Some(sentence.tokens(TOKENS));
    }
    engine.check_interventions(image, &changes).context(Misfit::Guidance)?;
    Ok(changes)
}

/// An edit after which the model still finds what the program speaks of, and gives another result.
pub async fn find_contrast(
    config: &RunConfig,
    engine: &Engine,
    image: &EncodedImage,
) -> Result<Edit> {
    let (text, task) = (&config.question, config.task());
    let parsed = engine.reasoner().parse(text, task).await?;
    let parsed = parsed.with_context(|| format!("{} has no program to edit", engine.title()))?;
    let run = async |parsed: &ParsedQuery| {
        engine.run(image, Query::new(text, task, Some(parsed)), &Interventions::default()).await
    };
    let original = run(&parsed).await?;
    let edits = (0..original.steps.len()).flat_map(|node| {
        let alternatives = parsed.program.alternatives(node).into_iter();
        alternatives.map(move |function| Edit { node, argument: function.argument_text() })
    });
    let changes = edits.filter(|edit| edit.argument != original.steps[edit.node].argument);
    for edit in changes.take(CONTRAST_TRIES) {
        let trace = run(&edited(&parsed, std::slice::from_ref(&edit))?).await?;
        let is_sound = trace.warnings.iter().all(|warning| original.warnings.contains(warning));
        if is_sound && (trace.answer != original.answer || finds_other_objects(&original, &trace)) {
            return Ok(edit);
        }
    }
    bail!("no change of one argument was found that gives another result")
}

async fn parse_for_truth(config: &RunConfig, loaded: &LoadedModels) -> Option<ParsedQuery> {
    config.source.scene()?;
    if let Some(parsed) = suggested_query(&config.question) {
        return Some(parsed);
    }
    loaded.generator()?.read(Sentence::parse(&config.question).ok()?, Task::Answer).await.ok()
}
