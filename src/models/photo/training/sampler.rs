//! The photos that the photo model is trained on, and the examples that are made of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, ensure};
use pollster::block_on;
use rayon::prelude::*;
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::input::sentence::typed_words;
use reasonscope_core::random::Random;
use reasonscope_data::photos::lexicon::terms::{Term, terms};
use reasonscope_data::photos::questions::{Family, Question, Selection, Usage};
use reasonscope_data::photos::{Entry, GivenQuestion, lexicon};

use super::augmentation::AugmentedPhoto;
use crate::photo::answers::class_of;
use crate::photo::features::PhotoFeatures;
use crate::photo::sites::{Site, find_sites};
use crate::photo::words::Words;
use crate::training::data::TrainingData;

/// At 1.2 MB each. Further encodings are read again for every batch.
const ENCODINGS_IN_MEMORY: usize = 4000;
/// How many draws tell how common each answer is.
const SURVEYED_DRAWS: usize = 100_000;
/// People's questions have words that the model lacks.
const STRAY_WORD_CHANCE: f32 = 0.15;
/// A photo that allows no question within this many draws is passed over.
const PATIENCE: usize = 100;

pub struct PhotoSampler<'a> {
    pub data: &'a dyn TrainingData,
    pub photos: Vec<TrainingPhoto>,
    pub words: Arc<Words>,
    usage: Usage,
    /// Makes a family's rare answers count for more.
    weights: BTreeMap<(Family, usize), f32>,
    /// How often a photo's own questions are asked, where it has any.
    pub given_share: f32,
}

pub struct TrainingPhoto {
    pub entry: Entry,
    pub sites: Vec<Site>,
    checksum: u32,
    encoding: Option<Arc<PhotoFeatures>>,
}

pub struct Example {
    pub terms: Vec<Term>,
    /// With its weight. None for an expression, or for an answer that the model cannot give.
    pub class: Option<(usize, f32)>,
    /// Empty for a question that came with the photo.
    pub steps: Vec<Selection>,
    /// For such a question, the things that its answer names.
    pub named: Vec<usize>,
}

impl<'a> PhotoSampler<'a> {
    pub fn features(&self, photo: &TrainingPhoto) -> Result<Arc<PhotoFeatures>> {
        match &photo.encoding {
            Some(kept) => Ok(Arc::clone(kept)),
            None => {
                Ok(PhotoFeatures::new(self.data.stored_photo_features(photo.checksum)?)?.into())
            }
        }
    }

    pub fn new(
        data: &'a dyn TrainingData,
        entries: Vec<Entry>,
        words: Words,
        given_share: f32,
    ) -> Result<Self> {
        let usage = Usage::of(entries.iter().map(|entry| &entry.photo));
        let (weights, advance) =
            (answer_weights(&entries, &usage), data.progress("encoding", entries.len()));
        ensure!(!weights.is_empty(), "the photos have no annotations to make questions from");
        let study = |(place, entry): (usize, Entry)| {
            let FeatureMap { values, crop, .. } = data.photo_features(&entry.photo.path)?;
            let encoding = Arc::new(PhotoFeatures::new(values)?);
            let sites = find_sites(&encoding, &block_on(words.logits(&encoding)), &crop, &words);
            Ok(TrainingPhoto {
                entry,
                sites,
                checksum: crop.checksum(),
                encoding: (place < ENCODINGS_IN_MEMORY).then_some(encoding),
            })
        };
        let photos = entries
            .into_par_iter()
            .enumerate()
            .inspect(|_| advance())
            .map(study)
            .collect::<Result<_>>()?;
        Ok(Self { data, photos, words: words.into(), usage, weights, given_share })
    }

    pub fn example(
        &self,
        entry: &Entry,
        augmented: &AugmentedPhoto,
        random: &mut Random,
    ) -> Option<Example> {
        // A crop could change a given question's answer.
        if !entry.questions.is_empty() && !augmented.is_cropped && random.chance(self.given_share) {
            return given_example(&entry.questions[random.below(entry.questions.len())], augmented);
        }
        let question =
            (0..PATIENCE).find_map(|_| Question::draw(&augmented.photo, &self.usage, random))?;
        let class = class_of_made(&question)
            .map(|class| (class, *self.weights.get(&(question.family, class)).unwrap_or(&1.0)));
        let (mut terms, mut steps) = (terms(&question.words), question.steps);
        if random.chance(STRAY_WORD_CHANCE) {
            let place = random.below(terms.len() + 1);
            terms.insert(place, Term::Unknown);
            steps
                .iter_mut()
                .flat_map(|step| &mut step.phrase)
                .for_each(|word| *word += usize::from(*word >= place));
        }
        Some(Example { terms, class, steps, named: Vec::new() })
    }
}

fn class_of_made(question: &Question) -> Option<usize> {
    class_of(question.answer.as_ref()?, question.family.names_a_thing())
}

fn given_example(
    GivenQuestion { text, answer, .. }: &GivenQuestion,
    &AugmentedPhoto { ref photo, is_mirrored, .. }: &AugmentedPhoto,
) -> Option<Example> {
    let seen = |word: &str| match word {
        "left" if is_mirrored => "right".to_owned(),
        "right" if is_mirrored => "left".to_owned(),
        _ => word.to_owned(),
    };
    let words = Vec::from_iter(typed_words(text).ok()?.iter().map(|word| seen(word)));
    let asks_for_attribute = words.iter().any(|word| {
        ["color", "material", "made", "makes", "or", "how", "doing"].contains(&&**word)
    });
    let class = class_of(&seen(answer), !asks_for_attribute).map(|class| (class, 1.0));
    let named = lexicon::thing(answer).filter(|_| !asks_for_attribute);
    let named = named.map_or(Vec::new(), |word| photo.instances(word));
    Some(Example { terms: terms(&words), class, steps: Vec::new(), named })
}

fn answer_weights(entries: &[Entry], usage: &Usage) -> BTreeMap<(Family, usize), f32> {
    let (mut counts, mut random) = (BTreeMap::<(Family, usize), f32>::new(), Random::new(0, 0));
    for entry in entries.iter().cycle().take(SURVEYED_DRAWS) {
        let question = Question::draw(&entry.photo, usage, &mut random);
        if let Some(key) =
            question.and_then(|question| Some((question.family, class_of_made(&question)?)))
        {
            *counts.entry(key).or_default() += 1.0;
        }
    }
    let weight = |(&(family, class), &count): (&(Family, usize), &f32)| {
        // A name's class is only its kind.
        let evenness =
            if family.names_a_thing() || family == Family::OtherAttribute { 0.0 } else { 1.0 };
        let own =
            || counts.iter().filter(|((other, _), _)| *other == family).map(|(_, count)| *count);
        let floor = own().sum::<f32>() / 30.0;
        let raw = |count: f32| count.max(floor).powf(-evenness);
        (
            (family, class),
            raw(count) * own().sum::<f32>() / own().map(|count| count * raw(count)).sum::<f32>(),
        )
    };
    counts.iter().map(weight).collect()
}
