//! One batch's photos and questions, as tensors.
//!
//! Shapes: I photos, Q questions on each, S words, T steps, N sampled sites.

use anyhow::{Result, bail};
use burn::prelude::*;
use reasonscope_core::math::largest;
use reasonscope_core::random::Random;
use reasonscope_data::photos::Photo;
use reasonscope_data::photos::lexicon::terms::Term;
use reasonscope_data::photos::questions::{STEPS, Selection};

use super::augmentation::AugmentedPhoto;
use super::sampler::{Example, PhotoSampler, TrainingPhoto};
use crate::nn::layers::tensor;
use crate::photo::cues;
use crate::photo::features::PhotoFeatures;
use crate::photo::sites::{FEATURES, Site, scaled};
use crate::stepwise::cues::{Cues, PAIR_CUES, WORD_CUES};

pub const PHOTOS: usize = 8;
pub const QUESTIONS_PER_PHOTO: usize = 8;
/// The sites that matter most to the questions are all read, and a random few stand for the rest.
const SURE_SITES: usize = 24;
pub const SITES: usize = SURE_SITES + 4;
/// From this overlap a site counts as showing a thing. Scene graphs' boxes are loose.
const SHOWS_IOU: f32 = 0.4;
/// So that a few hundred photos are not learned by heart, these are added to what the tower says.
const FEATURE_NOISE: f32 = 0.4;
const LOGIT_NOISE: f32 = 0.4;

pub struct PhotoBatch {
    /// `[I, N, FEATURES]`
    pub features: Tensor<3>,
    /// `[I, 1, N]`
    pub shares: Tensor<3>,
    pub cues: Cues,
    pub examples: Vec<Example>,
    /// `[I × Q, T, N]`: 1 on the sites that a step should select. A definite step may take any one.
    /// A question whose steps are unknown has the sites that its answer names, at every step.
    pub targets: Tensor<3>,
}

#[derive(Default)]
struct Parts {
    features: Vec<f32>,
    shares: Vec<f32>,
    pairs: Vec<f32>,
    /// `[S, N × WORD_CUES]` for each question.
    words: Vec<Vec<f32>>,
    targets: Vec<f32>,
    examples: Vec<Example>,
}

impl PhotoBatch {
    pub fn draw(sampler: &PhotoSampler, random: &mut Random, device: &Device) -> Result<Self> {
        let mut parts = Parts::default();
        for _ in 0..100 * PHOTOS {
            parts.add(sampler, &sampler.photos[random.below(sampler.photos.len())], random)?;
            if parts.shares.len() == PHOTOS * SITES {
                return Ok(parts.into_batch(device));
            }
        }
        bail!("too few of the photos have annotations to make questions from")
    }
}

impl Parts {
    /// Adds nothing if the photo allows no questions.
    fn add(
        &mut self,
        sampler: &PhotoSampler,
        source: &TrainingPhoto,
        random: &mut Random,
    ) -> Result<()> {
        let augmented = AugmentedPhoto::draw(
            &source.entry.photo,
            &source.sites,
            sampler.given_share < 1.0,
            random,
        );
        let examples =
            (0..QUESTIONS_PER_PHOTO).map(|_| sampler.example(&source.entry, &augmented, random));
        let examples =
            examples.collect::<Option<Vec<_>>>().filter(|_| augmented.sites.len() >= SITES);
        let (Some(examples), AugmentedPhoto { photo, sites, .. }) = (examples, augmented) else {
            return Ok(());
        };
        let encoding = sampler.features(source)?;

        // Each is a table with a row for every site.
        let mut word_cues = |term: &Term| {
            let shift = random.jitter(LOGIT_NOISE);
            cues::of_term(*term, &sites, (&encoding, &sampler.words), || {
                shift + random.jitter(LOGIT_NOISE)
            })
        };
        let words = Vec::from_iter(
            examples.iter().map(|example| Vec::from_iter(example.terms.iter().map(&mut word_cues))),
        );
        let steps = examples.iter().flat_map(|example| {
            let things = example.named.clone();
            let named = (!things.is_empty()).then_some(Selection {
                phrase: Vec::new(),
                things,
                is_definite: true,
            });
            (0..STEPS).map(move |step| example.steps.get(step).cloned().or(named.clone()))
        });
        let targets = Vec::from_iter(steps.map(|step| {
            step.map_or(vec![0.0; sites.len()], |step| {
                targets(&step, &photo, &sites, &encoding, sampler)
            })
        }));

        let chosen = sample(&sites, words.iter().flatten(), &targets, random);
        let rest = (sites.len() - SURE_SITES) as f32 / (SITES - SURE_SITES) as f32;
        self.shares.extend((0..SITES).map(|place| if place < SURE_SITES { 1.0 } else { rest }));
        self.features.extend(
            chosen
                .iter()
                .flat_map(|&site| sites[site].features())
                .map(|feature| feature + random.jitter(FEATURE_NOISE)),
        );
        self.pairs
            .extend(cues::of_pairs(&Vec::from_iter(chosen.iter().map(|&site| sites[site].area))));
        self.targets.extend(targets.iter().flat_map(|row| chosen.iter().map(|&site| row[site])));
        let sampled = |table: &Vec<f32>| {
            Vec::from_iter(
                chosen.iter().flat_map(|site| &table[site * WORD_CUES..][..WORD_CUES]).copied(),
            )
        };
        self.words.extend(words.iter().map(|question| question.iter().flat_map(sampled).collect()));
        self.examples.extend(examples);
        Ok(())
    }

