//! The photo model's kernels: a small tower with random weights, and the reasoner on random sites.

use anyhow::Result;
use burn::prelude::*;

use super::Differences;
use crate::gpu::{GpuReasoner, GpuTower};
use crate::input::lexicon::terms;
use crate::input::sentence::MAX_WORDS;
use crate::models::layers::{Initializer, values};
use crate::models::photo::cues::{CueTables, PAIR_CUES, WORD_CUES};
use crate::models::photo::sites::{FEATURES, SITES};
use crate::models::photo::tower::{PATCH, Sizes, Tower};
use crate::models::photo::transformer::Source;
use crate::models::reasoner::{Given, Reasoner};

/// Its tokens fill more than one tile, and no whole number of vectors.
const SMALL: Sizes = Sizes { cells: 69, width: 128, blocks: 2 };

impl Source for Initializer {
    fn tensor(&mut self, _: &str, shape @ [rows, columns]: [usize; 2]) -> Result<Tensor<2>> {
        Ok(self.noise(shape, if rows == 1 { 0.7 } else { 1.5 / (columns as f32).sqrt() }).val())
    }
}

pub async fn compare(reasoner: &Reasoner, shaders: &GpuReasoner) -> Result<Differences> {
    let (mut init, mut differences) =
        (Initializer::new(2, &Device::flex()), Differences::default());
    let tower = Tower::load(&mut init, SMALL)?;
    let mut noise = |length: usize, deviation| values(init.noise([length], deviation).val());
    let patches = noise((1 + SMALL.cells) * 3 * PATCH * PATCH, 1.0);
    let expected = tower.forward(patches.clone(), |_| ()).await;
    let got =
        GpuTower::new(&shaders.per_question.gpu, tower).await.forward(&patches, |_| ()).await?;
    differences.note("the photo encoder, on a small tower", &got.concat(), &expected.concat());

    let (sites, shares) = (SITES.cells(), [1.0; SITES.cells()]);
    let (features, pairs) = (noise(sites * FEATURES, 1.0), noise(sites * sites * PAIR_CUES, 0.5));
    let seen = reasoner.see(&features).cells;
    differences.note("end to end: cells", &shaders.see(&features).await?.cells, &seen);
    for text in ["dog", "what is on the table left of the red chair", &"cat ".repeat(MAX_WORDS)] {
        let tokens = Vec::from_iter(terms::parse(text)?.1.iter().map(|term| term.token()));
        let words =
            noise(tokens.len() * sites * WORD_CUES, 0.5).into_iter().map(f32::abs).collect();
        let given = Given {
            seen: &seen,
            shares: &shares,
            forced: None,
            cues: Some(&CueTables { words, pairs: &pairs }),
        };
        differences.note_reasoning(
            shaders.reason(&given, &tokens).await?,
            reasoner.reason(&given, &tokens),
            sites,
        );
    }
    Ok(differences)
}
