//! The models that the visitor has brought as weights files. They last until the page is closed.

use std::sync::RwLock;

use anyhow::Result;
use reasonscope_core::wording::listed;
use reasonscope_models::architecture::{Architecture, WeightsFile};
use reasonscope_models::registry;
use reasonscope_models::weights::Weights;

use crate::state::models::Model;

/// In links, an own model is `own.ARCHITECTURE.CHECKSUM`.
const PREFIX: &str = "own.";
const LONGEST_TITLE: usize = 48;

static OWN: RwLock<Vec<&'static OwnModel>> = RwLock::new(Vec::new());

pub struct OwnModel {
    /// The registry's entry, with a name, a title and a summary of its own.
    entry: Architecture,
    base: Model,
    sources: Vec<Source>,
}

/// Where one of a model's files comes from.
#[derive(Clone)]
pub struct Source {
    /// The name of the file in the registry, such as `encoder`.
    pub role: &'static str,
    pub address: String,
}

fn find(name: &str) -> Option<&'static OwnModel> {
    OWN.read().ok()?.iter().copied().find(|own| own.entry.name() == name)
}

pub fn all() -> Vec<Model> {
    OWN.read().iter().flat_map(|all| all.iter().map(|own| &own.entry)).collect()
}

/// Those of the same weights and companions are one model. `checksum` is of them all.
pub fn add(
    base: Model,
    (file_name, weights): (&str, &Weights),
    checksum: u32,
    sources: Vec<Source>,
) -> Model {
    let name = format!("{PREFIX}{}.{checksum:08x}", base.name());
    if let Some(known) = find(&name) {
        return &known.entry;
    }
    let stem =
        String::from_iter(file_name.trim_end_matches(".safetensors").chars().take(LONGEST_TITLE));
    let is_free = |title: &String| registry::models().chain(all()).all(|it| it.title != title);
    let mut titles =
        [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem} ({number})")));
    let record = &weights.provenance;
    let told = match &record.supervision[..] {
        [] => base.weights.supervision(&record.recipe),
        told => told.to_vec(),
    };
    let summary = format!(
        "{} from a file, after {} steps of training{}. It was told {}.",
        base.title,
        record.steps_in_all_stages(),
        if record.recipe["exercises"].is_array() { " on a few kinds of question" } else { "" },
        listed(told, "and")
    );
    let entry = Architecture {
        weights: WeightsFile { name: name.leak(), ..base.weights },
        title: titles.find(is_free).unwrap_or_default().leak(),
        summary: summary.leak(),
        encoder: base.encoder_of(weights),
        ..*base
    };
    let own: &OwnModel = Box::leak(Box::new(OwnModel { entry, base, sources }));
    OWN.write().iter_mut().for_each(|all| all.push(own));
    &own.entry
}

/// As [`registry::model`]. An own model that the page no longer has gives way to the shipped one.
pub fn model(name: &str) -> Result<Model> {
    let base = name.strip_prefix(PREFIX).and_then(|rest| rest.split('.').next());
    find(name).map_or_else(|| registry::model(base.unwrap_or(name)), |own| Ok(&own.entry))
}

pub fn is_lost(name: &str) -> bool {
    name.starts_with(PREFIX) && find(name).is_none()
}

/// The registry's entry for any model.
pub fn base(model: Model) -> Model {
    find(model.name()).map_or(model, |own| own.base)
}

/// For any model.
pub fn sources(model: Model) -> Vec<Source> {
    let shipped =
        |file: &WeightsFile| Source { role: file.name, address: registry::site_path(file.name) };
    find(model.name())
        .map_or_else(|| model.files().map(shipped).collect(), |own| own.sources.clone())
}

/// Tells apart the encoders that models read through.
pub fn encoder_key(model: Model) -> String {
    let own = sources(model).into_iter().find(|source| source.role == model.encoder.name);
    own.map_or(model.encoder.name.to_owned(), |source| source.address)
}

#[cfg(test)]
mod tests {
    use reasonscope_engine::built_in;

    use super::*;

    #[test]
    fn each_file_gets_its_own_title_and_a_lost_one_gives_way() {
        let (mac, weights) = (registry::model("mac").unwrap(), built_in::weights("mac").unwrap());
        let [first, again, other] = [1, 1, 2]
            .map(|checksum| add(mac, ("mine.safetensors", &weights), checksum, Vec::new()));
        assert_eq!([first, again, other].map(|model| model.title), ["mine", "mine", "mine (2)"]);
        assert_eq!((model(other.name()).unwrap(), base(other)), (other, mac));
        assert!(is_lost("own.mac.00000003") && !is_lost(first.name()) && !is_lost("mac"));
        assert_eq!(model("own.mac.00000003").unwrap(), mac);
    }
}
