//! OWL-ViT's image tower. Each cell of its grid proposes a box, and describes what is in that box
//! by a vector that shares a space with words.

use std::sync::Arc;

use anyhow::{Context, Result};
use burn::prelude::*;
use burn::tensor::activation::gelu;
use reasonscope_core::extent::Extent;
use reasonscope_core::input::crop::Crop;
use reasonscope_downloads::owl_vit::OWL_VIT;

use super::transformer::{Block, Dense, Norm, Source};
use crate::download::Downloads;
use crate::nn::layers::{tensor, values};
use crate::pending::Progress;

/// The side of a patch, in pixels.
pub const PATCH: usize = 32;
/// The cells on each side of the grid.
pub const SIDE: usize = 24;
/// It reads the whole photo, stretched to this square.
pub const PIXELS: Extent = Extent { rows: SIDE * PATCH, columns: SIDE * PATCH };
/// The width of the space that cells share with words.
pub const MEANING: usize = 512;
/// What the names of most of its tensors begin with.
const NAME: &str = "owlvit.vision_model";
/// CLIP's means and deviations of red, green and blue.
const LEVELS: [[f32; 2]; 3] =
    [[0.481_454_66, 0.268_629_54], [0.457_827_5, 0.261_302_6], [0.408_210_73, 0.275_777_1]];

#[derive(Clone, Copy)]
pub struct Sizes {
    pub cells: usize,
    pub width: usize,
    pub blocks: usize,
}

impl Sizes {
    pub const BASE: Self = Self { cells: SIDE * SIDE, width: 768, blocks: 12 };
}

pub struct Tower {
    pub patch: Dense,
    /// `[1 + cells, width]`. The first row also holds the class token.
    pub positions: Tensor<2>,
    pub first_norm: Norm,
    pub blocks: Blocks,
    pub last_norm: Norm,
    pub cell_norm: Norm,
    /// The heads that give a meaning, a shift and a scale.
    pub heads: [Dense; 3],
    pub box_head: [Dense; 3],
}

pub enum Blocks {
    Kept(Vec<Arc<Block>>),
    /// Each is read when its turn comes, so that only one is in memory.
    Stored(Arc<dyn Downloads>),
}

impl Blocks {
    pub fn count(&self) -> usize {
        match self {
            Self::Kept(blocks) => blocks.len(),
            Self::Stored(_) => Sizes::BASE.blocks,
        }
    }

    pub async fn get(&self, index: usize) -> Result<Arc<Block>> {
        match self {
            Self::Kept(blocks) => Ok(Arc::clone(&blocks[index])),
            Self::Stored(downloads) => {
                let prefix = Block::prefix(NAME, index);
                let wanted = |name: &str| name.starts_with(&prefix);
                let part = downloads.part(&OWL_VIT, &wanted).context("it comes only whole")?;
                Block::load(&mut part.await?, &prefix, Sizes::BASE.width).map(Arc::new)
            }
        }
    }
}

/// The heads' raw outputs, with a row for the class token and one for each cell: meanings, shifts,
/// scales and boxes.
pub type Heads = [Vec<f32>; 4];

impl Tower {
    /// In 8 bits, and without its blocks if they can be read one by one.
    pub async fn quantized(downloads: &Arc<dyn Downloads>) -> Result<Self> {
        let Some(rest) = downloads.part(&OWL_VIT, &|name| !name.contains(".layers.")) else {
            return Self::load(&mut downloads.quantized_tensors(&OWL_VIT).await?, Sizes::BASE);
        };
        let rest = Self::load(&mut rest.await?, Sizes { blocks: 0, ..Sizes::BASE })?;
        Ok(Self { blocks: Blocks::Stored(Arc::clone(downloads)), ..rest })
    }

