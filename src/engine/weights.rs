//! The files in `weights/`, as they were at compile time. The page fetches them instead.

use anyhow::Result;

use crate::models::config::Model;
use crate::models::weights::Weights;

pub fn built_in_encoder() -> Result<Weights> {
    Weights::from_bytes(include_bytes!("../../weights/encoder.safetensors"))
}

pub fn built_in_reasoner(model: Model) -> Result<Weights> {
    Weights::from_bytes(match model {
        Model::SnmnCaps => include_bytes!("../../weights/snmn-caps.safetensors"),
        Model::Snmn => include_bytes!("../../weights/snmn.safetensors"),
        Model::MacCaps => include_bytes!("../../weights/mac-caps.safetensors"),
        Model::Mac => include_bytes!("../../weights/mac.safetensors"),
    })
}
