//! `reasonscope render`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use indicatif::ParallelProgressIterator;
use rayon::prelude::*;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::extent::Extent;
use reasonscope_core::input::picture::Picture;
use reasonscope_core::trace::Mask;
use reasonscope_data::clevr::camera::{HEIGHT, WIDTH};
use reasonscope_data::clevr::render::{render, visible_pixels};
use reasonscope_data::clevr::scene::Scene;
use reasonscope_data::files;
use serde_json::json;

use crate::replacing::{PngSignature, Replacing};
use crate::{json_lines, progress};

const SIGNATURE: PngSignature = PngSignature("render");
const TRUTH_FORMAT_VERSION: u32 = 1;

#[derive(Args)]
pub struct Options {
    /// A file in CLEVR's scene format
    #[arg(value_name = "SCENES.json")]
    scenes: PathBuf,
    /// Receives one 480 × 320 PNG for each image_filename
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Also write a line for each scene, with its objects' boxes and masks in that PNG
    #[arg(long, value_name = "FILE.jsonl")]
    truth: Option<PathBuf>,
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
    if let Some(path) = &options.truth {
        json_lines::check_writable(path, "masks", options.replacing)?;
        let lines =
            jobs.par_iter().zip(&records).map(|((scene, _), it)| truth(scene, &it.image_filename));
        json_lines::write(path, lines.collect::<Vec<_>>())?;
    }
    (jobs.par_iter().progress_with(progress::bar(jobs.len(), "rendering"))).try_for_each(
        |(scene, path)| {
            Ok(fs_err::write(path, SIGNATURE.signed(&files::png(&render(scene, WIDTH))?))?)
        },
    )
}

/// A line of JSON. An object that is wholly hidden has no box.
fn truth(scene: &Scene, image: &str) -> String {
    let extent = Extent { rows: HEIGHT as usize, columns: WIDTH as usize };
    let shown = |object: usize| {
        let pixels = Vec::from_iter(visible_pixels(scene, object));
        let bounds = (!pixels.is_empty()).then(|| Bounds::around(pixels.iter().copied()));
        (bounds, Mask::of_cells(extent, pixels.iter().map(|(x, y)| (y * WIDTH + x) as usize)))
    };
    let (boxes, masks): (Vec<_>, Vec<_>) = (0..scene.objects.len()).map(shown).unzip();
    json!({ "format": TRUTH_FORMAT_VERSION, "image": image, "boxes": boxes, "masks": masks })
        .to_string()
}
