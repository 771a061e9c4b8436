//! Trains SNMN on answers and layouts, as the paper does.

use anyhow::{Result, ensure};
use burn::prelude::*;
use reasonscope_core::random::Random;

use super::model::Snmn;
use super::sizes;
use crate::published::training::curriculum::{Curriculum, FULL_MIX};
use crate::published::training::sampler::Sampler;
use crate::published::training::start::{configured, sampler};
use crate::stepwise::module_kind::MODULES;
use crate::stepwise::training::start::NO_SUCH_PRESET;
use crate::training::losses::{cross_entropy, marks, word_entropy};
use crate::training::objective::{Losses, Objective};
use crate::training::recipe::{Job, Request};
use crate::weights::Provenance;

/// Training skips a module that has less weight than this. The controller soon gives one module
/// nearly all of it, so most of the work is saved.
pub const LEAST_WEIGHT: f32 = 0.02;

const CURRICULUM: Curriculum = Curriculum { mixes: MIXES, easy_steps: 0, drills: &[] };
const MIXES: &[(usize, [f32; 9])] = &[
    (0, [60.0, 10.0, 1.0, 1.0, 1.0, 5.0, 10.0, 5.0, 5.0]),
    (500, [30.0, 30.0, 2.0, 1.0, 1.0, 6.0, 20.0, 6.0, 6.0]),
    (2500, FULL_MIX),
];

pub fn start<'a, const HAS_CAPSULES: bool>(
    request: &Request<'a>,
    provenance: &mut Provenance,
) -> Result<Job<'a>> {
    let preset = request.stepwise.preset;
    ensure!(preset.is_none_or(|steps| steps == 9), NO_SUCH_PRESET);
    let sizes = if preset.is_some() { sizes::paper } else { sizes::shipped };
    let config = configured(sizes(HAS_CAPSULES), request)?;
    let sampler = sampler(request, provenance, &config, (CURRICULUM, true))?;
    let mut init = request.initializer();
    let mut model = Snmn::new(config, &mut init);
    sampler.features.measure(&mut model.stem, &mut init);
    Ok(request.job(SnmnObjective(sampler), |_| model))
}

struct SnmnObjective(Sampler);

impl Objective for SnmnObjective {
    type Model = Snmn;
    const BATCHES_PER_STEP: usize = 2;
    const ADAM_PARAMETERS: &'static [&'static str] = &[
        "bias",
        "embedding",
        "first_query",
        "mask",
        "module_choice",
        "position",
        "readout",
        "scores",
        "shift",
        "vote_transforms",
    ];

    fn losses(
        &self,
        model: &Snmn,
        step: usize,
        random: &mut Random,
        device: &Device,
    ) -> Result<Losses> {
        let batch = self.0.batch(step, random, device);
        let cells = model.stem.forward(batch.features.clone());
        let reasoning = model.reason(cells, &batch.questions(), LEAST_WEIGHT);
        let (answer_loss, mut figures) = batch.answer_loss(reasoning.answer_logits);

        let logits = reasoning.steps.iter().map(|step| step.module_logits.clone());
        let logits = Tensor::cat(logits.collect(), 1).reshape([-1, MODULES as isize]);
        let layouts = batch.layouts.concat().into_iter().map(|module| [module as usize]);
        let (layout_loss, modules_right) = cross_entropy(logits, marks(layouts, MODULES, device));
        figures.push(("modules right", modules_right));
        figures.push((
            "word entropy",
            word_entropy(reasoning.steps[0].word_attention.clone().unsqueeze()),
        ));
        let losses = vec![("answer", answer_loss), ("layout", layout_loss)];
        Ok(Losses { losses, figures, questions: batch.words.len() })
    }
}
