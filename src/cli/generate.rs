//! `reasonscope generate`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use indicatif::ParallelProgressIterator;
use rayon::prelude::*;
use reasonscope_core::random::Random;
use reasonscope_data::clevr::camera::WIDTH;
use reasonscope_data::clevr::folder::DataFolder;
use reasonscope_data::clevr::formats::{SceneFile, SceneRecord};
use reasonscope_data::clevr::render::render;
use reasonscope_data::clevr::sampler::{crowd_size, sample_scene};
use reasonscope_data::clevr::variety::sample_varied;
use reasonscope_data::files;
use serde::Deserialize;
use serde_json::json;

use crate::generated_sets::{Amounts, BOXES, Sets};
use crate::progress;
use crate::replacing::{PngSignature, Replacing, holds};

const FORMAT_VERSION: u32 = 1;
const SIGNATURE: PngSignature = PngSignature("generate");

#[derive(Args)]
pub struct Options {
    /// Receives scenes.json, images/, questions.json and the sets asked for below
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[arg(long, default_value_t = 1000)]
    scenes: usize,
    #[command(flatten)]
    amounts: Amounts,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The images' width; their height is two thirds of it
    #[arg(long, default_value_t = WIDTH, value_parser = clap::value_parser!(u32).range(48..=3840))]
    width: u32,
    /// Draw 1 to 10 objects, more often many, in place of CLEVR's even 3 to 10
    #[arg(long)]
    crowded: bool,
    /// Put this many objects in every scene. More than 12 rarely fit
    #[arg(long, conflicts_with = "crowded", value_parser = clap::value_parser!(u8).range(..=12))]
    objects: Option<u8>,
    /// For the encoder: mix in other cameras and lights, foreign things such as cones, and packed scenes
    #[arg(long, conflicts_with_all = ["crowded", "objects"])]
    varied: bool,
    #[command(flatten)]
    replacing: Replacing,
}

pub fn run(options: &Options) -> Result<()> {
    let folder = DataFolder::generated(&options.out);
    make_room(options, &folder)?;
    files::create_folder(&folder.images)?;
    let indices = (0..options.scenes)
        .into_par_iter()
        .progress_with(progress::bar(options.scenes, "generating"));
    let (scenes, sets): (Vec<_>, Vec<_>) =
        indices.map(|index| make(options, &folder, index)).collect::<Result<_>>()?;

    let Options { seed, width, crowded, .. } = options;
    let mut info = json!({
        "format": FORMAT_VERSION,
        "seed": seed,
        "scenes": options.scenes,
        "width": width,
        "crowded": crowded,
        "objects": options.objects,
    });
    if options.varied {
        info["varied"] = true.into();
    }
    Sets::write(sets, &options.amounts, &options.out, &info)?;
    files::write_json(&folder.scenes, &SceneFile { info, scenes })
}

/// Checks every file that would be replaced, and then removes an earlier run's sets, which would not fit
/// the new scenes.
fn make_room(options: &Options, folder: &DataFolder) -> Result<()> {
    let (Options { out, replacing, .. }, mut stale) = (options, Vec::new());
    for path in [&folder.scenes, &folder.questions] {
        replacing.check(path, is_generated)?;
    }
    for (name, is_wanted) in options.amounts.optional_files() {
        match is_wanted {
            true => replacing.check(&out.join(name), is_generated)?,
            false => stale.extend(holds(&out.join(name), is_generated).then(|| out.join(name))),
        }
    }
    if !holds(&folder.scenes, is_generated) {
        replacing.check(&out.join(BOXES), |_| false)?;
        for index in 0..options.scenes {
            replacing.check(&folder.images.join(image_name(index)), |it| SIGNATURE.is_on(it))?;
        }
    }
    Ok(stale.iter().try_for_each(fs_err::remove_file)?)
}

fn is_generated(file: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Header {
        info: serde_json::Value,
    }
    let has_ours =
        |Header { info }| ["format", "seed", "crowded"].iter().all(|key| info.get(key).is_some());
    serde_json::from_slice(file).is_ok_and(has_ours)
}

fn image_name(index: usize) -> String {
    format!("scene_{index:06}.png")
}

/// Draws one scene, saves its image, and makes up its sentences.
fn make(options: &Options, folder: &DataFolder, index: usize) -> Result<(SceneRecord, Sets)> {
    let mut random = Random::new(options.seed, index as u64);
    let scene = match options.objects {
        Some(count) => sample_scene(count.into(), &mut random),
        None if options.varied => sample_varied(&mut random),
        None if options.crowded => sample_scene(crowd_size(&mut random), &mut random),
        None => sample_scene(3 + random.below(8), &mut random),
    };
    let name = image_name(index);
    let image = render(&scene, options.width);
    fs_err::write(folder.images.join(&name), SIGNATURE.signed(&files::png(&image)?))?;

    let sets = Sets::draw(
        &options.amounts,
        &scene,
        (index, &name),
        image.dimensions().into(),
        &mut random,
    );
    Ok((SceneRecord::new(&scene, index, name), sets))
}
