//! `reasonscope eval`

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use reasonscope_core::input::sentence::Sentence;
use reasonscope_data::clevr::folder::DataFolder;
use reasonscope_data::clevr::formats::{ExpressionFile, QuestionFile, QuestionRecord};
use reasonscope_data::clevr::program::Answer;
use reasonscope_data::clevr::syllabus::Syllabus;
use reasonscope_data::files;
use reasonscope_train::evaluate::answers::Benchmark;
use reasonscope_train::evaluate::candidate::Candidate;
use reasonscope_train::evaluate::report::Report;
use reasonscope_train::evaluate::{perception, photos, referring};

use crate::model_options::ModelOptions;
use crate::replacing::Replacing;
use crate::threshold_options::ThresholdOptions;
use crate::{json_lines, photo_features, progress, test_set};

const FAULTS_NAMED: usize = 10;

#[derive(Args)]
pub struct Options {
    /// A folder that `generate` wrote, or CLEVR_v1.0. It stands for the next three options. For the
    /// photo model, a folder of photos in GQA's or COCO's format
    #[arg(long, value_name = "DIR", required_unless_present_any = ["scenes", "images"])]
    data: Option<PathBuf>,
    /// A file in CLEVR's scene format. Without one, there are no true boxes
    #[arg(long, value_name = "FILE")]
    scenes: Option<PathBuf>,
    /// The scenes' images [default: render them]
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
    /// A file in CLEVR's question format, or a .jsonl file of such questions. Without one, the encoder is measured alone
    #[arg(long, value_name = "FILE")]
    questions: Option<PathBuf>,
    /// A file of referring expressions in CLEVR-Ref+'s format, to measure in place of questions
    #[arg(long, value_name = "FILE", conflicts_with_all = ["questions", "true_boxes"])]
    expressions: Option<PathBuf>,
    /// Run the file's programs, and not those that the program generator writes
    #[arg(long)]
    true_programs: bool,
    /// For LG-NMN: set G to 1, so that its convolutions are plain ones
    #[arg(long)]
    without_guidance: bool,
    /// Which part of the data set. CLEVR's test part has no scenes or answers, and only GQA has testdev.
    /// A sample of photos has tune and test, the halves of its val
    #[arg(long, default_value = "val", value_parser = ["train", "val", "tune", "test", "testdev"])]
    split: String,
    /// The true boxes, in CLEVR-Answers' format [default: from each question's program]
    #[arg(long, value_name = "FILE")]
    true_boxes: Option<PathBuf>,
    /// Print {"measure": {"percent": …, "of": …}, …} in place of a table
    #[arg(long)]
    json: bool,
    /// Print that for each image apart, by its name. Not for photos, or the encoder alone
    #[arg(long, requires = "json")]
    by_image: bool,
    /// Also write a line for each question or expression: its id, text, truth, answer and box scores
    #[arg(long, value_name = "FILE.jsonl")]
    predictions: Option<PathBuf>,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    thresholding: ThresholdOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let reads_photos = options.model.architecture()?.capabilities.reads_photos;
    if let Some(path) = &options.predictions {
        json_lines::check_writable(path, "box_score", options.replacing)?;
    }
    let report = if reads_photos { on_photos(options) } else { on_scenes(options) }?;
    if let Some(path) = &options.predictions {
        json_lines::write(path, report.predictions())?;
    }
    let printed = match (options.json, options.by_image) {
        (true, true) => report.to_json_by_image().to_string(),
        (true, false) => report.to_json().to_string(),
        (false, _) => report.to_table(),
    };
    Ok(writeln!(stdout(), "{printed}")?)
}

