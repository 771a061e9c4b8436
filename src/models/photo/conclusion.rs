//! What MAC has concluded about a question, from which its answer and boxes are read out.

use reasonscope_core::boxes::area::Area;
use reasonscope_core::boxes::count::BoxCount;
use reasonscope_core::math::{largest, row, softmax};
use reasonscope_data::photos::lexicon::Word;
use reasonscope_data::photos::lexicon::terms::Term;

use super::answers::{PLAIN, offered};
use super::sites::Site;
use super::view::PhotoSites;
use super::words::Words;
use crate::mac::control::{ACTS, GATES, SUPERLATIVE};
use crate::nn::selection::{SUPERLATIVE_STEEPNESS, selection};
use crate::stepwise::network::Activations;

/// Sites with less of the attention, and classes that are less likely, are not worth naming.
pub const NEGLIGIBLE: f32 = 0.02;

pub struct Conclusion<'a> {
    pub photo: &'a PhotoSites,
    pub words: &'a Words,
    pub text: &'a [String],
    pub terms: &'a [Term],
    /// `[CLASSES]` probabilities.
    pub classes: Vec<f32>,
    /// `[sites]`: the last step's logits, and how surely it selects each.
    pub map: &'a [f32],
    pub selection: Vec<f32>,
    /// Those that act, in order.
    pub steps: Vec<ActingStep<'a>>,
    /// Whether an experiment forced one of them.
    pub is_forced: bool,
}

pub struct ActingStep<'a> {
    /// `[sites]` logits.
    pub map: &'a [f32],
    /// How far it keeps only the best site, from 0 to 1.
    pub superlative: f32,
    /// The terms that get more than a tenth of its attention.
    pub reads: Vec<Term>,
}

impl<'a> Conclusion<'a> {
    pub fn new(
        (photo, words): (&'a PhotoSites, &'a Words),
        (text, terms): (&'a [String], &'a [Term]),
        activations: &'a Activations,
        temperature: f32,
    ) -> Self {
        let gates = activations.choices.as_chunks::<GATES>().0;
        let step = |index: usize| {
            let attention = row(&activations.word_attention, index, gates.len());
            let read = terms.iter().zip(attention).filter(|(_, share)| **share > 0.1);
            ActingStep {
                map: row(&activations.maps, index, gates.len()),
                superlative: gates[index][SUPERLATIVE],
                reads: read.map(|(term, _)| *term).collect(),
            }
        };
        let map = step(gates.len() - 1).map;
        Self {
            classes: softmax(&activations.answer_logits, temperature),
            selection: selection(map),
            steps: (0..gates.len()).filter(|&index| gates[index][ACTS] > 0.5).map(step).collect(),
            is_forced: false,
            photo,
            words,
            text,
            terms,
            map,
        }
    }

    /// Whether the question has any of some words, which spaces separate.
    pub fn has(&self, words: &str) -> bool {
        words.split(' ').any(|word| self.text.iter().any(|own| own == word))
    }

    /// The answers that the question offers, unless the classifier has a plain one.
    pub fn offered(&self) -> Option<Vec<(String, Word)>> {
        let is_plain = self.classes[..PLAIN.len()].iter().sum::<f32>() > 0.5;
        offered(self.text, self.terms).filter(|_| !is_plain)
    }

    /// "Dogs", if the network's only step reads that and no more.
    pub fn bare_noun(&self) -> Option<Word> {
        let ([step], false) = (&self.steps[..], self.is_forced) else { return None };
        let noun = step.reads.first().filter(|term| term.is_thing())?;
        noun.word().filter(|_| step.reads.iter().all(|term| term == noun))
    }

    /// Of some measure of a site, over the selected ones.
    pub fn mean(&self, measure: &dyn Fn(&Site) -> f32) -> f32 {
        let least = NEGLIGIBLE * largest(&self.selection).1;
        let pairs = self.photo.sites.iter().zip(&self.selection);
        let attended = || pairs.clone().filter(|(_, selected)| **selected >= least);
        attended().map(|(site, selected)| selected * measure(site)).sum::<f32>()
            / attended().map(|(_, selected)| selected).sum::<f32>()
    }

    pub fn fit(&self, word: Word, site: &Site) -> f32 {
        site.fit(word, &self.photo.encoding, self.words)
    }

    /// `[sites]`: how far the last step scored each below the best, before a superlative steepened that.
    pub fn shortfalls(&self) -> Vec<f32> {
        let (best, superlative) = (largest(self.map).1, self.steps.last().map(|it| it.superlative));
        let steepness = 1.0 + (SUPERLATIVE_STEEPNESS - 1.0) * superlative.unwrap_or(0.0);
        self.map.iter().map(|logit| (best - logit) / steepness).collect()
    }

    /// The selected sites' boxes, strongest first.
    pub fn selected(&self, count: BoxCount) -> Vec<Area> {
        self.photo.areas(count.take(self.selection.iter().copied().enumerate()))
    }

    /// "Is the cup left of the plate?" rests on the things that it names, whatever the answer. These are
    /// the best sites of the last two steps that pick one, and none if the last step is a search.
    pub fn compared(&self) -> Vec<Area> {
        let picks_one = |step: &&ActingStep| step.superlative > 0.5;
        let searches =
            |last: &ActingStep| last.reads.iter().any(|it| it.is_thing()) && !picks_one(&last);
        let count = if self.steps.last().is_none_or(searches) { 0 } else { 2 };
        let picking = self.steps.iter().rev().filter(picks_one).take(count);
        picking.map(|step| self.photo.sites[largest(step.map).0].area).collect()
    }
}
