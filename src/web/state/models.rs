//! The registry's models, by the part that they play in the page.

use reasonscope_core::wording::listed;
use reasonscope_models::architecture::Architecture;
use reasonscope_models::download::Download;
use reasonscope_models::registry;

pub type Model = &'static Architecture;

/// The models for rendered scenes. They need no large download.
pub fn clevr_models() -> impl Iterator<Item = Model> {
    registry::models().filter(|model| !model.capabilities.reads_photos)
}

/// The model that is offered for a photograph.
pub fn photo_model() -> Model {
    let found = registry::models().find(|model| model.capabilities.reads_photos);
    found.expect("the registry has a model for photographs")
}

/// The model that is offered for a referring expression.
pub fn referring_model() -> Model {
    let found = registry::models().find(|model| model.capabilities.runs_programs);
    found.expect("the registry has a model that runs programs")
}

/// One model for each architecture: the coached one.
pub fn architectures() -> impl Iterator<Item = Model> {
    registry::models().filter(|model| !model.capabilities.as_published)
}

/// Some models, in runs that share a paper.
pub fn by_paper(models: impl Iterator<Item = Model>) -> Vec<Vec<Model>> {
    let mut groups: Vec<Vec<Model>> = Vec::new();
    for model in models {
        match groups.iter_mut().find(|group| group[0].paper.url == model.paper.url) {
            Some(group) => group.push(model),
            None => groups.push(vec![model]),
        }
    }
    groups
}

/// The titles of the CLEVR architectures that have capsules, as a list in a sentence.
pub fn titles_with_capsules() -> String {
    let models = architectures()
        .filter(|model| model.capabilities.has_capsules && !model.capabilities.reads_photos);
    listed(models.map(|model| model.title), "and")
}

/// The encoder that a visitor must agree to download.
pub fn photo_download() -> &'static Download {
    photo_model().encoder.download.expect("the photo encoder is another project's")
}
