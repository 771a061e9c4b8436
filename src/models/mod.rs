//! The networks in burn: what is trained, what runs without a GPU, and what the shaders must match.

pub mod capsules;
pub mod encoder;
pub mod grid;
pub mod layers;
pub mod question;
pub mod snmn;
pub mod weights;

use anyhow::{Context, Result};
use burn::prelude::*;
use burn::tensor::activation::softmax;

use self::encoder::{Encoder, PIXELS};
use self::grid::{Encoding, GRID};
use self::layers::{Initializer, tensor, values};
use self::snmn::modules::Cells;
use self::snmn::{Activations, SnmnCaps, SnmnConfig};
use self::weights::Weights;
use crate::input::vocabulary::Token;

/// The encoder and a reasoner, on the CPU.
pub struct Network {
    pub encoder: Encoder,
    pub reasoner: SnmnCaps,
}

pub fn load_encoder(weights: &Weights) -> Result<Encoder> {
    weights.expect_model(encoder::NAME)?;
    weights.load_into(Encoder::new(&mut Initializer::new(0, &Device::flex())))
}

impl Network {
    pub fn load(encoder: &Weights, reasoner: &Weights) -> Result<Self> {
        reasoner.expect_model(snmn::NAME)?;
        let config: SnmnConfig = serde_json::from_value(reasoner.provenance.config.clone())
            .context("the weights file is damaged: the model's sizes cannot be read")?;
        config.check()?;
        let blank = SnmnCaps::new(config, &mut Initializer::new(0, &Device::flex()));
        Ok(Self { encoder: load_encoder(encoder)?, reasoner: reasoner.load_into(blank)? })
    }

    /// How much of the vocabulary the reasoner knows.
    pub fn known_tokens(&self) -> usize {
        self.reasoner.question.embedding.dims()[0]
    }

    /// `[PIXELS.cells(), 3]` -> the encoding, and the capsules `[GRID.cells(), C × CAPSULE]`.
    pub fn see(&self, pixels: &[f32]) -> (Encoding, Vec<f32>) {
        let (grid, mask) =
            self.encoder.forward(tensor(pixels.into(), [PIXELS.cells(), 3], &Device::flex()));
        let capsules = values(self.reasoner.see(grid.clone()));
        (Encoding { grid: values(grid), mask: values(mask) }, capsules)
    }

    pub fn reason(&self, capsules: &[f32], tokens: &[Token]) -> Activations {
        let device = Device::flex();
        let capsules =
            tensor(capsules.into(), [1, GRID.cells(), capsules.len() / GRID.cells()], &device);
        let cells = Cells::new(capsules, Tensor::ones([1, 1, GRID.cells()], &device));
        let reasoning = self.reasoner.reason(&cells, &[tokens.into()], None);
        let masks =
            self.reasoner.lenses().map(|lens| lens.capsule_mask(reasoning.plan.queries.clone()));
        Activations {
            module_weights: values(softmax(reasoning.plan.module_logits, 2)),
            word_attention: values(reasoning.plan.word_attention),
            capsule_masks: values(Tensor::cat(masks.into(), 2)),
            maps: [values(reasoning.maps), values(reasoning.other_side)].concat(),
            answer_logits: values(reasoning.answer_logits),
        }
    }
}
