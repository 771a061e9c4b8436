//! `reasonscope pair`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use indicatif::ParallelProgressIterator;
use pollster::block_on;
use rayon::prelude::*;
use reasonscope_core::input::sentence::Task;
use reasonscope_core::random::Random;
use reasonscope_data::clevr::formats::{QuestionFile, QuestionRecord, program_records};
use reasonscope_data::clevr::pairing::pair;
use reasonscope_data::files;
use serde_json::json;

use crate::dataset::Dataset;
use crate::model_options::ModelOptions;
use crate::progress;
use crate::replacing::Replacing;

#[derive(Args)]
pub struct Options {
    /// Questions with their answers, as in CLEVR-Humans. Their own scenes are not needed
    #[arg(long, value_name = "FILE")]
    questions: PathBuf,
    /// A folder that `generate` wrote
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// Receives the questions, for `train --extra-questions` and `train --reinforce`
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    model: ModelOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let engine = options.model.engine()?;
    ensure!(
        engine.capabilities().runs_programs,
        "give a --model that writes programs, such as lg-cosatt"
    );
    let info = json!({ "made by": "reasonscope pair" });
    options.replacing.check(&options.out, |file| {
        serde_json::from_slice::<QuestionFile>(file).is_ok_and(|it| it.info == info)
    })?;
    let dataset = Dataset::open(&options.data)?;
    let records = files::read_json::<QuestionFile>(&options.questions)?.answered()?;

    let paired = |(index, record): (usize, &QuestionRecord)| {
        // A sentence that is too long has no program.
        let parsed =
            block_on(engine.reasoner().parse(&record.question, Task::Answer)).ok().flatten();
        let random = &mut Random::new(0, index as u64);
        let pairs = pair(record, parsed.as_ref(), &dataset.scenes, random);
        Vec::from_iter(pairs.into_iter().map(|(scene, program)| QuestionRecord {
            image_index: scene,
            image_filename: dataset.image_names[scene].clone(),
            program: program.map(program_records).unwrap_or_default(),
            ..record.clone()
        }))
    };
    let bar = progress::bar(records.len(), "pairing");
    let found: Vec<_> = records.par_iter().enumerate().progress_with(bar).map(paired).collect();
    let placed = found.iter().filter(|copies| !copies.is_empty()).count();
    eprintln!("{placed} of {} questions found a scene", records.len());
    files::write_json(&options.out, &QuestionFile { info, questions: found.concat() })
}
