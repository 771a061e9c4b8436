//! The files in `weights/`, as they were at compile time. The page fetches them instead.

use anyhow::{Context, Result};

use crate::models::config::Model;
use crate::models::weights::{WeightFiles, Weights};

macro_rules! files {
    ($($name:literal),*) => {
        [$(($name, include_bytes!(concat!("../../weights/", $name, ".safetensors")))),*]
    };
}

static FILES: [(&str, &[u8]); 11] = files![
    "encoder",
    "program-generator",
    "snmn-caps",
    "snmn",
    "mac-caps",
    "mac",
    "lg-cosatt",
    "lg-bisatt",
    "iep",
    "photo",
    "photo-words"
];

pub fn built_in(name: &str) -> Result<Weights> {
    let file = FILES.iter().find(|(known, _)| *known == name);
    Weights::from_bytes(file.with_context(|| format!("there are no weights called {name}"))?.1)
}

/// All that a model needs.
pub fn built_in_files(model: Model) -> Result<WeightFiles> {
    model.files().into_iter().map(|name| Ok((name, built_in(name)?))).collect()
}
