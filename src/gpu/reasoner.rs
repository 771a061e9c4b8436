//! Any of the reasoners, with its weights uploaded and its kernels compiled. Its twin is
//! `models::reasoner`.

use anyhow::{Result, ensure};
use bytemuck::cast_slice;

use super::convolution::{Activation, Layers, pointwise};
use super::kernels::{self, Kernels};
use super::runtime::{Buffer, Dispatch, Gpu};
use super::{capsules, mac, snmn};
use crate::input::vocabulary::Token;
use crate::models::reasoner::{Activations, Given, Reasoner};
use crate::models::vision::Seen;

pub struct GpuReasoner {
    gpu: Gpu,
    grid: Buffer,
    pub(super) per_image: Vec<Dispatch>,
    cells: Buffer,
    routing: Option<Buffer>,
    pub(super) per_question: Kernels,
    steps: usize,
    /// How many numbers the capsule masks of all steps come to.
    mask_length: usize,
}

impl GpuReasoner {
    pub fn new(gpu: &Gpu, reasoner: &Reasoner) -> Result<Self> {
        let (config, vision, _) = reasoner.parts();
        ensure!(
            kernels::fit(config),
            "this model is too wide for the shaders; run it with --backend cpu"
        );
        let (grid, mut layers) =
            (gpu.buffer(config.cells().cells() * config.features), Layers::new(gpu));
        let (mut cells, mut routing) = (grid.clone(), None);
        for layer in &vision.stem {
            cells = layers.convolve(layer, vision.window, Activation::Elu, &cells, None);
        }
        if let Some(model) = &vision.capsules {
            let primary = layers.convolve(
                &model.primary,
                pointwise(config.cells()),
                Activation::None,
                &cells,
                None,
            );
            let [routed, record] =
                capsules::route(&mut layers, model, &primary, config.cells().cells());
            (cells, routing) = (routed, Some(record));
        }
        let (per_question, masks) = match reasoner {
            Reasoner::Snmn(model) => (snmn::kernels(gpu, model), model.lenses().len()),
            Reasoner::Mac(model) => (mac::kernels(gpu, model), 1),
        };
        Ok(Self {
            gpu: gpu.clone(),
            grid,
            per_image: layers.dispatches,
            cells,
            routing,
            per_question,
            steps: config.steps,
            mask_length: config.steps * masks * config.types(),
        })
    }

    #[cfg(feature = "web")]
    pub fn constants(&self) -> &super::Constants {
        &self.per_question.constants
    }

    pub async fn see(&self, grid: &[f32]) -> Result<Seen> {
        let inputs = [(&self.grid, cast_slice(grid))];
        let Some(routing) = &self.routing else {
            let [cells] = self.gpu.run(&inputs, &self.per_image, [&self.cells]).await?;
            return Ok(Seen { cells, routing: Vec::new() });
        };
        let [cells, routing] =
            self.gpu.run(&inputs, &self.per_image, [&self.cells, routing]).await?;
        Ok(Seen { cells, routing })
    }

    pub async fn reason(&self, given: &Given<'_>, tokens: &[Token]) -> Result<Activations> {
        let (question, cells) = (kernels::question_buffer(tokens), kernels::cells_buffer(given));
        let mut inputs = vec![("question", cast_slice(&question)), ("cells", cast_slice(&cells))];
        if let Some(cues) = given.cues {
            inputs.extend([
                ("word_cues", cast_slice(&cues.words)),
                ("pair_cues", cast_slice(cues.pairs)),
            ]);
        }
        let outputs = ["choices", "word_attention", "masks", "maps", "answer_logits"];
        let [choices, mut word_attention, mut capsule_masks, maps, answer_logits] =
            self.per_question.run(&inputs, outputs).await?;
        word_attention.truncate(self.steps * tokens.len());
        capsule_masks.truncate(self.mask_length);
        Ok(Activations { choices, word_attention, capsule_masks, maps, answer_logits })
    }
}
