//! `reasonscope calibrate`

use std::path::PathBuf;

use crate::models::config::Model;
use anyhow::{Result, ensure};
use clap::Args;

use super::model_options::ModelOptions;
use crate::data_folder::DataFolder;
use crate::evaluate::{Candidate, TestSet, calibration};
use crate::files;
use crate::world::clevr::{QuestionFile, SceneFile};

#[derive(Args)]
pub struct Options {
    /// A folder that `generate` wrote, with questions, and that the model was not trained on
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// Receives the model's weights, with their temperature
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    model: ModelOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let (model, mut weights) = options.model.files()?;
    ensure!(model != Model::Photo, "the photo model cannot be calibrated");
    weights.values_mut().for_each(|file| file.provenance.calibration = None);
    let engine = options.model.start(model, &weights)?;
    let DataFolder { scenes, images, questions } = DataFolder::find(&options.data, "val")?;
    let set =
        TestSet { scenes: files::read_json::<SceneFile>(&scenes)?.scenes, images: Some(images) };
    let candidate = Candidate { engine: &engine, set: &set, true_programs: false };
    let fitted =
        calibration::fit(candidate, &files::read_json::<QuestionFile>(&questions)?.questions)?;
    eprintln!("{}: temperature {}", model.name(), fitted.temperature);

    let mut calibrated = weights[model.name()].clone();
    calibrated.provenance.calibration = Some(fitted);
    files::write_atomically(&options.out, &calibrated.to_bytes()?)
}
