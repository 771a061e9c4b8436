//! `reasonscope encode`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use pollster::block_on;

use crate::engine::photo::{PhotoEye, cache};
use crate::files;
use crate::input::square::Square;

#[derive(Args)]
pub struct Options {
    photo: PathBuf,
    /// Receives a weights file, with a row for each of the 24 × 24 cells
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(Options { photo, out }: &Options) -> Result<()> {
    let square = Square::of(&files::read_picture(photo)?);
    let eye = block_on(PhotoEye::open(cache::tensors()?, None))?;
    files::write_atomically(out, &block_on(eye.encode(&square, |_| ()))?.to_bytes()?)
}
