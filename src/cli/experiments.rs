//! `ask --experiment`: the page's experiments, on a picture in a file.

use std::path::Path;

use anyhow::{Context, Result, bail};
use reasonscope_core::trace::Trace;
use reasonscope_data::files;
use reasonscope_engine::experiment::{Experiment, covered_crop};
use reasonscope_engine::parameters::Parameters;
use reasonscope_engine::{EncodedImage, Engine};

/// Unlike in a link, an unknown name is an error: it would pass for an experiment with no effect.
pub fn read(text: &str) -> Result<Experiment> {
    let parameters = Parameters::new(text);
    if let Some(name) = parameters.names().find(|name| !Experiment::PARAMETERS.contains(name)) {
        bail!("an experiment has no “{name}”; it has {}", Experiment::PARAMETERS.join(", "));
    }
    Experiment::from_link(&parameters).context("cannot read the experiment")
}

pub async fn run(
    experiment: &Experiment,
    engine: &Engine,
    (path, image): (&Path, &EncodedImage),
    original: &Trace,
) -> Result<Trace> {
    let mut covered = image.clone();
    if !experiment.covers.is_empty() {
        let network = engine.encoder().network();
        let crops = network.crops(&files::read_picture(path)?);
        let crop = covered_crop(crops, &experiment.covers, image.state.framing);
        covered = engine.prepare(&network.encode(&[crop], &|_| ()).await?).await?;
    }
    Ok(experiment.run(engine, [image, &covered], original).await?.0)
}
