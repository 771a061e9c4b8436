//! `reasonscope train`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use burn::prelude::Device;
use clap::{Args, ValueEnum};
use serde_json::json;

use super::photo_words::make_words;
use super::reasoner_options::ReasonerOptions;
use crate::engine::weights::built_in;
use crate::models::config::Model;
use crate::models::encoder::{self, Encoder};
use crate::models::generator::{self, Generator};
use crate::models::layers::Initializer;
use crate::models::lg_nmn::LgNmn;
use crate::models::lg_nmn::config::{Ablation, LgConfig};
use crate::models::mac::Mac;
use crate::models::photo::words::{self, Words};
use crate::models::reasoner::Reasoner;
use crate::models::weights::{Provenance, Weights};
use crate::photo_data::questions::STEPS;
use crate::train::batch::Course;
use crate::train::dataset::Dataset;
use crate::train::encoder_task::EncoderTask;
use crate::train::examples::Planner;
use crate::train::generator_task::{GeneratorTask, answered_questions};
use crate::train::grids;
use crate::train::lg_task::LgTask;
use crate::train::mac_task::MacTask;
use crate::train::photo_course::PhotoCourse;
use crate::train::photo_task::PhotoTask;
use crate::train::snmn_task::SnmnTask;
use crate::train::trainer::{Run, train};
use crate::{files, photo_data};

const ENCODER_STEPS: usize = 18_000;
const ENCODER_RATE: f64 = 0.003;
const REASONER_STEPS: usize = 8_000;
const ENGINE_STEPS: usize = 5_000;
const GENERATOR_STEPS: usize = 6_000;
const PHOTO_STEPS: usize = 1_500;
/// How often the photo model is asked one of a whole photo's own questions, in place of a made-up one.
const GIVEN_SHARE: f32 = 0.25;
const REASONER_RATE: f64 = 0.004;

