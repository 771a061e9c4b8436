//! A vector for each word of the lexicon, and how well a cell of a photo fits one.

use anyhow::{Result, ensure};
use burn::prelude::*;
use glam::Vec4;
use reasonscope_core::yield_now::yield_now;
use reasonscope_data::photos::lexicon::{Kind, Word, spellings};

use super::features::PhotoFeatures;
use crate::encoders::owl_vit::tower::{CHANNELS, MEANING};
use crate::nn::layers::{tensor, values};
use crate::weights::Weights;

pub const NAME: &str = "photo-words";
/// A word's vector, and then how often the training photos use the word.
const ROW: usize = MEANING + 1;
const PRIOR_WEIGHT: f32 = 0.5;
const USES_OF_AN_UNSEEN_WORD: f32 = 0.2;
const USES_OF_A_COMMON_WORD: f32 = 8.0;

/// `[words, ROW]`
pub struct Words(Vec<f32>);

impl Words {
    /// From `[words, MEANING]` and `[words]`.
    #[cfg(feature = "train")]
    pub fn to_weights(
        vectors: &[f32],
        uses: &[f32],
        provenance: crate::weights::Provenance,
    ) -> Weights {
        let rows = vectors
            .chunks(MEANING)
            .zip(uses)
            .flat_map(|(vector, uses)| vector.iter().chain([uses]));
        Weights::of_table(NAME, rows.map(|number| number.min(60_000.0)).collect(), ROW, provenance)
    }

    pub fn load(weights: &Weights) -> Result<Self> {
        let (numbers, shape) = weights.table(NAME)?;
        ensure!(shape == [spellings().len(), ROW], "the word vectors do not fit the lexicon");
        Ok(Self(numbers))
    }

    pub fn uses(&self, word: Word) -> f32 {
        self.0[word * ROW + MEANING]
    }

    /// What a name gains or loses, as a logit, by how common it is.
    pub fn prior(&self, word: Word) -> f32 {
        PRIOR_WEIGHT * ((self.uses(word) + USES_OF_AN_UNSEEN_WORD) / USES_OF_A_COMMON_WORD).ln()
    }

    /// OWL-ViT's logit that a cell's box holds this.
    pub fn logit(&self, word: Word, photo: &PhotoFeatures, cell: usize) -> f32 {
        let row = &photo.rows()[cell * CHANNELS..];
        let pairs = self.0[word * ROW..][..MEANING].as_chunks().0.iter().zip(row.as_chunks().0);
        pairs.map(|(&word, &cell)| Vec4::from(word) * Vec4::from(cell)).sum::<Vec4>().element_sum()
            + row[MEANING]
    }

    /// As if the training photos had used each word so much less.
    #[cfg(feature = "train")]
    pub fn without(&self, uses: &[f32]) -> Self {
        let mut table = self.0.clone();
        for (row, uses) in table.chunks_mut(ROW).zip(uses) {
            row[MEANING] = (row[MEANING] - uses).max(0.0);
        }
        Self(table)
    }

    /// For each kind, `[cells, words of the kind]`.
    pub async fn logits(&self, photo: &PhotoFeatures) -> Vec<Vec<f32>> {
        let (device, mut logits) = (Device::flex(), Vec::new());
        let cells = tensor(photo.rows().into(), [photo.rows().len() / CHANNELS, CHANNELS], &device);
        for words in Kind::ALL.iter().map(|kind| kind.words()) {
            yield_now().await;
            let rows = self.0[words.start * ROW..words.end * ROW].into();
            let vectors = tensor(rows, [words.len(), ROW], &device).narrow(1, 0, MEANING);
            let products = cells.clone().narrow(1, 0, MEANING).matmul(vectors.transpose());
            logits.push(values(products + cells.clone().narrow(1, MEANING, 1)));
        }
        logits
    }
}
