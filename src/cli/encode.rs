//! `reasonscope encode`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use pollster::block_on;
use reasonscope_data::files;
use reasonscope_models::stored_features;
use reasonscope_models::weights::Weights;

use crate::photo_features;
use crate::replacing::Replacing;

#[derive(Args)]
pub struct Options {
    photo: PathBuf,
    /// Receives a weights file, with a row for each of the 24 × 24 cells
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    replacing: Replacing,
}

pub fn run(Options { photo, out, replacing }: &Options) -> Result<()> {
    replacing.check(out, |file| {
        Weights::from_bytes(file).is_ok_and(|it| stored_features::values(&it).is_ok())
    })?;
    let features = block_on(photo_features::encoder(None)?.encode(&files::read_picture(photo)?))?;
    files::write_atomically(out, &stored_features::to_bytes(&features)?)
}
