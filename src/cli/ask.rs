//! `reasonscope ask`

use std::collections::HashMap;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use pollster::block_on;
use reasonscope_core::boxes::threshold::Thresholding;
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::figure;
use reasonscope_core::figure::Strip;
use reasonscope_core::input::sentence::Task;
use reasonscope_core::trace::{Step, Trace};
use reasonscope_data::files;
use reasonscope_engine::experiment::cover;
use reasonscope_engine::{EncodedImage, Engine};
use reasonscope_models::recording::Recording;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model_options::ModelOptions;
use crate::replacing::Replacing;
use crate::threshold_options::ThresholdOptions;
use crate::{experiments, json_lines};

/// An encoded image takes about 250 kB, and a photo's 1.7 MB.
const MAX_REMEMBERED_IMAGES: usize = 1000;

#[derive(Args)]
pub struct Options {
    #[arg(required_unless_present = "batch")]
    image: Option<PathBuf>,
    #[arg(required_unless_present = "batch")]
    question: Option<String>,
    /// Answer each line, {"image": path, "question": text}, with a line of JSON. It may also have an
    /// "id", a "task", an "experiment" and a "figure"
    #[arg(long, value_name = "FILE.jsonl", conflicts_with = "image")]
    batch: Option<PathBuf>,
    /// Print the whole trace as JSON
    #[arg(long)]
    json: bool,
    /// Also draw the steps, as the page exports them, in a .png or .svg file
    #[arg(long, value_name = "FILE", conflicts_with = "batch")]
    figure: Option<PathBuf>,
    /// Also write the tensors that pass between the network's parts, as safetensors. It then runs on the CPU
    #[arg(long, value_name = "FILE", conflicts_with = "batch")]
    tensors: Option<PathBuf>,
    #[command(flatten)]
    replacing: Replacing,
    /// Whether the text is a question or a referring expression [default: told from the text]
    #[arg(long)]
    task: Option<Task>,
    /// Change something, in the words of the page's links: "drop=2&off=1,3". The names are drop, off,
    /// cover, force, edit, g and guide
    #[arg(long, value_name = "CHANGES", conflicts_with = "batch")]
    experiment: Option<String>,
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
    experiment: Option<String>,
    figure: Option<PathBuf>,
}

/// A line of a batch's output.
#[derive(Serialize)]
struct Reply {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<Value>,
    #[serde(flatten)]
    trace: Option<Trace>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let is_tuned = options.thresholding.alpha.or(options.thresholding.threshold).is_some();
    ensure!(
        !(is_tuned && options.boxes == Some(Boxes::Snapped)),
        "--alpha and --threshold are for thresholded boxes"
    );
    let engine = match options.tensors {
        Some(_) => options.model.engine_on_cpu()?,
        None => options.model.engine()?,
    };
    let has_no_objects = engine.capabilities().as_published;
    ensure!(
        !(has_no_objects && options.boxes == Some(Boxes::Snapped)),
        "a model as published finds no objects to snap its boxes to"
    );
    let thresholding = (is_tuned
        || engine.capabilities().only_thresholds()
        || options.boxes == Some(Boxes::Thresholded))
    .then(|| options.thresholding.method(&engine));
    let Options { task, replacing, .. } = *options;
    let mut asker = Asker { engine, thresholding, task, replacing, seen: HashMap::new() };
    let (Some(image), Some(question)) = (options.image.clone(), options.question.clone()) else {
        return asker
            .batch(options.batch.as_deref().context("give an image and a question, or --batch")?);
    };
    let (experiment, figure) = (options.experiment.clone(), options.figure.clone());
    let request = Request { image, question, task, experiment, figure };
    let trace = match &options.tensors {
        Some(path) => asker.ask_and_record(request, path)?,
        None => asker.ask(request)?,
    };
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
    replacing: Replacing,
    seen: HashMap<PathBuf, EncodedImage>,
}

impl Asker {
    fn ask(&mut self, request: Request) -> Result<Trace> {
        let Request { image, question, task, experiment, figure } = request;
        let experiment = experiments::read(&experiment.unwrap_or_default())?;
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
        let mut notes = Vec::new();
        if !experiment.is_empty() {
            Recording::supersede();
            notes.push(experiment.summary(&trace.words));
            trace =
                block_on(experiments::run(&experiment, &self.engine, (&image, encoded), &trace))?;
        }
        if let Some(method) = self.thresholding {
            method.redraw_boxes(&mut trace, encoded.state.framing);
        }
        if let Some(path) = figure {
            let mut picture = files::read_picture(&image)?;
            let size = picture.size();
            cover(&mut picture, size, &experiment.covers);
            let strip = Strip {
                title: self.engine.title(),
                trace: &trace,
                size,
                png: &picture.png(),
                thresholding: self.thresholding,
                truth: None,
                notes,
            };
            crate::figure::save(&path, &figure::svg(&question, &[strip]), self.replacing)?;
        }
        Ok(trace)
    }

    fn ask_and_record(&mut self, request: Request, path: &Path) -> Result<Trace> {
        self.replacing.check(path, Recording::is_one)?;
        let features =
            block_on(self.engine.encoder().encode(&files::read_picture(&request.image)?))?;
        let (trace, mut recording) = Recording::of(|| self.ask(request));
        let (trace, FeatureMap { extent, channels, values, crop, .. }) = (trace?, features);
        let pixels = crop.levels.iter().copied().map(f32::from).collect();
        recording.add("pixels", &[crop.extent().rows, crop.extent().columns, 3], pixels);
        recording.add("features", &[extent.rows, extent.columns, channels], values);
        files::write_atomically(path, &recording.to_bytes()?)?;
        Ok(trace)
    }

    fn batch(&mut self, path: &Path) -> Result<()> {
        let mut failures = 0;
        for (number, line) in json_lines::numbered(&files::read_text(path)?) {
            // Read apart, so that a faulty request gets its id back too.
            let id = serde_json::from_str(line).ok().and_then(|it: Value| it.get("id").cloned());
            let request =
                serde_json::from_str(line).context("not a request with an image and a question");
            let answered = request.and_then(|request| self.ask(request));
            let error = answered.as_ref().err().map(|error| format!("line {number}: {error:#}"));
            failures += usize::from(error.is_some());
            let reply = Reply { id, trace: answered.ok(), error };
            writeln!(stdout(), "{}", serde_json::to_string(&reply)?)?;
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