    pub fn load(source: &mut impl Source, Sizes { cells, width, blocks }: Sizes) -> Result<Self> {
        let name = |part: &str| format!("{NAME}.{part}");
        let block = |index| Block::load(source, &Block::prefix(NAME, index), width).map(Arc::new);
        let blocks = Blocks::Kept((0..blocks).map(block).collect::<Result<_>>()?);
        let class_token = source.tensor(&name("embeddings.class_embedding"), [1, width])?;
        let positions =
            source.tensor(&name("embeddings.position_embedding.weight"), [1 + cells, width])?;
        let zeros = |rows| Tensor::zeros([rows, width], &Device::flex());
        Ok(Self {
            patch: Dense {
                weight: source.weight(
                    &name("embeddings.patch_embedding.weight"),
                    [width, 3 * PATCH * PATCH],
                )?,
                bias: zeros(1),
                inputs: 3 * PATCH * PATCH,
            },
            positions: positions + Tensor::cat(vec![class_token, zeros(cells)], 0),
            first_norm: Norm::load(source, &name("pre_layernorm"), width)?,
            blocks,
            last_norm: Norm::load(source, &name("post_layernorm"), width)?,
            cell_norm: Norm::load(source, "layer_norm", width)?,
            heads: [
                Dense::load(source, "class_head.dense0", [width, MEANING])?,
                Dense::load(source, "class_head.logit_shift", [width, 1])?,
                Dense::load(source, "class_head.logit_scale", [width, 1])?,
            ],
            box_head: [
                Dense::load(source, "box_head.dense0", [width; 2])?,
                Dense::load(source, "box_head.dense1", [width; 2])?,
                Dense::load(source, "box_head.dense2", [width, 4])?,
            ],
        })
    }

    /// From [`patches`]. `progress` hears the share that is done.
    pub async fn forward(&self, patches: Vec<f32>, progress: Progress<'_>) -> Result<Heads> {
        let patches =
            tensor(patches, [self.positions.dims()[0], 3 * PATCH * PATCH], &Device::flex());
        let mut tokens =
            self.first_norm.forward(self.patch.forward(&patches).await + self.positions.clone());
        for index in 0..self.blocks.count() {
            progress(index as f32 / self.blocks.count() as f32);
            tokens = self.blocks.get(index).await?.forward(tokens, None).await;
        }
        let tokens = self.last_norm.forward(tokens);
        let cells = self.cell_norm.forward(tokens.clone() * tokens.narrow(0, 0, 1));

        let ([meaning, shift, scale], [first, second, last]) = (&self.heads, &self.box_head);
        let hidden = gelu(second.forward(&gelu(first.forward(&cells).await)).await);
        Ok([
            meaning.forward(&cells).await,
            shift.forward(&cells).await,
            scale.forward(&cells).await,
            last.forward(&hidden).await,
        ]
        .map(values))
    }
}

/// `[1 + cells, 3 × PATCH × PATCH]`, with zeros where the class token stands.
pub fn patches(crop: &Crop) -> Vec<f32> {
    let mut patches = vec![0.0; 3 * PATCH * PATCH];
    for cell in 0..SIDE * SIDE {
        for (channel, [mean, deviation]) in LEVELS.into_iter().enumerate() {
            let level = |at: usize| {
                crop.pixel(cell % SIDE * PATCH + at % PATCH, cell / SIDE * PATCH + at / PATCH)
                    [channel]
            };
            patches.extend(
                (0..PATCH * PATCH).map(|at| (f32::from(level(at)) / 255.0 - mean) / deviation),
            );
        }
    }
    patches
}

/// A cell's features: a meaning and a bias, which give a word's logit, then a box: its middle and its sides.
pub const CHANNELS: usize = MEANING + 1 + 4;

/// `[SIDE × SIDE, CHANNELS]`
pub fn features([meanings, shifts, scales, boxes]: &Heads) -> Vec<f32> {
    let mut rows = Vec::new();
    for cell in 0..SIDE * SIDE {
        let (meaning, raw) = (&meanings[(1 + cell) * MEANING..][..MEANING], scales[1 + cell]);
        let scale = if raw > 0.0 { raw + 1.0 } else { raw.exp() };
        let length = meaning.iter().map(|x| x * x).sum::<f32>().sqrt() + 1e-6;
        rows.extend(meaning.iter().map(|x| x / length * scale).chain([shifts[1 + cell] * scale]));
        // A box starts out as the cell's own size, around its far corner.
        let start =
            [cell % SIDE + 1, cell / SIDE + 1, 1, 1].map(|cells| cells as f32 / SIDE as f32);
        let moved = |(start, logit): (f32, &f32)| {
            1.0 / (1.0 + (1.0001 - start) / (start + 1e-4) * (-logit).exp())
        };
        rows.extend(start.into_iter().zip(&boxes[(1 + cell) * 4..]).map(moved));
    }
    rows
}
