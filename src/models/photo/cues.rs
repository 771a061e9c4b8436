//! The tables that a photo's cues are read from: how well each site fits a word, and where it lies from
//! each other site.
//!
//! Shapes: N sites.

use reasonscope_core::boxes::area::Area;
use reasonscope_core::math::largest;
use reasonscope_data::photos::lexicon::Kind;
use reasonscope_data::photos::lexicon::terms::Term;

use super::features::PhotoFeatures;
use super::sites::{Site, scaled};
use super::words::Words;
use crate::stepwise::cues::WORD_CUES;

/// The place of the cue that says how near a site comes to the thing's best one.
#[cfg(feature = "train")]
pub const NEARNESS_TO_BEST: usize = 2;

/// `[N, WORD_CUES]`. Training adds `noise` to a thing's logit at each site.
pub fn of_term(
    term: Term,
    sites: &[Site],
    (photo, words): (&PhotoFeatures, &Words),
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
        let shadow = better.map(|(other, _)| site.area.overlap(other.area)).fold(0.0, f32::max);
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
