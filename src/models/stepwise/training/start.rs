//! How a run of SNMN or MAC starts: its sizes, and its sampler.

use anyhow::{Context, Result, bail, ensure};
use reasonscope_core::input::vocabulary::QUESTION_TOKENS;
use reasonscope_data::clevr::syllabus::Syllabus;
use reasonscope_simd::capsules::CAPSULE;
use serde_json::json;

use super::examples::{Planner, TokenizedQuestion};
use super::layout::Layout;
use super::sampler::Sampler;
use crate::encoders::objects::training_grids::training_grids;
use crate::stepwise::config::{CapsuleConfig, Config, Domain};
use crate::training::recipe::{Flag, Recipe, Request, Start, StepwiseOptions, USUAL_RATE};
use crate::weights::Provenance;

pub const NO_SUCH_PRESET: &str = "the paper has MAC with 4, 6 or 12 steps, and SNMN with 9";

const EVERYDAY_CLASSIFIER: usize = 192;

pub const fn recipe(start: Start) -> Recipe {
    Recipe {
        steps: 8_000,
        rate: USUAL_RATE,
        flags: &[Flag::Stepwise, Flag::Encoder, Flag::Exercises],
        start,
    }
}

/// The sizes of the weights in `weights/`, but for their syllabus. A baseline has as many channels as its capsule twin.
pub fn shipped_widths(steps: usize, has_capsules: bool) -> Config {
    let (types, domain) = (8, Domain::default());
    Config {
        steps,
        tokens: QUESTION_TOKENS,
        embedding: 64,
        hidden: 64,
        features: domain.features,
        stem_window: 1,
        stem: if has_capsules { vec![96] } else { vec![96, types * CAPSULE] },
        capsules: has_capsules.then_some(CapsuleConfig::plain(types)),
        read: 64,
        memory: 128,
        classifier: 128,
        is_photo: false,
        syllabus: Syllabus::Clevr,
        domain,
    }
}

/// The paper's widths, over our encoder and vocabulary. `types` is C, or None without capsules.
pub fn paper_widths(steps: usize, types: Option<usize>) -> Config {
    Config {
        embedding: 300,
        hidden: 256,
        stem: vec![512, 512],
        capsules: types.map(CapsuleConfig::plain),
        read: 512,
        memory: types.map_or(512, |types| types * CAPSULE),
        classifier: 512,
        ..shipped_widths(steps, false)
    }
}

/// Small enough to learn in a browser while a class watches. It knows only CLEVR's words.
fn small_widths(has_capsules: bool) -> Config {
    let (steps, types) = (4, 4);
    Config {
        embedding: 32,
        hidden: 16,
        stem: if has_capsules { vec![32] } else { vec![32, types * CAPSULE] },
        capsules: has_capsules.then_some(CapsuleConfig::plain(types)),
        read: 32,
        memory: 32,
        classifier: 64,
        ..shipped_widths(steps, false)
    }
}

/// `config`, with the syllabus, steps, capsules and ablations that were asked for.
pub fn configured(mut config: Config, request: &Request) -> Result<Config> {
    let options @ StepwiseOptions { masked_convolution, hard_mask, shared_mask, .. } =
        request.stepwise;
    let is_small = !request.exercises.is_empty();
    if is_small {
        config = small_widths(config.capsules.is_some());
    }
    config.steps = options.reasoning_steps.unwrap_or(config.steps);
    let has_shipped_sizes = !config.is_photo && !is_small && options.preset.is_none();
    if !request.syllabus.is_clevr() && has_shipped_sizes {
        config.syllabus = request.syllabus;
        (config.tokens, config.classifier) = (request.syllabus.tokens(), EVERYDAY_CLASSIFIER);
    }
    if options.no_capsules {
        ensure!(
            config.is_photo,
            "--no-capsules is for photo; the other models have twins of their own"
        );
        config.stem.push(config.channels());
        config.capsules = None;
    }
    if let Some(capsules) = &mut config.capsules {
        let types = options.capsules.unwrap_or(capsules.types);
        *capsules = CapsuleConfig { types, masked_convolution, hard_mask, shared_mask };
    } else if options.capsules.is_some() || masked_convolution || hard_mask || shared_mask {
        ensure!(!options.no_capsules, "--no-capsules leaves no capsules or masks to set");
        bail!("{0} has no capsules or masks; train {0}-caps", request.name);
    }
    config.check()?;
    Ok(config)
}

pub fn sampler(
    request: &Request,
    provenance: &mut Provenance,
    config: &Config,
    layout: Layout,
) -> Result<Sampler> {
    provenance.config = json!(config);
    provenance.recipe["hints"] = json!(!request.stepwise.no_hints);
    let given = request.stepwise.given_questions.then(|| given_questions(request, config.syllabus));
    let given = given.transpose()?;
    let (scenes, grids) = training_grids(request, provenance)?;
    let mut sampler =
        Sampler::new(scenes, grids, config.syllabus, Planner { layout, steps: config.steps });
    if let Some(questions) = given {
        provenance.recipe["given_questions"] = json!(questions.len());
        sampler.keep_to(questions)?;
    }
    if !request.exercises.is_empty() {
        provenance.recipe["exercises"] = request.exercises.iter().map(<&str>::from).collect();
        sampler.keep_to_exercises(request.exercises);
    }
    Ok(sampler)
}

pub fn given_questions(
    request: &Request,
    syllabus: Syllabus,
) -> Result<Vec<(usize, TokenizedQuestion)>> {
    let tokenized = request.data.questions()?.into_iter().map(|(scene, record)| {
        let question = TokenizedQuestion::from_file(&record, syllabus);
        Ok((scene, question.with_context(|| format!("in the question {:?}", record.question))?))
    });
    tokenized.collect()
}
