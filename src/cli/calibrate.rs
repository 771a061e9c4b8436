//! `reasonscope calibrate`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use reasonscope_data::clevr::folder::DataFolder;
use reasonscope_data::clevr::formats::QuestionFile;
use reasonscope_data::files;
use reasonscope_models::weights::Weights;
use reasonscope_train::evaluate::candidate::Candidate;
use reasonscope_train::evaluate::{calibration, capsules};

use crate::model_options::ModelOptions;
use crate::replacing::Replacing;
use crate::{test_set, weights_files};

#[derive(Args)]
pub struct Options {
    /// A folder that `generate` wrote, with questions, and that the model was not trained on
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// Receives the model's weights, with their temperature and a profile of their capsules
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// First round the weights to seven significant bits, which makes them a quarter smaller to download
    #[arg(long)]
    coarsen: bool,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    model: ModelOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let (model, mut weights) = (options.model.architecture()?, options.model.files()?);
    ensure!(
        !model.capabilities.reads_photos,
        "the photo model cannot be calibrated again; `train` does that"
    );
    // It replaces an earlier calibration, or the very weights that it calibrates.
    options.replacing.check(&options.out, |file| {
        let is_input = |it: &Weights| it.fingerprint() == weights[model.name()].fingerprint();
        Weights::from_bytes(file)
            .is_ok_and(|it| it.provenance.calibration.is_some() || is_input(&it))
    })?;
    weights.values_mut().for_each(|file| file.provenance.calibration = None);
    if let Some(own) = weights.get_mut(model.name()).filter(|_| options.coarsen) {
        own.coarsen();
    }
    let engine = options.model.engine_from(&weights)?;
    let DataFolder { scenes, images, questions } = DataFolder::find(&options.data, "val")?;
    let set = test_set::read(Some(&scenes), Some(images))?;
    let candidate =
        Candidate { engine: &engine, set: &set, true_programs: false, without_guidance: false };
    let questions = files::read_json::<QuestionFile>(&questions)?.answered()?;
    let fitted = calibration::fit(candidate, &questions)?;
    eprintln!("{}: temperature {}", model.name(), fitted.temperature);

    let mut calibrated = weights[model.name()].clone();
    calibrated.provenance.calibration = Some(fitted);
    calibrated.provenance.capsule_profile = capsules::profile(candidate, &questions)?;
    weights_files::write(&options.out, &calibrated)
}
