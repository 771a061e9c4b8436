//! `train --held-out`: accuracy, as a run goes on, on questions that it does not train on.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use pollster::block_on;
use reasonscope_core::boxes::threshold::Thresholding;
use reasonscope_data::clevr::folder::DataFolder;
use reasonscope_data::clevr::formats::{QuestionFile, QuestionRecord};
use reasonscope_data::files;
use reasonscope_engine::{Backend, Checkpoint, built_in};
use reasonscope_models::architecture::Architecture;
use reasonscope_models::registry;
use reasonscope_models::weights::Weights;
use reasonscope_train::evaluate::answers::Benchmark;
use reasonscope_train::evaluate::candidate::{Candidate, TestSet};

use crate::training_data::DataOptions;
use crate::{test_set, weights_files};

pub struct HeldOut {
    model: &'static Architecture,
    encoder: Option<Weights>,
    set: TestSet,
    questions: Vec<QuestionRecord>,
}

impl HeldOut {
    pub fn read(folder: &Path, model: &str, training: &DataOptions) -> Result<Self> {
        let model = registry::model(model).ok().filter(|it| !it.capabilities.reads_photos);
        let model = model.context("--held-out is for the models that answer CLEVR's questions")?;
        let data = DataFolder::find(folder, "val")?;
        let trained_on = DataFolder::find(&training.data, "train")?.images;
        ensure!(
            fs_err::canonicalize(&data.images)? != fs_err::canonicalize(trained_on)?,
            "--held-out must not be the images that the run trains on"
        );
        let questions = files::read_json::<QuestionFile>(&data.questions)?.answered()?;
        ensure!(!questions.is_empty(), "{} has no questions", data.questions.display());
        let set =
            TestSet { progress: |_| Box::new(|| ()), ..test_set::read(None, Some(data.images))? };
        let encoder = training.encoder.as_deref().map(weights_files::read).transpose()?;
        Ok(Self { model, encoder, set, questions })
    }

    /// From 0 to 1, as `eval` measures it.
    pub fn accuracy(&self, weights: Weights) -> Result<f64> {
        let given =
            Vec::from_iter(self.encoder.clone().into_iter().chain([weights]).map(Checkpoint));
        let files = built_in::files(self.model, &given)?;
        let engine = block_on(built_in::engine(self.model, &files, Backend::Cpu))?;
        let candidate = Candidate {
            engine: &engine,
            set: &self.set,
            true_programs: false,
            without_guidance: false,
        };
        let thresholding = Thresholding::new(engine.capabilities().alpha, None, None);
        let benchmark = Benchmark { candidate, boxes: None, thresholding };
        let percent = benchmark.measure(&self.questions)?.to_json()["accuracy"]["percent"].as_f64();
        Ok(percent.context("no question was measured")? / 100.0)
    }
}
