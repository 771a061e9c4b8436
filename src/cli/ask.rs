//! `reasonscope ask`

use std::collections::HashMap;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use pollster::block_on;
use reasonscope_core::boxes::threshold::Thresholding;
use reasonscope_core::figure;
use reasonscope_core::figure::Strip;
use reasonscope_core::input::sentence::Task;
use reasonscope_core::trace::{Step, Trace};
use reasonscope_data::files;
use reasonscope_engine::{EncodedImage, Engine};
use serde::Deserialize;

use crate::model_options::ModelOptions;
use crate::replacing::Replacing;
use crate::threshold_options::ThresholdOptions;

/// An encoded image takes about 250 kB, and a photo's 1.7 MB.
const MAX_REMEMBERED_IMAGES: usize = 1000;

#[derive(Args)]
pub struct Options {
    #[arg(required_unless_present = "batch")]
    image: Option<PathBuf>,
    #[arg(required_unless_present = "batch")]
    question: Option<String>,
    /// Answer each line, {"image": path, "question": text}, with a line of JSON
    #[arg(long, value_name = "FILE.jsonl", conflicts_with = "image")]
    batch: Option<PathBuf>,
    /// Print the whole trace as JSON
    #[arg(long)]
    json: bool,
    /// Also draw the steps, as the page exports them, in a .png or .svg file
    #[arg(long, value_name = "FILE", conflicts_with = "batch")]
    figure: Option<PathBuf>,
    #[command(flatten)]
    replacing: Replacing,
    /// Whether the text is a question or a referring expression [default: told from the text]
    #[arg(long)]
    task: Option<Task>,
    /// How attention becomes boxes [default: snapped, unless --alpha or --threshold is given]
    #[arg(long)]
    boxes: Option<Boxes>,
    #[command(flatten)]
    thresholding: ThresholdOptions,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Boxes {
    /// To the objects that the encoder found
    Snapped,
    /// As in the paper
    Thresholded,
}

#[derive(Deserialize)]
struct Request {
    image: PathBuf,
    question: String,
    task: Option<Task>,
}

pub fn run(options: &Options) -> Result<()> {
    let is_tuned = options.thresholding.alpha.or(options.thresholding.threshold).is_some();
    ensure!(
        !(is_tuned && options.boxes == Some(Boxes::Snapped)),
        "--alpha and --threshold are for thresholded boxes"
    );
    let engine = options.model.engine()?;
    let has_no_objects = engine.capabilities().as_published;
    ensure!(
        !(has_no_objects && options.boxes == Some(Boxes::Snapped)),
        "a model as published finds no objects to snap its boxes to"
    );
    let thresholding = (is_tuned
        || engine.capabilities().only_thresholds()
        || options.boxes == Some(Boxes::Thresholded))
    .then(|| options.thresholding.method(&engine));
    let mut asker = Asker { engine, thresholding, task: options.task, seen: HashMap::new() };
    let (Some(image), Some(question)) = (options.image.clone(), options.question.clone()) else {
        return asker
            .batch(options.batch.as_deref().context("give an image and a question, or --batch")?);
    };
    let trace =
        asker.ask(Request { image: image.clone(), question: question.clone(), task: None })?;
    if let Some(path) = &options.figure {
        let picture = files::read_picture(&image)?;
        let strip = Strip {
            title: asker.engine.title(),
            trace: &trace,
            size: picture.size(),
            png: &picture.png(),
            thresholding,
            truth: None,
            notes: Vec::new(),
        };
        crate::figure::save(path, &figure::svg(&question, &[strip]), options.replacing)?;
    }
    if options.json {
        return Ok(writeln!(stdout(), "{}", serde_json::to_string(&trace)?)?);
    }
    trace.warnings.iter().for_each(|warning| eprintln!("warning: {}", warning.message));
    Ok(write!(stdout(), "{}", summary(&trace))?)
}

struct Asker {
    engine: Engine,
    thresholding: Option<Thresholding>,
    /// For requests that name none.
    task: Option<Task>,
    seen: HashMap<PathBuf, EncodedImage>,
}

impl Asker {
    fn ask(&mut self, Request { image, question, task }: Request) -> Result<Trace> {
        if !self.seen.contains_key(&image) {
            if self.seen.len() == MAX_REMEMBERED_IMAGES {
                self.seen.clear();
            }
            let encoded = block_on(self.engine.see(&files::read_picture(&image)?))?;
            self.seen.insert(image.clone(), encoded);
        }
        let encoded = &self.seen[&image];
        let mut trace = match task.or(self.task) {
            Some(task) => block_on(self.engine.ask_as(encoded, &question, task))?,
            None => block_on(self.engine.ask(encoded, &question))?,
        };
        if let Some(method) = self.thresholding {
            method.redraw_boxes(&mut trace, encoded.state.framing);
        }
        Ok(trace)
    }

    fn batch(&mut self, path: &Path) -> Result<()> {
        let mut failures = 0;
        let requests = files::read_text(path)?;
        for (number, line) in
            (1..).zip(requests.lines()).filter(|(_, line)| !line.trim().is_empty())
        {
            let request =
                serde_json::from_str(line).context("not a request with an image and a question");
            let reply = match request.and_then(|request| self.ask(request)) {
                Ok(trace) => serde_json::to_string(&trace)?,
                Err(error) => {
                    failures += 1;
                    serde_json::json!({ "error": format!("line {number}: {error:#}") }).to_string()
                }
            };
            writeln!(stdout(), "{reply}")?;
        }
        ensure!(failures == 0, "{failures} of the requests failed");
        Ok(())
    }
}

/// The answer alone on the first line, then the steps.
fn summary(trace: &Trace) -> String {
    let describe = |(number, step): (usize, &Step)| {
        let read: Vec<&str> = step.words_read(&trace.words).iter().map(|(word, _)| *word).collect();
        let boxes: Vec<_> = step.boxes.iter().map(|bounds| bounds.0).collect();
        format!("  {number}. {:<16} {:<24} {boxes:?}\n", step.module, read.join(" "))
    };
    let steps: String = (1..).zip(trace.working_steps()).map(describe).collect();
    let program: String = trace.program.iter().map(|program| format!("  {program}\n")).collect();
    let read_as = match trace.corrections.is_empty() {
        true => String::new(),
        false => format!("  read as: {}\n", trace.words.join(" ")),
    };
    format!(
        "{}\n  confidence {:.1}%\n{read_as}{program}{steps}",
        trace.answer,
        100.0 * trace.confidence
    )
}
