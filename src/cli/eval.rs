//! `reasonscope eval`

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::model_options::ModelOptions;
use crate::evaluate::{TestSet, answers, perception};
use crate::files;
use crate::world::clevr::{QuestionFile, SceneFile};

#[derive(Args)]
pub struct Options {
    /// A file in CLEVR's scene format
    #[arg(long, value_name = "FILE")]
    scenes: PathBuf,
    /// The scenes' images [default: render them]
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
    /// A file in CLEVR's question format. Without one, the encoder is measured alone
    #[arg(long, value_name = "FILE")]
    questions: Option<PathBuf>,
    /// Print {"measure": {"percent": …, "of": …}, …} in place of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    model: ModelOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let engine = options.model.engine()?;
    let scenes = files::read_json::<SceneFile>(&options.scenes)?.scenes;
    let set = TestSet { scenes, images: options.images.clone() };
    let report = match &options.questions {
        Some(path) => {
            answers::measure(&engine, &set, &files::read_json::<QuestionFile>(path)?.questions)?
        }
        None => perception::measure(&engine, &set)?,
    };
    let printed = if options.json { report.to_json().to_string() } else { report.to_table() };
    Ok(writeln!(stdout(), "{printed}")?)
}
