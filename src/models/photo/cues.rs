//! What MAC reads of a site besides its capsules, anew at each step: how well it fits the words that
//! the step attends to, and where it lies from what the step before selected. Its twin is
//! shaders/photo_cues.wgsl.
//!
//! Shapes: I photos, Q questions on each, S words, T steps, N sites.

use burn::prelude::*;

use super::sites::{Site, scaled};
use super::tower::PhotoEncoding;
use super::words::Words;
use crate::input::lexicon::Kind;
use crate::input::lexicon::terms::Term;
use crate::models::layers::tensor;
use crate::models::reasoner::largest;
use crate::world::area::Area;

/// A word has cues as a thing and as an attribute. The first of each is 1 if it is one.
pub const THING_CUES: usize = 5;
/// The place of the cue that says how near a site comes to the thing's best one.
pub const NEARNESS_TO_BEST: usize = 2;
pub const WORD_CUES: usize = THING_CUES + 3;
pub const PAIR_CUES: usize = 7;
pub const CUES: usize = WORD_CUES + PAIR_CUES;
/// With less attention than this, a step's things or attributes fade out.
pub const LEAST_ATTENTION: f32 = 0.05;
/// A few cues must weigh as much as all of a site's capsules.
pub const CUE_SCALE: f32 = 3.0;

/// `[N, WORD_CUES]`. Training adds `noise` to a thing's logit at each site.
pub fn of_term(
    term: Term,
    sites: &[Site],
    (photo, words): (&PhotoEncoding, &Words),
    mut noise: impl FnMut() -> f32,
) -> Vec<f32> {
    let mut logits = match term {
        Term::Word(word) if Kind::of(word).is_attribute() => {
            let cues = |site: &Site| {
                [
                    0.0,
                    0.0,
                    0.0,
                    0.0,
                    0.0,
                    1.0,
                    site.fit(word, photo, words),
                    3.0 * site.share_colored(word).sqrt(),
                ]
            };
            return sites.iter().flat_map(cues).collect();
        }
        Term::Word(word) => Vec::from_iter(sites.iter().map(|site| site.fit(word, photo, words))),
        Term::Group(Kind::Food) => sites
            .iter()
            .map(|site| largest(&site.kinds[Kind::Food as usize..=Kind::Vegetable as usize]).1)
            .collect(),
        Term::Group(kind) => sites.iter().map(|site| site.kinds[kind as usize]).collect(),
        _ => return vec![0.0; sites.len() * WORD_CUES],
    };
    logits.iter_mut().for_each(|logit| *logit += noise());
    let best = largest(&logits).1;
    let cues = |(site, &logit): (&Site, &f32)| {
        // Does a better match box the same thing, or a part of it?
        let better = sites.iter().zip(&logits).filter(|(_, other)| **other > logit);
        let shadow = better
            .map(|(other, _)| {
                site.area.shared(other.area) / site.area.size().min(other.area.size())
            })
            .fold(0.0, f32::max);
        [
            1.0,
            scaled(logit),
            2.0 * ((logit - best) / 2.0).exp(),
            2.0 * ((logit - site.presence).min(0.0) / 2.0).exp(),
            shadow,
            0.0,
            0.0,
            0.0,
        ]
    };
    sites.iter().zip(&logits).flat_map(cues).collect()
}

/// `[N, N, PAIR_CUES]`: where the second site lies from the first.
pub fn of_pairs(areas: &[Area]) -> Vec<f32> {
    let squashed = |x: f32| x / (1.0 + x.abs());
    let cues = |from: Area, own: Area| {
        let (offset, shared) = (own.middle() - from.middle(), own.shared(from));
        let gap = (own.from - from.to).max(from.from - own.to).max(glam::Vec2::ZERO).length();
        [
            squashed(10.0 * offset.x),
            squashed(10.0 * offset.y),
            // What stands lower in a photo is mostly nearer.
            squashed(10.0 * (own.to.y - from.to.y)),
            shared / own.size(),
            shared / from.size(),
            1.0 / (1.0 + 15.0 * gap),
            (own.size() - from.size()) / (own.size() + from.size()),
        ]
    };
    areas.iter().flat_map(|&from| areas.iter().flat_map(move |&own| cues(from, own))).collect()
}

/// For one question: [`of_term`] for each word, and [`of_pairs`].
pub struct CueTables<'a> {
    pub words: Vec<f32>,
    pub pairs: &'a [f32],
}

pub struct Cues {
    /// `[I × Q, S, N × WORD_CUES]`
    pub words: Tensor<3>,
    /// `[I, N, N × PAIR_CUES]`
    pub pairs: Tensor<3>,
}

impl Cues {
    pub fn of_question(CueTables { words, pairs }: &CueTables, sites: usize) -> Self {
        let (device, width) = (Device::flex(), sites * WORD_CUES);
        Self {
            words: tensor(words.clone(), [1, words.len() / width, width], &device),
            pairs: tensor(pairs.to_vec(), [1, sites, sites * PAIR_CUES], &device),
        }
    }

    /// A step's word attention `[I × Q, 1, S]`, and the last step's attention `[I, Q, N]`
    /// -> `[I, Q, N, CUES]`
    pub fn at_step(&self, word_attention: Tensor<3>, attention: Tensor<3>) -> Tensor<4> {
        let [photos, questions, sites] = attention.dims();
        let sums = word_attention
            .matmul(self.words.clone())
            .reshape([photos, questions, sites, WORD_CUES]);
        let mut parts = Vec::from_iter(
            sums.split(THING_CUES, 3)
                .into_iter()
                .map(|sums| sums.clone() / (sums.narrow(3, 0, 1) + LEAST_ATTENTION)),
        );
        parts.push(
            attention
                .detach()
                .matmul(self.pairs.clone())
                .reshape([photos, questions, sites, PAIR_CUES]),
        );
        Tensor::cat(parts, 3) * CUE_SCALE
    }
}