    fn into_batch(mut self, device: &Device) -> PhotoBatch {
        let (questions, width) = (self.examples.len(), SITES * WORD_CUES);
        let longest = self.words.iter().map(Vec::len).max().unwrap_or_default();
        self.words.iter_mut().for_each(|question| question.resize(longest, 0.0));
        PhotoBatch {
            features: tensor(self.features, [PHOTOS, SITES, FEATURES], device),
            shares: tensor(self.shares, [PHOTOS, 1, SITES], device),
            cues: Cues {
                words: tensor(self.words.concat(), [questions, longest / width, width], device),
                pairs: tensor(self.pairs, [PHOTOS, SITES, SITES * PAIR_CUES], device),
            },
            targets: tensor(self.targets, [questions, STEPS, SITES], device),
            examples: self.examples,
        }
    }
}

/// `[sites]`
fn targets(
    step: &Selection,
    photo: &Photo,
    sites: &[Site],
    encoding: &PhotoFeatures,
    sampler: &PhotoSampler,
) -> Vec<f32> {
    if step.is_definite && step.things.is_empty() {
        return sites.iter().map(|site| f32::from(site.area.size() > 0.4)).collect();
    }
    let mut targets = vec![0.0; sites.len()];
    for thing in step.things.iter().map(|&thing| &photo.things[thing]) {
        let showing =
            Vec::from_iter((0..sites.len()).filter(|&site| {
                targets[site] == 0.0 && sites[site].area.iou(thing.area) > SHOWS_IOU
            }));
        let fit = |site: &Site| {
            thing.word.map_or(site.presence, |word| site.fit(word, encoding, &sampler.words))
                + 3.0 * site.area.iou(thing.area)
        };
        let best = showing.iter().max_by(|&&a, &&b| fit(&sites[a]).total_cmp(&fit(&sites[b])));
        let closely = showing
            .iter()
            .filter(|&&site| step.is_definite && sites[site].area.iou(thing.area) > 0.55);
        best.into_iter().chain(closely).for_each(|&site| targets[site] = 1.0);
    }
    targets
}

/// The places of `SITES` sites, the sure ones first.
fn sample<'a>(
    sites: &[Site],
    words: impl Iterator<Item = &'a Vec<f32>> + Clone,
    targets: &[Vec<f32>],
    random: &mut Random,
) -> Vec<usize> {
    let importance = |site: usize| {
        let fits = words.clone().map(|table| table[site * WORD_CUES + cues::NEARNESS_TO_BEST]);
        largest(&Vec::from_iter(fits)).1
            + 0.5 * scaled(sites[site].salience())
            + 100.0 * targets.iter().map(|row| row[site]).sum::<f32>()
    };
    let mut ranked = Vec::from_iter((0..sites.len()).map(|site| (site, importance(site))));
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    for place in SURE_SITES..SITES {
        ranked.swap(place, place + random.below(sites.len() - place));
    }
    ranked[..SITES].iter().map(|(site, _)| *site).collect()
}
