//! What an engine is made of, for those who look under the hood.

use super::{Engine, Mind};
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
        let (mut sizes, constants) = match &self.mind {
            Mind::Stepwise(mind) => {
                let config = mind.reasoner.config();
                let sizes = vec![
                    ('C', config.types()),
                    ('D', config.channels()),
                    ('E', config.embedding),
                    ('H', config.context()),
                    ('M', config.memory),
                    ('R', config.read),
                ];
                (sizes, mind.shaders.as_ref().map(|shaders| shaders.constants()))
            }
            Mind::Modular(mind) => {
                let sizes = vec![('D', mind.network.config.width), ('G', GUIDES), ('T', TAPS)];
                (sizes, mind.shaders.as_ref().map(|shaders| shaders.constants()))
            }
        };
        sizes.push(('A', ANSWERS));
        Anatomy { sizes, constants: constants.cloned().unwrap_or_default() }
    }
}
