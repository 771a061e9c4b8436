//! `reasonscope train`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use burn::prelude::Device;
use clap::{Args, ValueEnum};
use serde_json::json;

use super::reasoner_options::ReasonerOptions;
use crate::engine::weights::built_in;
use crate::files;
use crate::models::config::Model;
use crate::models::encoder::{self, Encoder};
use crate::models::generator::{self, Generator};
use crate::models::layers::Initializer;
use crate::models::lg_nmn::LgNmn;
use crate::models::lg_nmn::config::{Ablation, LgConfig};
use crate::models::reasoner::Reasoner;
use crate::models::weights::{Provenance, Weights};
use crate::train::batch::Course;
use crate::train::dataset::Dataset;
use crate::train::encoder_task::EncoderTask;
use crate::train::examples::Planner;
use crate::train::generator_task::{GeneratorTask, answered_questions};
use crate::train::grids;
use crate::train::lg_task::LgTask;
use crate::train::mac_task::MacTask;
use crate::train::snmn_task::SnmnTask;
use crate::train::trainer::{Run, train};

const ENCODER_STEPS: usize = 18_000;
const ENCODER_RATE: f64 = 0.003;
const REASONER_STEPS: usize = 8_000;
const ENGINE_STEPS: usize = 5_000;
const GENERATOR_STEPS: usize = 6_000;
const REASONER_RATE: f64 = 0.004;

#[derive(Args)]
pub struct Options {
    /// encoder, program-generator, or a model over the frozen encoder: snmn-caps, snmn, mac-caps,
    /// mac, lg-cosatt, lg-bisatt or iep
    model: String,
    /// A folder that `generate` wrote, or CLEVR_v1.0
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// Receives the weights and a checkpoint. The same command resumes from that checkpoint
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The length of the run [default: 18000 for the encoder, 6000 for the generator, 8000 for SNMN
    /// and MAC, 5000 for the rest]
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
    #[command(flatten, next_help_heading = "For SNMN and MAC")]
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
    let is_reasoner = ![encoder::NAME, generator::NAME].contains(&name);
    let model = is_reasoner.then(|| Model::from_name(name)).transpose()?;
    let (runs_programs, takes_steps) =
        (model.is_some_and(Model::runs_programs), model.is_some_and(|m| !m.runs_programs()));
    for (is_given, applies, complaint) in [
        (options.reasoner != Default::default(), takes_steps, "none of SNMN's and MAC's options"),
        (options.encoder.is_some(), is_reasoner, "no --encoder"),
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
    match model {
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
        let data = Dataset::open(&self.data)?;
        let recipe = json!({ "steps": steps, "rate": rate, "data": data.info });
        Ok((
            run,
            data,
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
