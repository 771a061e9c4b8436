//! Trains MAC on answers alone, as the paper does.

use anyhow::{Result, bail};
use burn::prelude::*;
use reasonscope_core::random::Random;

use super::model::Mac;
use super::sizes;
use crate::published::training::curriculum::{Curriculum, FULL_MIX};
use crate::published::training::drill::Drill;
use crate::published::training::sampler::Sampler;
use crate::published::training::start::{configured, sampler};
use crate::stepwise::training::start::NO_SUCH_PRESET;
use crate::training::losses::word_entropy;
use crate::training::objective::{Losses, Objective};
use crate::training::recipe::{Job, Request};
use crate::weights::Provenance;
use reasonscope_data::clevr::grammar::Family;

/// In a crowded scene, even attention gives MAC almost no sign of where it should have looked.
const CURRICULUM: Curriculum = Curriculum { mixes: MIXES, easy_steps: 1500, drills: DRILLS };
const DRILLS: &[Drill] = &[
    Drill { family: Family::SameRelate, steps: [0, 1800, 3200] },
    Drill { family: Family::OneHop, steps: [16_500, 17_100, 17_700] },
];
/// MAC stays on a plateau for each skill until that skill fills much of a batch. The order matters too. If
/// it first learns to compare two objects, it reads the second one last, and no step can build on it.
const MIXES: &[(usize, [f32; 9])] = &[
    (0, ATTRIBUTES),
    (400, ATTRIBUTES),
    (600, SAME_AS),
    (2800, SAME_AS),
    (3400, RELATIONS),
    (4400, RELATIONS),
    (5200, FULL_MIX),
    // The second stage.
    (10_000, FULL_MIX),
    (10_200, HOPS),
    (14_500, HOPS),
    (16_000, FULL_MIX),
    // The third. Without it, plain MAC never joins a direction to the object that lies that way.
    (16_499, FULL_MIX),
    (16_500, ONE_HOP),
    (17_500, ONE_HOP),
    (18_000, HOPS),
    (19_200, HOPS),
    (19_900, FULL_MIX),
];
const ATTRIBUTES: [f32; 9] = [100.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
const SAME_AS: [f32; 9] = [15.0, 0.0, 0.0, 0.0, 0.0, 0.0, 85.0, 0.0, 0.0];
const RELATIONS: [f32; 9] = [5.0, 35.0, 0.0, 0.0, 0.0, 5.0, 30.0, 20.0, 5.0];
const ONE_HOP: [f32; 9] = [3.0, 70.0, 0.0, 0.0, 5.0, 3.0, 10.0, 5.0, 4.0];
const HOPS: [f32; 9] = [2.0, 16.0, 18.0, 15.0, 13.0, 11.0, 11.0, 6.0, 8.0];

pub fn start<'a, const HAS_CAPSULES: bool>(
    request: &Request<'a>,
    provenance: &mut Provenance,
) -> Result<Job<'a>> {
    let sizes = match request.stepwise.preset {
        None => sizes::shipped(HAS_CAPSULES),
        Some(steps @ (4 | 6 | 12)) => sizes::paper(steps, HAS_CAPSULES),
        Some(_) => bail!(NO_SUCH_PRESET),
    };
    let config = configured(sizes, request)?;
    let sampler = sampler(request, provenance, &config, (CURRICULUM, false))?;
    let mut init = request.initializer();
    let mut model = Mac::new(config, &mut init);
    sampler.features.measure(&mut model.stem, &mut init);
    Ok(request.job(MacObjective(sampler), |_| model))
}

struct MacObjective(Sampler);

impl Objective for MacObjective {
    type Model = Mac;
    const BATCHES_PER_STEP: usize = 2;
    const ADAM_PARAMETERS: &'static [&'static str] = &[
        "bias",
        "embedding",
        "first_memory",
        "mask",
        "position",
        "readout",
        "scores",
        "vote_transforms",
    ];

    fn losses(
        &self,
        model: &Mac,
        step: usize,
        random: &mut Random,
        device: &Device,
    ) -> Result<Losses> {
        let batch = self.0.batch(step, random, device);
        let reasoning =
            model.reason(model.stem.forward(batch.features.clone()), &batch.questions());
        let (answer_loss, mut figures) = batch.answer_loss(reasoning.answer_logits);
        figures.push((
            "word entropy",
            word_entropy(reasoning.steps[0].word_attention.clone().unsqueeze()),
        ));
        Ok(Losses { losses: vec![("answer", answer_loss)], figures, questions: batch.words.len() })
    }
}
