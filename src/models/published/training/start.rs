//! How a run of an as-published model starts: its sizes and its sampler.

use anyhow::{Result, bail, ensure};
use reasonscope_data::clevr::syllabus::Syllabus;
use serde_json::json;

use super::curriculum::Curriculum;
use super::features::Features;
use super::sampler::Sampler;
use crate::encoders::resnet::model::Depth;
use crate::published::config::Config;
use crate::stepwise::config::CapsuleConfig;
use crate::stepwise::training::start::given_questions;
use crate::training::recipe::{Flag, Recipe, Request, Start, StepwiseOptions};
use crate::weights::Provenance;

pub const fn recipe(steps: usize, start: Start) -> Recipe {
    Recipe { steps, rate: 0.003, flags: &[Flag::Stepwise, Flag::ResNet, Flag::LogitBound], start }
}

/// `config`, with the encoder, steps, capsules and ablations that were asked for.
pub fn configured(mut config: Config, request: &Request) -> Result<Config> {
    let options @ StepwiseOptions { masked_convolution, hard_mask, shared_mask, .. } =
        request.stepwise;
    ensure!(!options.no_hints, "{} has no hints to leave out", request.name);
    ensure!(
        !options.no_capsules,
        "--no-capsules is for photo; the other models have twins of their own"
    );
    config.features = if request.resnet_50 { Depth::FIFTY } else { Depth::EIGHTEEN }.channels;
    config.steps = options.reasoning_steps.unwrap_or(config.steps);
    if let Some(capsules) = &mut config.capsules {
        let types = options.capsules.unwrap_or(capsules.types);
        *capsules = CapsuleConfig { types, masked_convolution, hard_mask, shared_mask };
    } else if options.capsules.is_some() || masked_convolution || hard_mask || shared_mask {
        bail!("{0} has no capsules or masks; train {0}-caps", request.name);
    }
    config.logit_bound = request.logit_bound.unwrap_or(config.logit_bound);
    config.check()?;
    Ok(config)
}

pub fn sampler(
    request: &Request,
    provenance: &mut Provenance,
    config: &Config,
    (curriculum, has_layouts): (Curriculum, bool),
) -> Result<Sampler> {
    provenance.config = json!(config);
    let given = request.stepwise.given_questions.then(|| given_questions(request, Syllabus::Clevr));
    let given = given.transpose()?;
    let mut sampler = Sampler {
        scenes: request.scenes(provenance)?,
        features: Features::new(request, provenance)?,
        curriculum,
        layout_steps: has_layouts.then_some(config.steps),
        given: Vec::new(),
    };
    if let Some(mut questions) = given {
        provenance.recipe["given_questions"] = json!(questions.len());
        questions.retain(|(_, question)| sampler.modules(&question.program).is_some());
        ensure!(!questions.is_empty(), "the folder has no questions that fit in the model's steps");
        sampler.given = (0..sampler.scenes.len()).map(|scene| (scene, Vec::new())).collect();
        questions.into_iter().for_each(|(scene, question)| sampler.given[scene].1.push(question));
        sampler.given.retain(|(_, questions)| !questions.is_empty());
    }
    Ok(sampler)
}
