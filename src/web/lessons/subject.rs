//! What a lesson's page directs the eye to.

use strum::{EnumMessage, IntoStaticStr, VariantArray};

use crate::state::layout::Choice;

#[derive(Clone, Copy, Debug, PartialEq, EnumMessage, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Region {
    Image,
    Answer,
    /// The image, with the panel under it.
    Tools,
    Steps,
    Diagram,
    /// What opens under the diagram for a block.
    Numbers,
    /// What `open=` names.
    Panel,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Subject {
    pub region: Region,
    /// One stage of the numbers, from 0.
    pub stage: Option<usize>,
}

impl Subject {
    /// From `steps`, or `numbers 2`.
    pub fn parse(text: &str) -> Option<Self> {
        let (name, number) = text.split_once(' ').map_or((text, None), |it| (it.0, Some(it.1)));
        let stage = match (Region::from_name(name)?, number) {
            (_, None) => None,
            (Region::Numbers, Some(number)) => {
                Some(number.trim().parse::<usize>().ok()?.checked_sub(1)?)
            }
            _ => return None,
        };
        Some(Self { region: Region::from_name(name)?, stage })
    }
}
