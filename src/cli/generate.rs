//! `reasonscope generate`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use indicatif::ParallelProgressIterator;
use rayon::prelude::*;
use serde_json::json;

use crate::files;
use crate::train::progress;
use crate::world::camera::WIDTH;
use crate::world::clevr::{QuestionFile, QuestionRecord, SceneFile, SceneRecord, program_records};
use crate::world::grammar::{Family, Question};
use crate::world::random::Random;
use crate::world::render::render;
use crate::world::sampler::sample_scene;

const FORMAT_VERSION: u32 = 1;

#[derive(Args)]
pub struct Options {
    /// Receives scenes.json, questions.json and images/
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[arg(long, default_value_t = 1000)]
    scenes: usize,
    /// Questions for each scene. Training makes up its own and needs none
    #[arg(long, default_value_t = 10)]
    questions: usize,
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
}

pub fn run(options: &Options) -> Result<()> {
    files::create_folder(&options.out.join("images"))?;
    let indices = (0..options.scenes)
        .into_par_iter()
        .progress_with(progress::bar(options.scenes, "generating"));
    let (scenes, questions): (Vec<_>, Vec<_>) =
        indices.map(|index| make(options, index)).collect::<Result<_>>()?;

    let Options { seed, width, crowded, .. } = options;
    let info = json!({
        "format": FORMAT_VERSION,
        "seed": seed,
        "scenes": options.scenes,
        "width": width,
        "crowded": crowded,
        "objects": options.objects,
    });
    let questions = QuestionFile { info: info.clone(), questions: questions.concat() };
    files::write_atomically(&options.out.join("questions.json"), &serde_json::to_vec(&questions)?)?;
    files::write_atomically(
        &options.out.join("scenes.json"),
        &serde_json::to_vec(&SceneFile { info, scenes })?,
    )
}

/// Draws one scene, saves its image, and makes up its questions.
fn make(options: &Options, index: usize) -> Result<(SceneRecord, Vec<QuestionRecord>)> {
    let mut random = Random::new(options.seed, index as u64);
    let objects = match options.objects {
        Some(count) => count.into(),
        None if options.crowded => 1 + random.below(10).max(random.below(10)),
        None => 3 + random.below(8),
    };
    let scene = sample_scene(objects, &mut random);
    let name = format!("scene_{index:06}.png");
    files::write_png(&options.out.join("images").join(&name), &render(&scene, options.width))?;

    let questions = (0..options.questions).map(|_| {
        let question = Question::draw(&scene, &Family::MIX, &mut random);
        QuestionRecord {
            image_filename: name.clone(),
            question: question.text(),
            answer: question.answer.to_string(),
            program: program_records(&question.program),
        }
    });
    let questions = questions.collect();
    Ok((SceneRecord::new(&scene, index, name), questions))
}
