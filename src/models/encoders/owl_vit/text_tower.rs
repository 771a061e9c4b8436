//! OWL-ViT's text tower, which makes the table of word vectors. The page ships that table instead.

use std::collections::HashMap;

use anyhow::{Context, Result};
use burn::prelude::*;

use super::tower::MEANING;
use super::transformer::{Block, Norm, Source};
use crate::nn::layers::{indices, tensor, unit, values};

pub struct TextTower {
    /// Byte-pair pieces by their spelling. A piece that ends a word ends in `</w>`.
    pieces: HashMap<String, usize>,
    embedding: Tensor<2>,
    positions: Tensor<2>,
    blocks: Vec<Block>,
    norm: Norm,
    projection: Tensor<2>,
}

impl TextTower {
    pub fn load(source: &mut impl Source, pieces: HashMap<String, usize>) -> Result<Self> {
        let name = |part: &str| format!("owlvit.text_model.{part}");
        Ok(Self {
            embedding: source
                .tensor(&name("embeddings.token_embedding.weight"), [pieces.len(), MEANING])?,
            positions: source
                .tensor(&name("embeddings.position_embedding.weight"), [16, MEANING])?,
            blocks: (0..12)
                .map(|at| Block::load(source, &Block::prefix("owlvit.text_model", at), MEANING))
                .collect::<Result<_>>()?,
            norm: Norm::load(source, &name("final_layer_norm"), MEANING)?,
            projection: source.tensor("owlvit.text_projection.weight", [MEANING; 2])?,
            pieces,
        })
    }

    /// Pieces are numbered in the order in which they were learned, so the lowest number merges first.
    fn split(&self, word: &str) -> Vec<String> {
        let mut parts = Vec::from_iter(word.chars().map(String::from));
        parts.last_mut().into_iter().for_each(|last| *last += "</w>");
        loop {
            let merges = parts
                .windows(2)
                .enumerate()
                .filter_map(|(at, pair)| Some((self.pieces.get(&pair.concat())?, at)));
            let Some((_, at)) = merges.min() else { return parts };
            let second = parts.remove(at + 1);
            parts[at] += &second;
        }
    }

    /// `[texts, MEANING]`, each of length one. A text is up to 14 pieces, in lower-case letters.
    pub async fn forward(&self, texts: &[String]) -> Result<Vec<f32>> {
        // The texts stand in one row, and a token sees only the earlier ones of its own text.
        let (mut tokens, mut places, mut ends) = (Vec::new(), Vec::new(), Vec::new());
        for text in texts {
            let pieces = text.split(' ').flat_map(|word| self.split(word));
            for (place, piece) in ["<|startoftext|>".into()]
                .into_iter()
                .chain(pieces)
                .chain(["<|endoftext|>".into()])
                .enumerate()
            {
                tokens.push(
                    *self
                        .pieces
                        .get(&piece)
                        .with_context(|| format!("there is no piece {piece:?}"))?,
                );
                places.push(place);
            }
            ends.push(tokens.len() - 1);
        }
        let (device, count) = (Device::flex(), tokens.len());
        let bars = |own: usize| {
            let seen = own - places[own]..=own;
            (0..count).map(move |other| if seen.contains(&other) { 0.0 } else { -1e9 })
        };
        let barred = tensor((0..count).flat_map(bars).collect(), [count; 2], &device);
        let mut states = self.embedding.clone().select(0, indices(tokens, &device))
            + self.positions.clone().select(0, indices(places, &device));
        for block in &self.blocks {
            states = block.forward(states, Some(&barred)).await;
        }
        let ends = self.norm.forward(states.select(0, indices(ends, &device)));
        Ok(values(unit(ends.matmul(self.projection.clone().transpose()))))
    }
}
