//! The table of word vectors, which is computed by OWL-ViT's text tower and not trained.

use std::collections::BTreeSet;

use anyhow::Result;
use pollster::block_on;
use rayon::prelude::*;
use reasonscope_data::photos::Entry;
use reasonscope_data::photos::lexicon::{self, Kind, Word, spellings};
use serde_json::json;

use crate::encoders::owl_vit::text_tower::TextTower;
use crate::encoders::owl_vit::tower::MEANING;
use crate::photo::words::Words;
use crate::training::recipe::{Flag, Job, Recipe, Request};
use crate::weights::Provenance;

const PROMPTS_AT_ONCE: usize = 32;

const PROMPTS: usize = 3;

/// What the text tower is given for a word. The word's vector is the mean of theirs.
fn prompts(word: Word) -> [String; PROMPTS] {
    let spelling = &spellings()[word];
    let patterns = match Kind::of(word) {
        Kind::Color => ["_", "_ shirt", "_ car"],
        Kind::Weather => ["_", "_ sky", "a photo of a _ sky"],
        Kind::Activity => ["_", "person _", "a photo of someone _"],
        Kind::Material | Kind::Quality => ["_", "_ object", "a photo of a _ object"],
        Kind::Place => ["_", "a photo of a _", "a photo of the _"],
        _ => ["_", "a photo of a _", "a photo of the small _"],
    };
    patterns.map(|pattern| pattern.replace('_', spelling))
}

/// It takes no steps, and has no rate.
pub const RECIPE: Recipe = Recipe { steps: 1, rate: 1.0, flags: &[Flag::OwlVit], start };

fn start<'a>(request: &Request<'a>, _: &mut Provenance) -> Result<Job<'a>> {
    let entries = request.data.photos("train")?;
    let (mut tensors, vocabulary) = request.data.published_checkpoint()?;
    let tower = TextTower::load(&mut tensors, vocabulary)?;

    let prompts = Vec::from_iter((0..spellings().len()).flat_map(prompts));
    let advance = request.data.progress("encoding words", prompts.len().div_ceil(PROMPTS_AT_ONCE));
    let vectors = prompts
        .par_chunks(PROMPTS_AT_ONCE)
        .inspect(|_| advance())
        .map(|prompts| block_on(tower.forward(prompts)));
    let vectors = vectors.collect::<Result<Vec<_>>>()?.concat();
    let mean = |own: &[f32]| {
        Vec::from_iter(
            (0..MEANING)
                .map(|entry| own[entry..].iter().step_by(MEANING).sum::<f32>() / PROMPTS as f32),
        )
    };
    let vectors = Vec::from_iter(vectors.chunks(PROMPTS * MEANING).flat_map(mean));

    let provenance = Provenance {
        recipe: json!({ "text_tower": "google/owlvit-base-patch32", "photos": entries.len() }),
        ..Default::default()
    };
    Ok(Job::Done(Words::to_weights(&vectors, &uses(&entries), provenance).into()))
}

/// How often each word is chosen for what a photo shows.
pub fn uses(entries: &[Entry]) -> Vec<f32> {
    let mut uses = vec![0.0; spellings().len()];
    for Entry { photo, questions } in entries {
        let listed = photo
            .things
            .iter()
            .flat_map(|thing| thing.word.iter().chain(&thing.attributes))
            .copied();
        let answers = questions.iter().filter_map(|question| {
            lexicon::thing(&question.answer).or(lexicon::attribute(&question.answer))
        });
        // A fixed list of classes, like COCO's, leaves its annotators no choice.
        let weight = if photo.complete.is_empty() { 1.0 } else { 0.1 };
        BTreeSet::from_iter(listed).into_iter().for_each(|word| uses[word] += weight);
        BTreeSet::from_iter(answers).into_iter().for_each(|word| uses[word] += 3.0);
    }
    uses
}
