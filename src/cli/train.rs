//! `reasonscope train`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use burn::prelude::Device;
use clap::{Args, Subcommand, ValueEnum};
use serde_json::json;

use crate::engine::built_in_weights;
use crate::files;
use crate::input::vocabulary::QUESTION_TOKENS;
use crate::models::encoder::{self, Encoder};
use crate::models::layers::Initializer;
use crate::models::load_encoder;
use crate::models::snmn::{self, SnmnCaps, SnmnConfig};
use crate::models::weights::Provenance;
use crate::train::dataset::Dataset;
use crate::train::encoder_task::EncoderTask;
use crate::train::snmn_task::SnmnTask;
use crate::train::trainer::{Run, train};

const ENCODER_STEPS: usize = 18_000;
const ENCODER_RATE: f64 = 0.003;
const SNMN_STEPS: usize = 8_000;
const SNMN_RATE: f64 = 0.004;

#[derive(Args)]
pub struct Options {
    #[command(subcommand)]
    model: Model,
}

#[derive(Subcommand)]
enum Model {
    /// The image encoder that all reasoners share
    Encoder(Common),
    /// SNMN-Caps, over a frozen encoder
    SnmnCaps(SnmnOptions),
}

#[derive(Args)]
struct Common {
    /// A folder that `generate` wrote
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    /// Receives the weights and a checkpoint. The same command resumes from that checkpoint
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The length of the run [default: 18000 for the encoder, 8000 for SNMN-Caps]
    #[arg(long)]
    steps: Option<usize>,
    /// The peak learning rate [default: 0.003 for the encoder, 0.004 for SNMN-Caps]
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
}

#[derive(Args)]
struct SnmnOptions {
    #[command(flatten)]
    common: Common,
    /// The encoder's weights [default: the built-in ones]
    #[arg(long, value_name = "FILE")]
    encoder: Option<PathBuf>,
    /// How many capsule types
    #[arg(long, default_value_t = 8)]
    capsules: usize,
    /// Supervise answers and layouts only, as the paper does
    #[arg(long)]
    no_hints: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum DeviceName {
    Cpu,
    /// Needs a build with `--features gpu-training`
    Gpu,
}

pub fn run(options: &Options) -> Result<()> {
    match &options.model {
        Model::Encoder(common) => {
            let (run, data, provenance) =
                common.prepare(encoder::NAME, ENCODER_STEPS, ENCODER_RATE)?;
            let encoder = Encoder::new(&mut Initializer::new(common.seed, &run.device));
            train(&EncoderTask::new(data), encoder, provenance, &run)
        }
        Model::SnmnCaps(options) => train_snmn(options),
    }
}

fn train_snmn(options: &SnmnOptions) -> Result<()> {
    let config = SnmnConfig { capsule_types: options.capsules, tokens: QUESTION_TOKENS };
    config.check()?;
    let [built_in, _] = built_in_weights(snmn::NAME)?;
    let encoder = options.encoder.as_deref().map_or(Ok(built_in), files::read_weights)?;
    let (run, data, mut provenance) = options.common.prepare(snmn::NAME, SNMN_STEPS, SNMN_RATE)?;
    provenance.config = json!(config);
    provenance.recipe["hints"] = json!(!options.no_hints);
    provenance.recipe["encoder"] = json!(encoder.provenance);

    let task = SnmnTask::new(data, &load_encoder(&encoder)?, !options.no_hints, provenance.seed)?;
    let model = SnmnCaps::new(config, &mut Initializer::new(provenance.seed, &run.device));
    train(&task, model, provenance, &run)
}

impl Common {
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