fn on_photos(options: &Options) -> Result<Report> {
    let parts = [
        &options.scenes,
        &options.images,
        &options.questions,
        &options.expressions,
        &options.true_boxes,
        &options.predictions,
    ];
    let is_alone = parts.iter().all(|part| part.is_none())
        && !options.true_programs
        && !options.without_guidance
        && !options.by_image;
    let data = options
        .data
        .as_deref()
        .filter(|_| is_alone)
        .context("the photo model is measured on a --data folder alone")?;
    let entries = reasonscope_data::photos::read(data, &options.split)?;
    let engine = options.model.engine()?;
    let encoder = photo_features::encoder(engine.encoder().name())?;
    let features_of = |photo: &_| photo_features::of(&encoder, photo);
    photos::measure(
        &engine,
        &entries,
        features_of,
        options.thresholding.method(&engine),
        progress::evaluating,
    )
}

fn on_scenes(options: &Options) -> Result<Report> {
    let folder =
        options.data.as_deref().map(|data| DataFolder::find(data, &options.split)).transpose()?;
    let in_folder = folder.map(|data| [data.scenes, data.images, data.questions].map(Some));
    let [scenes, images, questions] = in_folder.unwrap_or_default();
    let scenes = options.scenes.clone().or(scenes.filter(|file| file.exists()));
    let mut set = test_set::read(scenes.as_deref(), options.images.clone().or(images))?;
    set.keeps_images_apart = options.by_image;
    set.keeps_predictions = options.predictions.is_some();
    let Some(path) = options.expressions.clone().or(options.questions.clone()).or(questions) else {
        ensure!(!options.by_image, "--by-image needs questions or expressions");
        ensure!(!set.keeps_predictions, "--predictions needs questions or expressions");
        let finds_objects = !options.model.architecture()?.capabilities.as_published;
        ensure!(
            finds_objects,
            "this model's encoder finds no objects to measure; give --questions"
        );
        return perception::measure(&options.model.encoder()?, &set);
    };

    let engine = options.model.engine()?;
    let Options { true_programs, without_guidance, .. } = *options;
    let candidate = Candidate { engine: &engine, set: &set, true_programs, without_guidance };
    if options.expressions.is_some() {
        return referring::measure(candidate, &files::read_json::<ExpressionFile>(&path)?.refexps);
    }
    let boxes = options.true_boxes.as_deref().map(files::read_json).transpose()?;
    let benchmark =
        Benchmark { candidate, boxes, thresholding: options.thresholding.method(&engine) };
    let questions = read_questions(&path)?;
    let open = questions.iter().filter(|record| record.answer.is_empty()).count();
    if open > 0 {
        ensure!(
            open < questions.len() || set.keeps_predictions,
            "these questions have no answers to measure by; give --predictions FILE.jsonl for the model's"
        );
        eprintln!("warning: accuracy leaves out the questions that have no answer: {open}");
    }
    warn_of_the_unanswerable(&questions);
    benchmark.measure(&questions)
}

fn read_questions(path: &Path) -> Result<Vec<QuestionRecord>> {
    match path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("jsonl")) {
        true => json_lines::read(path),
        false => Ok(files::read_json::<QuestionFile>(path)?.questions),
    }
}

/// Names the first few questions that no model can get right, by their places in the file.
fn warn_of_the_unanswerable(questions: &[QuestionRecord]) {
    let answers =
        (0..Answer::count(Syllabus::Everyday)).map(|index| Answer::from_index(index).to_string());
    // These two are no class of their own. Nor is a name, a place or a list, which has a space in it.
    let answers = Vec::from_iter(answers.chain(["nothing", ""].map(String::from)));
    let fault = |(place, QuestionRecord { question, answer, .. }): (usize, &QuestionRecord)| {
        let reason = match Sentence::parse(question) {
            Err(error) => error.to_string(),
            Ok(_) if answer.contains(' ') || answers.contains(answer) => return None,
            Ok(_) => format!("no model has the answer {answer:?}"),
        };
        Some(format!("question {place} counts as wrong: {reason}"))
    };
    let faults = Vec::from_iter(questions.iter().enumerate().filter_map(fault));
    faults.iter().take(FAULTS_NAMED).for_each(|fault| eprintln!("warning: {fault}"));
    if faults.len() > FAULTS_NAMED {
        eprintln!("warning: so do {} more", faults.len() - FAULTS_NAMED);
    }
}