#[derive(Args)]
pub struct Options {
    /// encoder, program-generator, or a model over the frozen encoder: snmn-caps, snmn, mac-caps,
    /// mac, lg-cosatt, lg-bisatt or iep. For photos: photo-words, then photo
    model: String,
    /// A folder that `generate` wrote, or CLEVR_v1.0. For photos, a folder in GQA's or COCO's format
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// Receives the weights and a checkpoint. The same command resumes from that checkpoint
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The length of the run [default: 18000 for the encoder, 6000 for the generator, 8000 for SNMN
    /// and MAC, 1500 for photo, 5000 for the rest]
    #[arg(long)]
    steps: Option<usize>,
    /// The peak learning rate [default: 0.003 for the encoder, 0.004 for the rest]
    #[arg(long)]
    rate: Option<f64>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Start from these weights, as a further stage of their training
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Pause after this step
    #[arg(long, value_name = "STEP")]
    stop_at: Option<usize>,
    #[arg(long, default_value = "cpu")]
    device: DeviceName,
    /// The frozen encoder's weights [default: the built-in ones]
    #[arg(long, value_name = "FILE")]
    encoder: Option<PathBuf>,
    /// For lg-cosatt: one of the paper's ablations
    #[arg(long, ignore_case = true)]
    ablation: Option<Ablation>,
    /// For program-generator: add REINFORCE on questions that have answers and scenes
    #[arg(long, num_args = 2, value_names = ["QUESTIONS", "SCENES"], requires = "from")]
    reinforce: Option<Vec<PathBuf>>,
    /// For photo-words: a folder with google/owlvit-base-patch32's model.safetensors and vocab.json
    #[arg(long, value_name = "DIR", required_if_eq("model", words::NAME))]
    owl_vit: Option<PathBuf>,
    /// For photo: the word vectors [default: the built-in ones]
    #[arg(long, value_name = "FILE")]
    words: Option<PathBuf>,
    #[command(flatten, next_help_heading = "For SNMN, MAC and photo")]
    reasoner: ReasonerOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum DeviceName {
    Cpu,
    /// Needs a build with `--features gpu-training`
    Gpu,
}

pub fn run(options: &Options) -> Result<()> {
    let name = options.model.as_str();
    let is_reasoner = ![encoder::NAME, generator::NAME, words::NAME].contains(&name);
    let model = is_reasoner.then(|| Model::from_name(name)).transpose()?;
    let (runs_programs, takes_steps) =
        (model.is_some_and(Model::runs_programs), model.is_some_and(|m| !m.runs_programs()));
    let is_photo = model == Some(Model::Photo);
    for (is_given, applies, complaint) in [
        (options.reasoner != Default::default(), takes_steps, "none of SNMN's and MAC's options"),
        (options.encoder.is_some(), is_reasoner && !is_photo, "no --encoder"),
        (options.words.is_some(), is_photo, "no --words; photo does"),
        (options.owl_vit.is_some(), name == words::NAME, "no --owl-vit; photo-words does"),
        (
            options.ablation.is_some(),
            model == Some(Model::LgCosatt),
            "no --ablation; lg-cosatt does",
        ),
        (
            options.reinforce.is_some(),
            name == generator::NAME,
            "no --reinforce; program-generator does",
        ),
    ] {
        ensure!(applies || !is_given, "{name} takes {complaint}");
    }
    if let Some(owl_vit) = &options.owl_vit {
        return make_words(owl_vit, &options.data, &options.out);
    }
    match model {
        Some(Model::Photo) => train_photo(options),
        Some(model) if runs_programs => train_execution_engine(model, options),
        Some(model) => train_reasoner(model, options),
        None if name == generator::NAME => train_generator(options),
        None => train_encoder(options),
    }
}

fn train_encoder(options: &Options) -> Result<()> {
    let (run, data, provenance) = options.prepare(encoder::NAME, ENCODER_STEPS, ENCODER_RATE)?;
    let encoder = Encoder::new(&mut Initializer::new(options.seed, &run.device));
    train(&EncoderTask::new(data), encoder, provenance, &run)
}

fn train_reasoner(model: Model, options: &Options) -> Result<()> {
    let ReasonerOptions { no_hints, given_questions, .. } = &options.reasoner;
    let (config, hints) = (options.reasoner.config(model)?, !no_hints);
    let encoder = options.encoder()?;
    let (run, data, mut provenance) =
        options.prepare(model.name(), REASONER_STEPS, REASONER_RATE)?;
    provenance.config = json!(config);
    provenance.recipe["hints"] = json!(hints);
    provenance.recipe["encoder"] = json!(encoder.provenance);

    let given = given_questions.then(|| data.questions()).transpose()?;
    let grids = grids::encode(&data, &encoder, options.seed, run.folder)?;
    let mut course = Course::new(data.scenes, grids, Planner { model, steps: config.steps });
    if let Some(questions) = given {
        provenance.recipe["given_questions"] = json!(questions.len());
        course.keep_to(questions)?;
    }
    match Reasoner::new(model, config, &mut Initializer::new(options.seed, &run.device)) {
        Reasoner::Snmn(snmn) => train(&SnmnTask { course, hints }, *snmn, provenance, &run),
        Reasoner::Mac(mac) => train(&MacTask { course, hints }, *mac, provenance, &run),
    }
}

fn train_photo(options: &Options) -> Result<()> {
    let ReasonerOptions { no_hints, given_questions, .. } = &options.reasoner;
    let config = options.reasoner.config(Model::Photo)?;
    ensure!(
        config.steps == STEPS && config.reads_cells_alone(),
        "the photo model takes {STEPS} steps, and has no presets"
    );
    let words = Words::load(
        &options.words.as_deref().map_or_else(|| built_in(words::NAME), files::read_weights)?,
    )?;
    let (run, mut provenance) = options.plan(Model::Photo.name(), PHOTO_STEPS, REASONER_RATE)?;
    let entries = photo_data::read(&options.data, "train")?;
    let given_share = if *given_questions { 1.0 } else { GIVEN_SHARE };
    provenance.config = json!(config);
    for (name, value) in [
        ("hints", json!(!no_hints)),
        ("photos", json!(entries.len())),
        ("given_share", json!(given_share)),
    ] {
        provenance.recipe[name] = value;
    }
    let task =
        PhotoTask { course: PhotoCourse::new(entries, words, given_share)?, hints: !no_hints };
    train(
        &task,
        Mac::new(config, &mut Initializer::new(options.seed, &run.device)),
        provenance,
        &run,
    )
}

fn train_execution_engine(model: Model, options: &Options) -> Result<()> {
    let config = LgConfig { ablation: options.ablation, ..Default::default() };
    let encoder = options.encoder()?;
    let (run, data, mut provenance) = options.prepare(model.name(), ENGINE_STEPS, REASONER_RATE)?;
    provenance.config = json!(config);
    provenance.recipe["encoder"] = json!(encoder.provenance);
    let grids = grids::encode(&data, &encoder, options.seed, run.folder)?;
    let task = LgTask::new(data.scenes, &grids);
    drop(grids);
    let engine = LgNmn::new(model, config, &mut Initializer::new(options.seed, &run.device));
    train(&task, engine, provenance, &run)
}

fn train_generator(options: &Options) -> Result<()> {
    let answered = match options.reinforce.as_deref() {
        Some([questions, scenes]) => answered_questions(questions, scenes)?,
        _ => Vec::new(),
    };
    let (run, data, mut provenance) =
        options.prepare(generator::NAME, GENERATOR_STEPS, REASONER_RATE)?;
    provenance.recipe["reinforced_questions"] = json!(answered.len());
    let model = Generator::new(&mut Initializer::new(options.seed, &run.device));
    train(&GeneratorTask { scenes: data.scenes, answered }, model, provenance, &run)
}

impl Options {
    fn encoder(&self) -> Result<Weights> {
        self.encoder.as_deref().map_or_else(|| built_in(encoder::NAME), files::read_weights)
    }

    fn prepare(
        &self,
        model: &str,
        usual_steps: usize,
        usual_rate: f64,
    ) -> Result<(Run<'_>, Dataset, Provenance)> {
        let (run, mut provenance) = self.plan(model, usual_steps, usual_rate)?;
        let data = Dataset::open(&self.data)?;
        provenance.recipe["data"] = json!(data.info);
        Ok((run, data, provenance))
    }

    fn plan(
        &self,
        model: &str,
        usual_steps: usize,
        usual_rate: f64,
    ) -> Result<(Run<'_>, Provenance)> {
        let (steps, rate) = (self.steps.unwrap_or(usual_steps), self.rate.unwrap_or(usual_rate));
        ensure!(steps > 0 && rate > 0.0, "--steps and --rate must be above zero");
        let run = Run {
            folder: &self.out,
            steps,
            rate,
            stop_at: self.stop_at,
            from: self.from.as_deref().map(files::read_weights).transpose()?,
            device: self.device()?.autodiff(),
        };
        let recipe = json!({ "steps": steps, "rate": rate });
        Ok((
            run,
            Provenance { model: model.to_owned(), recipe, seed: self.seed, ..Default::default() },
        ))
    }

    fn device(&self) -> Result<Device> {
        match self.device {
            DeviceName::Cpu => Ok(Device::flex()),
            #[cfg(feature = "gpu-training")]
            DeviceName::Gpu => {
                // burn panics where there is no adapter.
                pollster::block_on(crate::gpu::Gpu::open(true))?;
                Ok(Device::wgpu(burn::prelude::DeviceKind::DefaultDevice))
            }
            #[cfg(not(feature = "gpu-training"))]
            DeviceName::Gpu => anyhow::bail!(
                "this build cannot train on a GPU; build it with --features gpu-training"
            ),
        }
    }
}
