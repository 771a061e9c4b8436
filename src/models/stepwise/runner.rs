//! SNMN or MAC on either backend.

use std::sync::Arc;

use anyhow::Result;
use burn::prelude::*;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_core::math::row;
use reasonscope_core::trace::{Step, Trace};
use reasonscope_gpu::runtime::Gpu;
use reasonscope_simd::capsules::{CAPSULE, ITERATIONS};

use super::cues::CueTables;
use super::gpu::GpuNetwork;
use super::network::{Activations, Inputs, Network};
use super::replay::Replay;
use super::vision::StemOutput;
use crate::explanation::Explanation;
use crate::image_state::Routing;
use crate::nn::forcing::Forced;
use crate::nn::layers::{tensor, values};
use crate::nn::selection::selection;
use crate::nn::shaders::LSTM;
use crate::reasoner::Run;

pub struct Runner {
    pub network: Arc<dyn Network>,
    pub(super) shaders: Option<GpuNetwork>,
    /// Divides the answers' logits.
    pub temperature: f32,
}

/// What questions about one image start from.
pub struct PreparedCells {
    /// `[N, features]`: what the stem read.
    pub features: Vec<f32>,
    /// `[N, D]`
    pub values: Vec<f32>,
    /// `[N]`: how much each cell counts for.
    pub shares: Vec<f32>,
}

/// One step of a run, before it is laid over the image.
pub struct StepOutput {
    /// `[N]`: how surely it selects each cell.
    pub selection: Vec<f32>,
    module: &'static str,
    module_weight: f32,
    word_attention: Vec<f32>,
    capsule_mask: Option<Vec<f32>>,
    selected: f32,
}

impl StepOutput {
    /// `attention` is the selection as it lies on a grid that is `columns` wide.
    pub fn to_step(&self, attention: &[f32], columns: usize) -> Step {
        let mut step = Step::new(self.module, self.word_attention.clone(), attention, columns);
        step.module_weight = self.module_weight;
        step.selected = self.selected;
        step.reads_words = self.capsule_mask.is_some();
        // Without capsules there is one type, whose mask is always 1.
        step.capsule_mask =
            self.capsule_mask.clone().filter(|mask| mask.len() > 1).unwrap_or_default();
        step
    }
}

impl Runner {
    pub fn new(
        network: impl Network + 'static,
        temperature: f32,
        gpu: Option<&Gpu>,
    ) -> Result<Self> {
        let shaders = gpu.map(|gpu| GpuNetwork::new(gpu, &network)).transpose()?;
        Ok(Self { network: Arc::new(network), shaders, temperature })
    }

    /// From `[N, features]`.
    pub async fn stem(&self, features: &[f32]) -> Result<StemOutput> {
        match &self.shaders {
            Some(shaders) => shaders.stem(features).await,
            None => Ok(self.stem_in_burn(features)),
        }
    }

    pub(super) fn stem_in_burn(&self, features: &[f32]) -> StemOutput {
        let config = self.network.config();
        let shape = [1, config.cells().cells(), config.features];
        self.network.vision().run(tensor(features.into(), shape, &Device::flex()))
    }

    /// C, or zero without capsules.
    pub fn capsule_types(&self) -> usize {
        self.network.config().capsules.map_or(0, |capsules| capsules.types)
    }

    /// `places` says which of the stem's cells each cell of the attention maps shows.
    pub fn routing(&self, record: Vec<f32>, places: Vec<usize>) -> Option<Routing> {
        let types = self.capsule_types();
        (!record.is_empty()).then_some(Routing { iterations: ITERATIONS, types, record, places })
    }

    pub async fn reason(
        &self,
        cells: &PreparedCells,
        (tokens, cues): (&[Token], Option<&CueTables<'_>>),
        (capsules_off, forced): (&[usize], Option<&Forced>),
    ) -> Result<Activations> {
        let values = switched_off(&cells.values, self.capsule_types(), capsules_off);
        let inputs = Inputs { cells: &values, shares: &cells.shares, forced, cues };
        match &self.shaders {
            Some(shaders) => shaders.reason(&inputs, tokens).await,
            None => Ok(self.reason_in_burn(&inputs, tokens)),
        }
    }

    pub(super) fn reason_in_burn(&self, inputs: &Inputs, tokens: &[Token]) -> Activations {
        self.network.activations(&inputs.to_cells(), tokens)
    }

    pub fn steps(&self, activations: &Activations, cells: &PreparedCells) -> Vec<StepOutput> {
        let count = self.network.config().steps;
        let step = |index| {
            let reading = self.network.step(activations, index);
            let selection = selection(&reading.map);
            StepOutput {
                module: reading.module,
                module_weight: reading.module_weight,
                word_attention: row(&activations.word_attention, index, count).to_vec(),
                capsule_mask: reading.capsule_mask,
                selected: selection
                    .iter()
                    .zip(&cells.shares)
                    .map(|(cell, share)| cell * share)
                    .sum(),
                selection,
            }
        };
        (0..count).map(step).collect()
    }

    pub fn explain(&self, trace: &Trace, index: usize) -> Explanation {
        let (config, is_last) = (self.network.config(), index + 1 == trace.working_steps().len());
        let constants = self.shaders.as_ref().map(|shaders| shaders.per_question.constants.clone());
        Explanation {
            sizes: vec![
                ('A', config.answers()),
                ('C', config.types()),
                ('D', config.channels()),
                ('E', config.embedding),
                ('H', config.context()),
                ('M', config.memory),
                ('N', config.cells().cells()),
                ('R', config.read),
                ('S', trace.words.len()),
                ('U', config.cues()),
            ],
            constants: constants.unwrap_or_default(),
            ..self.network.explain(&trace.steps[index], is_last)
        }
    }
}

/// What [`Runner::reason`] was given for a run, put through burn. `places` is as for [`Runner::routing`].
pub fn replay<'a>(
    network: &dyn Network,
    (cells, places): (&'a PreparedCells, Vec<usize>),
    (tokens, cues): (&[Token], Option<&CueTables>),
    (run, forced): (&Run, Option<&Forced>),
) -> Replay<'a> {
    let kept = switched_off(&cells.values, run.image.capsule_types, &run.changes.capsules_off);
    let inputs = Inputs { cells: &kept, shares: &cells.shares, forced, cues };
    Replay {
        features: &cells.features,
        cells: &cells.values,
        places,
        word_states: values(network.question().read(&[tokens.into()]).states),
        lstm_shader: &LSTM.own,
        step: network.replay(&inputs.to_cells(), tokens, run.step),
    }
}

/// `[N, types × CAPSULE]`, with the poses and activations of some types zeroed in every cell.
pub fn switched_off(cells: &[f32], types: usize, off: &[usize]) -> Vec<f32> {
    let mut cells = cells.to_vec();
    for &kind in off {
        cells.chunks_mut(CAPSULE).skip(kind).step_by(types).for_each(|capsule| capsule.fill(0.0));
    }
    cells
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_capsule_type_is_switched_off_in_every_cell_and_no_other_is() {
        let cells = switched_off(&[1.0; 5 * 8 * CAPSULE], 8, &[2]);
        for (index, capsule) in cells.chunks(CAPSULE).enumerate() {
            assert_eq!(capsule, [f32::from(index % 8 != 2); CAPSULE]);
        }
    }
}
