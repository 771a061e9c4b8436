//! `reasonscope train photo-words`: the table of word vectors, which is computed and not trained.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use indicatif::ParallelProgressIterator;
use pollster::block_on;
use rayon::prelude::*;
use serde_json::json;

use crate::files;
use crate::input::lexicon::{self, spellings};
use crate::input::limits::Limit;
use crate::models::photo::checkpoint::{FILE, Tensors};
use crate::models::photo::text_tower::TextTower;
use crate::models::photo::tower::MEANING;
use crate::models::photo::words::{self, PROMPTS, Words, prompts};
use crate::models::weights::Provenance;
use crate::photo_data::{self, Entry};
use crate::train::progress;

const PROMPTS_AT_ONCE: usize = 32;

/// `owl_vit` is a folder with the published model.safetensors and vocab.json.
pub fn make_words(owl_vit: &Path, data: &Path, out: &Path) -> Result<()> {
    let entries = photo_data::read(data, "train")?;
    let mut tensors = Tensors::default();
    files::read(&owl_vit.join(FILE), Limit::WEIGHTS, |bytes| tensors.add(0, bytes))?;
    let tower = TextTower::load(&mut tensors, files::read_json(&owl_vit.join("vocab.json"))?)?;

    let prompts = Vec::from_iter((0..spellings().len()).flat_map(prompts));
    let bar = progress::bar(prompts.len().div_ceil(PROMPTS_AT_ONCE), "encoding words");
    let vectors = prompts
        .par_chunks(PROMPTS_AT_ONCE)
        .progress_with(bar)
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
    files::create_folder(out)?;
    let weights = Words::to_weights(&vectors, &uses(&entries), provenance);
    files::write_atomically(&out.join(format!("{}.safetensors", words::NAME)), &weights.to_bytes()?)
}

/// How often each word is chosen for what a photo shows.
fn uses(entries: &[Entry]) -> Vec<f32> {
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
