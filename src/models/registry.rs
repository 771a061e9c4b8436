//! Every model, in the order of the menus.

use anyhow::{Context, Result};

use crate::architecture::{Architecture, EncoderArchitecture, WeightsFile};
use crate::{lg_nmn, mac, photo, snmn};

/// The first is the default.
pub static MODELS: &[&Architecture] = &[
    &snmn::SNMN_CAPS,
    &snmn::SNMN,
    &mac::MAC_CAPS,
    &mac::MAC,
    &lg_nmn::LG_COSATT,
    &lg_nmn::LG_BISATT,
    &lg_nmn::IEP,
    &snmn::published::SNMN_CAPS,
    &snmn::published::SNMN,
    &mac::published::MAC_CAPS,
    &mac::published::MAC,
    &lg_nmn::published::LG_COSATT,
    &lg_nmn::published::LG_BISATT,
    &lg_nmn::published::IEP,
    &photo::PHOTO,
];

pub fn models() -> impl Iterator<Item = &'static Architecture> + Clone {
    MODELS.iter().copied()
}

pub fn default_model() -> &'static Architecture {
    MODELS[0]
}

pub fn model(name: &str) -> Result<&'static Architecture> {
    models().find(|model| model.name().eq_ignore_ascii_case(name)).with_context(|| {
        let known = Vec::from_iter(models().map(Architecture::name)).join(", ");
        format!("there is no model called {name:?}; the models are: {known}")
    })
}

/// The same architecture, as published or coached, if the registry has it so.
pub fn relative(of: &Architecture, as_published: bool) -> Option<&'static Architecture> {
    let plain = |model: &Architecture| model.name().trim_start_matches("paper-");
    models()
        .find(|model| plain(model) == plain(of) && model.capabilities.as_published == as_published)
}

/// The same model, with capsules or without, if the registry has it so.
pub fn twin(of: &Architecture, has_capsules: bool) -> Option<&'static Architecture> {
    let plain = |model: &Architecture| model.name().trim_end_matches("-caps");
    models()
        .find(|model| plain(model) == plain(of) && model.capabilities.has_capsules == has_capsules)
}

/// The encoders that the models read through, each once.
pub fn encoders() -> Vec<&'static EncoderArchitecture> {
    let others = models().flat_map(|model| model.other_encoders).copied();
    distinct(models().map(|model| model.encoder).chain(others), |encoder| encoder.name)
}

pub fn encoder(name: &str) -> Result<&'static EncoderArchitecture> {
    let found = encoders().into_iter().find(|encoder| encoder.name == name);
    found.with_context(|| format!("there is no encoder called {name:?}"))
}

/// The weights that the models are loaded from, each once.
pub fn weights_files() -> Vec<&'static WeightsFile> {
    distinct(models().flat_map(Architecture::files), |file| file.name)
}

pub fn weights_file(name: &str) -> Result<&'static WeightsFile> {
    match weights_files().into_iter().find(|file| file.name == name) {
        Some(file) => Ok(file),
        None => Ok(&model(name)?.weights),
    }
}

/// Where the page finds one of [`Architecture::site_files`].
pub fn site_path(name: &str) -> String {
    format!("weights/{name}.safetensors")
}

fn distinct<T>(all: impl Iterator<Item = T>, name: fn(&T) -> &'static str) -> Vec<T> {
    let mut kept = Vec::new();
    for item in all {
        if !kept.iter().any(|other| name(other) == name(&item)) {
            kept.push(item);
        }
    }
    kept
}
