//! `reasonscope train`

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use burn::prelude::Device;
use clap::{Args, ValueEnum};
use reasonscope_data::clevr::syllabus::Syllabus;
use reasonscope_data::files;
use reasonscope_models::architecture::WeightsFile;
use reasonscope_models::registry;
use reasonscope_models::training::recipe::{Controls, Flag, Job, Request};
use reasonscope_models::weights::Provenance;
use reasonscope_train::trainer::{Run, StepReport, Trainer};

use crate::curve::{Curve, rounded};
use crate::held_out::HeldOut;
use crate::progress::Progress;
use crate::stepwise_options::StepwiseOptions;
use crate::training_data::{DataFiles, DataOptions};
use crate::weights_files;

const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Args)]
pub struct Options {
    #[arg(help = format!("What to train: {}", names()))]
    model: String,
    #[command(flatten)]
    data: DataOptions,
    /// Receives the weights, a learning curve and a checkpoint. The same command resumes from that checkpoint
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Every 100 steps, log the accuracy on this folder's questions. Keep it small: its images are encoded each time
    #[arg(long, value_name = "DIR")]
    held_out: Option<PathBuf>,
    /// The length of the run [default: that of the shipped weights' first stage]
    #[arg(long)]
    steps: Option<usize>,
    /// The peak learning rate [default: that of the shipped weights' first stage]
    #[arg(long)]
    rate: Option<f64>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Start from these weights, as a further stage of their training
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Pause after this step. At 0, the weights are the random ones that training starts from
    #[arg(long, value_name = "STEP")]
    stop_at: Option<usize>,
    /// Also keep the weights as they are after these steps, as NAME-STEP.safetensors
    #[arg(long, value_name = "STEP,…", value_delimiter = ',')]
    keep_at: Vec<usize>,
    #[arg(long, default_value = "cpu")]
    device: DeviceName,
    /// For lg-cosatt and paper-lg-cosatt: one of the paper's ablations
    #[arg(long, ignore_case = true)]
    ablation: Option<Ablation>,
    /// For paper-lg-…: plain convolutions, so that a module's argument only scales its channels
    #[arg(long, conflicts_with_all = ["ablation", "no_argument_scaling"])]
    no_guidance: bool,
    /// For paper-lg-…: let the argument reach a module through its guidance alone
    #[arg(long)]
    no_argument_scaling: bool,
    /// For the paper-… models: read ResNet-50's features, and not ResNet-18's
    #[arg(long)]
    resnet50: bool,
    /// For paper-lg-… and paper-iep: the paper's 128 channels, on a grid of 20 × 20
    #[arg(long, conflicts_with = "resnet50")]
    paper_size: bool,
    /// For paper-snmn… and paper-mac…: keep each cell's logit within this of zero [default: 5 for SNMN, 3.5 for MAC]
    #[arg(long, value_name = "B")]
    logit_bound: Option<f32>,
    #[command(flatten, next_help_heading = "For SNMN, MAC and photo")]
    stepwise: StepwiseOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum DeviceName {
    Cpu,
    /// Needs a build with `--features gpu-training`
    Gpu,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Ablation {
    /// Plain convolutions, whose activations the guidance scales
    C1,
    /// Guidance from the argument alone
    C2,
    /// Guidance without the image
    C3,
    /// Guidance without the query
    C4,
    /// Guidance without the argument
    C5,
}

fn names() -> String {
    Vec::from_iter(registry::weights_files().into_iter().map(|file| file.name)).join(", ")
}

pub fn run(options: &Options) -> Result<()> {
    let file = registry::weights_file(&options.model)?;
    options.check_flags(file)?;
    let (steps, rate) =
        (options.steps.unwrap_or(file.recipe.steps), options.rate.unwrap_or(file.recipe.rate));
    ensure!(steps > 0 && rate > 0.0, "--steps and --rate must be above zero");
    let from = options.from.as_deref().map(weights_files::read).transpose()?;
    let run = Run { steps, rate, from, device: options.device()?.autodiff() };

    let path = |ending: &str| options.out.join(format!("{}{ending}", file.name));
    options.check_that_from_survives(path)?;
    let held_out = options.held_out.as_deref();
    let held_out = held_out.map(|it| HeldOut::read(it, file.name, &options.data)).transpose()?;
    Curve::check_log_is_ours(&path(".log.csv"))?;
    let _lock = lock(&options.out, file.name)?;

    // A run keeps the syllabus and the encoder that it began with.
    let begun = path(".checkpoint").exists().then(|| weights_files::read(&path(".checkpoint")));
    let begun = begun.transpose()?.map(|checkpoint| checkpoint.provenance);
    let syllabus = begun.as_ref().map_or(Syllabus::Everyday, Provenance::syllabus);
    let data = DataFiles::new(&options.data, &options.out, options.seed, begun)?;
    let request = Request {
        syllabus,
        stepwise: options.stepwise.chosen(),
        exercises: &options.stepwise.exercises,
        resnet_50: options.resnet50,
        paper_size: options.paper_size,
        logit_bound: options.logit_bound,
        ablation: options.ablation.map(|ablation| format!("{ablation:?}")),
        controls: Controls {
            no_guidance: options.no_guidance,
            no_argument_scaling: options.no_argument_scaling,
        },
        ..Request::new(file.name, &data, options.seed, run.device.clone())
    };
    let (job, provenance) = run.begin(file, &request)?;

    match job {
        Job::Done(weights) => weights_files::write(&path(".safetensors"), &weights),
        Job::Train(learner) => {
            train(Trainer::new(learner, provenance, run)?, options, steps, held_out, path)
        }
    }
}

/// Keeps out any other run of the same name, until the file is dropped or this process ends.
fn lock(folder: &Path, name: &str) -> Result<File> {
    files::create_folder(folder)?;
    let file = fs_err::File::create(folder.join(format!(".{name}.lock")))?.into_file();
    // A file system that has no locks is no reason to stop.
    let is_taken = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
    ensure!(
        !is_taken,
        "another run is training {name} in {}; use another folder",
        folder.display()
    );
    Ok(file)
}

/// Goes on from the checkpoint, if there is one. `path` names the run's files by their endings.
fn train(
    mut trainer: Trainer,
    options: &Options,
    steps: usize,
    held_out: Option<HeldOut>,
    path: impl Fn(&str) -> PathBuf,
) -> Result<()> {
    let [weights, checkpoint, curve_file, log] =
        &[".safetensors", ".checkpoint", ".curve.json", ".log.csv"].map(&path);
    let (last_step, mut curve) = (options.stop_at.unwrap_or(steps).min(steps), Curve::default());
    if checkpoint.exists() {
        let resumed = trainer.resumed(weights_files::read(checkpoint)?);
        trainer =
            resumed.with_context(|| format!("cannot resume from {}", checkpoint.display()))?;
        curve = Curve::resumed(curve_file, trainer.steps_done())?;
    }
    let (mut progress, mut saved_at) = (Progress::new(trainer.steps_done(), steps), Instant::now());
    while trainer.steps_done() < last_step {
        let (StepReport { figures, questions }, step) = (trainer.step()?, trainer.steps_done());
        progress.step(&figures, questions);
        let point = curve.add(step, trainer.questions_seen(), &figures);
        if let Some((point, held_out)) = point.zip(held_out.as_ref()) {
            point["held-out accuracy"] = rounded(held_out.accuracy(trainer.weights())?);
        }
        if options.keep_at.contains(&step) {
            weights_files::write(&path(&format!("-{step}.safetensors")), &trainer.weights())?;
        }
        if step == last_step || saved_at.elapsed() > CHECKPOINT_INTERVAL {
            weights_files::write(weights, &trainer.weights())?;
            curve.write(curve_file)?;
            curve.write_log(log)?;
            weights_files::write(checkpoint, &trainer.checkpoint()?)?;
            saved_at = Instant::now();
        }
    }
    if trainer.steps_done() == 0 || !weights.exists() {
        weights_files::write(weights, &trainer.weights())?;
    }
    // A run that has ended before may since have been calibrated, so only plain weights are replaced.
    if trainer.steps_done() == steps
        && weights_files::read(weights)?.provenance == trainer.weights().provenance
    {
        weights_files::write(weights, &trainer.finished()?)?;
    }
    progress.finish();
    eprintln!("{} of {steps} steps done: {}", trainer.steps_done(), weights.display());
    Ok(())
}

impl Options {
    /// `path` names the run's files by their endings.
    fn check_that_from_survives(&self, path: impl Fn(&str) -> PathBuf) -> Result<()> {
        let Some(from) = &self.from else { return Ok(()) };
        let kept = self.keep_at.iter().map(|step| format!("-{step}.safetensors"));
        let endings = kept.chain([".safetensors".to_owned(), ".checkpoint".to_owned()]);
        let mut written = endings.filter_map(|ending| path(&ending).canonicalize().ok());
        let earlier = fs_err::canonicalize(from)?;
        ensure!(
            written.all(|file| file != earlier),
            "this run would replace {}, which it starts from; give it another --out",
            from.display()
        );
        Ok(())
    }

    /// Refuses an option that the recipe would ignore.
    fn check_flags(&self, file: &WeightsFile) -> Result<()> {
        for (flag, is_given, complaint) in [
            (
                Flag::Stepwise,
                self.stepwise.chosen() != Default::default(),
                "none of SNMN's and MAC's options",
            ),
            (Flag::Encoder, self.data.encoder.is_some(), "no --encoder"),
            (Flag::Exercises, !self.stepwise.exercises.is_empty(), "no --exercises"),
            (Flag::ResNet, self.resnet50, "no --resnet50"),
            (Flag::PaperSize, self.paper_size, "no --paper-size"),
            (Flag::LogitBound, self.logit_bound.is_some(), "no --logit-bound"),
            (Flag::Words, self.data.words.is_some(), "no --words"),
            (Flag::OwlVit, self.data.owl_vit.is_some(), "no --owl-vit"),
            (Flag::Ablation, self.ablation.is_some(), "no --ablation"),
            (Flag::Controls, self.no_guidance, "no --no-guidance"),
            (Flag::Controls, self.no_argument_scaling, "no --no-argument-scaling"),
            (Flag::Reinforce, self.data.reinforce.is_some(), "no --reinforce"),
        ] {
            let takes_it = |file: &&WeightsFile| file.recipe.flags.contains(&flag);
            if is_given && !takes_it(&file) {
                match Vec::from_iter(registry::weights_files().into_iter().filter(takes_it))[..] {
                    [only] => bail!("{} takes {complaint}; {} does", file.name, only.name),
                    [first, second] => {
                        bail!(
                            "{} takes {complaint}; {} and {} do",
                            file.name,
                            first.name,
                            second.name
                        )
                    }
                    _ => bail!("{} takes {complaint}", file.name),
                }
            }
        }
        Ok(())
    }

    fn device(&self) -> Result<Device> {
        match self.device {
            DeviceName::Cpu => Ok(Device::flex()),
            #[cfg(feature = "gpu-training")]
            DeviceName::Gpu => {
                // burn panics where there is no adapter.
                pollster::block_on(reasonscope_engine::Runtime::open(
                    reasonscope_engine::Backend::Gpu,
                ))?;
                Ok(Device::wgpu(burn::prelude::DeviceKind::DefaultDevice))
            }
            #[cfg(not(feature = "gpu-training"))]
            DeviceName::Gpu => {
                bail!("this build cannot train on a GPU; build it with --features gpu-training")
            }
        }
    }
}
