//! What an engine is made of, for those who look under the hood.

use super::{Engine, Mind, Stepwise};
use crate::gpu::Constants;
use crate::models::lg_nmn::convolution::TAPS;
use crate::models::lg_nmn::guidance::GUIDES;
use crate::world::program::ANSWERS;

pub struct Anatomy {
    /// The lengths of the tensors' axes, each under the letter that the equations give it.
    pub sizes: Vec<(char, usize)>,
    /// Empty on the CPU.
    pub constants: Constants,
}

impl Engine {
    pub(crate) fn anatomy(&self) -> Anatomy {
        match &self.mind {
            Mind::Stepwise(mind) => mind.anatomy(),
            Mind::Photo(mind) => mind.stepwise.anatomy(),
            Mind::Modular(mind) => Anatomy {
                sizes: vec![
                    ('D', mind.network.config.width),
                    ('G', GUIDES),
                    ('T', TAPS),
                    ('A', ANSWERS),
                ],
                constants: mind
                    .shaders
                    .as_ref()
                    .map(|shaders| shaders.constants().clone())
                    .unwrap_or_default(),
            },
        }
    }
}

impl Stepwise {
    fn anatomy(&self) -> Anatomy {
        let config = self.reasoner.config();
        let sizes = vec![
            ('A', config.answers()),
            ('C', config.types()),
            ('D', config.channels()),
            ('E', config.embedding),
            ('H', config.context()),
            ('M', config.memory),
            ('N', config.cells().cells()),
            ('R', config.read),
            ('U', config.cues()),
        ];
        Anatomy {
            sizes,
            constants: self
                .shaders
                .as_ref()
                .map(|shaders| shaders.constants().clone())
                .unwrap_or_default(),
        }
    }
}
