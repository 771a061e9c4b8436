//! `reasonscope generate`

use std::cell::LazyCell;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use indicatif::ParallelProgressIterator;
use rayon::prelude::*;
use serde_json::json;

use crate::data_folder::DataFolder;
use crate::files;
use crate::train::progress;
use crate::world::bounds::Bounds;
use crate::world::camera::{HEIGHT, WIDTH};
use crate::world::clevr::{
    AnswerBoxes, QuestionFile, QuestionRecord, SceneFile, SceneRecord, program_records,
};
use crate::world::executor::execute;
use crate::world::grammar::{Family, Question};
use crate::world::random::Random;
use crate::world::render::{self, render};
use crate::world::sampler::sample_scene;

const FORMAT_VERSION: u32 = 1;

#[derive(Args)]
pub struct Options {
    /// Receives scenes.json, images/, questions.json and their CLEVR-Answers boxes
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
    let folder = DataFolder::generated(&options.out);
    files::create_folder(&folder.images)?;
    let indices = (0..options.scenes)
        .into_par_iter()
        .progress_with(progress::bar(options.scenes, "generating"));
    let (scenes, questions): (Vec<_>, Vec<_>) =
        indices.map(|index| make(options, &folder, index)).collect::<Result<_>>()?;

    let Options { seed, width, crowded, .. } = options;
    let info = json!({
        "format": FORMAT_VERSION,
        "seed": seed,
        "scenes": options.scenes,
        "width": width,
        "crowded": crowded,
        "objects": options.objects,
    });
    let (questions, evidence): (_, Vec<_>) = questions.into_iter().flatten().unzip();
    let mut boxes = AnswerBoxes::default();
    evidence
        .into_iter()
        .enumerate()
        .for_each(|(question, objects)| boxes.insert(question, objects));
    files::write_json(&options.out.join("question2bboxes.json"), &boxes)?;
    files::write_json(&folder.questions, &QuestionFile { info: info.clone(), questions })?;
    files::write_json(&folder.scenes, &SceneFile { info, scenes })
}

/// A question, and the index and box of each object that its answer rests on.
type Grounded = (QuestionRecord, Vec<(usize, Bounds)>);

/// Draws one scene, saves its image, and makes up its questions.
fn make(
    options: &Options,
    folder: &DataFolder,
    index: usize,
) -> Result<(SceneRecord, Vec<Grounded>)> {
    let mut random = Random::new(options.seed, index as u64);
    let objects = match options.objects {
        Some(count) => count.into(),
        None if options.crowded => 1 + random.below(10).max(random.below(10)),
        None => 3 + random.below(8),
    };
    let scene = sample_scene(objects, &mut random);
    let name = format!("scene_{index:06}.png");
    let image = render(&scene, options.width);
    files::write_png(&folder.images.join(&name), &image)?;

    let boxes = LazyCell::new(|| render::boxes(&scene));
    let questions = (0..options.questions).map(|number| {
        let question = Question::draw(&scene, &Family::MIX, &mut random);
        let record = QuestionRecord {
            question_index: Some(index * options.questions + number),
            image_index: index,
            image_filename: name.clone(),
            question: question.text(),
            answer: question.answer.to_string(),
            program: program_records(&question.program),
        };
        let evidence =
            execute(&question.program, &scene).into_iter().flat_map(|o| o.evidence.iter());
        let boxed = |object: usize| {
            (object, boxes[object].scaled([WIDTH, HEIGHT], image.dimensions().into()))
        };
        (record, evidence.map(boxed).collect())
    });
    let questions = questions.collect();
    Ok((SceneRecord::new(&scene, index, name), questions))
}
