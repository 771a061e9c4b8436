//! `reasonscope render`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use indicatif::ParallelProgressIterator;
use rayon::prelude::*;
use reasonscope_core::input::picture::Picture;
use reasonscope_data::clevr::camera::WIDTH;
use reasonscope_data::clevr::render::render;
use reasonscope_data::files;

use crate::progress;
use crate::replacing::{PngSignature, Replacing};

const SIGNATURE: PngSignature = PngSignature("render");

#[derive(Args)]
pub struct Options {
    /// A file in CLEVR's scene format
    #[arg(value_name = "SCENES.json")]
    scenes: PathBuf,
    /// Receives one 480 × 320 PNG for each image_filename
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    replacing: Replacing,
}

pub fn run(options: &Options) -> Result<()> {
    let records = files::read_scenes(&options.scenes)?.scenes;
    // Every scene is checked before anything is written.
    let mut jobs = Vec::new();
    for record in &records {
        let name = Path::new(&record.image_filename);
        ensure!(
            name.file_name() == Some(name.as_os_str()),
            "image_filename {name:?} must be a file name, without folders"
        );
        let (scene, path) = (record.scene()?, options.out.join(name));
        // The first release signed nothing, but replacing a picture by itself loses nothing.
        let is_same =
            |file: &[u8]| Picture::decode(file).is_ok_and(|it| it.0 == render(&scene, WIDTH));
        options.replacing.check(&path, |file| SIGNATURE.is_on(file) || is_same(file))?;
        jobs.push((scene, path));
    }
    files::create_folder(&options.out)?;
    (jobs.par_iter().progress_with(progress::bar(jobs.len(), "rendering"))).try_for_each(
        |(scene, path)| {
            Ok(fs_err::write(path, SIGNATURE.signed(&files::png(&render(scene, WIDTH))?))?)
        },
    )
}
