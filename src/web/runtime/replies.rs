//! Puts a question to a model. The scene is consulted only afterwards, for the ground truth that
//! stands beside each reply.

use anyhow::{Context, Result, bail};
use reasonscope_core::input::sentence::Task;
use reasonscope_data::clevr::parsed_query::ParsedQuery;
use reasonscope_data::clevr::reading::judge;
use reasonscope_data::clevr::truth::{Judgement, Truth};
use reasonscope_engine::experiment::{Asked, Edit, edited};
use reasonscope_engine::{EncodedImage, Engine};
use reasonscope_models::reasoner::{Interventions, Query};

use crate::runtime::image_cache::ModelInput;
use crate::runtime::loaded_models::LoadedModels;
use crate::runtime::outcome::{Reply, finds_other_objects};
use crate::state::models::Model;
use crate::state::run_config::RunConfig;

/// Each try runs the network once.
const CONTRAST_TRIES: usize = 60;
const OTHER_WORDS: &str = "a model for photographs has its own names for things";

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
    let asked = Asked { text: text.clone(), parsed, changes: Interventions::default() };
    let truth = config.source.truth(|scene| match model.capabilities.reads_photos {
        true => Judgement { reading: None, truth: Truth::Doubtful(OTHER_WORDS.into()) },
        false => judge(text, trace.task, scene),
    });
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
    let images = [&original.encoded, &input.encoded];
    let (trace, asked) = experiment.run(engine, images, &original.trace).await?;
    let edited = asked.parsed.clone().filter(|_| !experiment.edits.is_empty());
    let mut reply = Reply::new(model, engine, input, trace, asked);
    reply.title = if experiment.only_edits() { "The edited program" } else { "The experiment" };
    let truth = match edited {
        Some(edited) => config.source.truth(|scene| Judgement::of_program(&edited.program, scene)),
        None => original.truth.clone(),
    };
    Ok(reply.judged_by(truth, &config.source))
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
