//! Image + question + model + backend -> [`Trace`].

#[cfg(feature = "web")]
mod anatomy;
mod cut_out;
mod eye;
#[cfg(any(test, feature = "web"))]
mod interventions;
mod modular;
pub mod photo;
#[cfg(feature = "cli")]
pub mod profile;
mod reader;
mod stepwise;
mod verdict;
mod warnings;
#[cfg(not(target_arch = "wasm32"))]
pub mod weights;

use std::sync::Arc;

use anyhow::{Result, bail, ensure};

#[cfg(any(test, feature = "web"))]
use crate::gpu::parity;
use crate::input::picture::Picture;
use crate::input::sentence::{Sentence, Task};
use crate::models::config::Model;
use crate::models::forcing::Forced;
use crate::models::generator;
use crate::models::vision::Seen;
use crate::models::weights::WeightFiles;
use crate::trace::{Trace, Warning};
use modular::Modular;
use photo::{PhotoMind, PhotoView};
use stepwise::Stepwise;

#[cfg(feature = "web")]
pub use crate::gpu::parity::{Differences, TOLERANCE};
#[cfg(feature = "web")]
pub use anatomy::Anatomy;
pub use cut_out::CutOut;
pub(crate) use eye::{Eye, View};
pub use reader::{Reader, Reading, TooLong};

/// Where the networks run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU if there is one, else the CPU.
    Auto,
    /// The WGSL shaders, on any adapter, even one emulated in software.
    Gpu,
    /// The burn models.
    Cpu,
}

/// A model, ready to answer.
pub struct Engine {
    pub(crate) model: Model,
    pub(crate) eye: Arc<Eye>,
    mind: Mind,
}

enum Mind {
    Stepwise(Box<Stepwise>),
    Modular(Box<Modular>),
    Photo(Box<PhotoMind>),
}

/// What an [`Engine`] made of an image. It serves for any number of questions to that engine.
#[derive(Clone)]
pub struct Sight {
    model: Model,
    pub(crate) view: View,
    /// For the photo model, whose `view` is empty.
    pub(crate) photo: Option<Arc<PhotoView>>,
    pub(crate) seen: Seen,
    shares: Vec<f32>,
    forced: Option<Forced>,
}

impl Engine {
    /// Loads `snmn-caps`, `snmn`, `mac-caps`, `mac`, `lg-cosatt`, `lg-bisatt`, `iep` or `photo` from
    /// the weights built into the library. To see, `photo` also needs the encoder that
    /// `reasonscope fetch photo` downloads.
    #[cfg(not(target_arch = "wasm32"))]
    pub async fn new(model: &str, backend: Backend) -> Result<Self> {
        let model = Model::from_name(model)?;
        let files = weights::built_in_files(model)?;
        Self::with_weights(
            Eye::open(&files[crate::models::encoder::NAME], backend).await?,
            model,
            &files,
        )
    }

    /// `files` must have all of [`Model::files`].
    pub(crate) fn with_weights(eye: Arc<Eye>, model: Model, files: &WeightFiles) -> Result<Self> {
        let (gpu, weights) =
            (eye.shaders.as_ref().map(|encoder| &encoder.gpu), &files[model.name()]);
        let mind = if model.runs_programs() {
            let reader = Reader::new(&files[generator::NAME], gpu)?;
            Mind::Modular(Modular::new(model, weights, reader, gpu)?.into())
        } else if model == Model::Photo {
            Mind::Photo(PhotoMind::new(files, gpu)?.into())
        } else {
            Mind::Stepwise(Stepwise::new(model, weights, gpu)?.into())
        };
        Ok(Self { model, eye, mind })
    }

    /// The GPU's name, or None on the CPU. Browsers may give an empty name.
    pub fn adapter(&self) -> Option<&str> {
        self.eye.adapter()
    }

    /// Encodes an image.
    pub async fn see(&self, picture: &Picture) -> Result<Sight> {
        #[cfg(not(target_arch = "wasm32"))]
        if let Mind::Photo(mind) = &self.mind {
            let square = crate::input::square::Square::of(picture);
            mind.open_eye(async || photo::cache::tensors()).await?;
            return mind
                .take_in(mind.encode(&square, |_| ()).await?.into(), &square, picture.size())
                .await;
        }
        self.take_in(self.eye.view(&CutOut::candidates(picture)).await?).await
    }

    /// The model's own part of seeing.
    pub(crate) async fn take_in(&self, view: View) -> Result<Sight> {
        let (seen, shares) = match &self.mind {
            Mind::Stepwise(mind) => mind.see(&view).await?,
            Mind::Modular(_) => Default::default(),
            Mind::Photo(_) => bail!("the photo model has an encoder of its own"),
        };
        Ok(Sight { model: self.model, view, photo: None, seen, shares, forced: None })
    }

    /// Answers a question, or resolves a referring expression, whichever the text reads as. A model
    /// that cannot refer treats an expression as a question, with a warning.
    pub async fn ask(&self, sight: &Sight, text: &str) -> Result<Trace> {
        let task = self.model.task_of(text);
        if task == Task::Answer || self.model.can_refer() {
            return self.ask_as(sight, text, task).await;
        }
        let mut trace = self.ask_as(sight, text, Task::Answer).await?;
        let message =
            "This reads like a referring expression, and this model only answers questions.";
        trace.warnings.push(Warning::new("not-a-question", message));
        Ok(trace)
    }

    /// These are errors: a text with no words or more than 64, a program of more than 32 modules,
    /// a `sight` that another model made, and [`Task::Refer`] for SNMN or MAC.
    pub async fn ask_as(&self, sight: &Sight, text: &str, task: Task) -> Result<Trace> {
        let (seer, asked) = (sight.model.name(), self.model.name());
        ensure!(seer == asked, "{seer} saw this image, so {asked} cannot be asked about it");
        match &self.mind {
            Mind::Photo(mind) => mind.answer(sight, text, task).await,
            Mind::Stepwise(mind) if task == Task::Answer => {
                mind.answer(sight, Sentence::parse(text)?).await
            }
            _ => self.run(sight, &self.reader()?.read(Sentence::parse(text)?, task).await?).await,
        }
    }

    pub(crate) fn photo(&self) -> Option<&PhotoMind> {
        if let Mind::Photo(mind) = &self.mind { Some(mind) } else { None }
    }

    pub(crate) fn reader(&self) -> Result<&Reader> {
        Ok(&self.modular()?.reader)
    }

    /// Runs a program that was read, given or edited.
    pub(crate) async fn run(&self, sight: &Sight, reading: &Reading) -> Result<Trace> {
        self.modular()?.run(sight, reading).await
    }

    #[cfg(feature = "web")]
    pub(crate) fn stepwise(&self) -> Option<&Stepwise> {
        if let Mind::Stepwise(mind) = &self.mind { Some(mind) } else { None }
    }

    fn modular(&self) -> Result<&Modular> {
        match &self.mind {
            Mind::Modular(mind) => Ok(mind),
            Mind::Photo(_) => bail!("the photo model runs no programs"),
            Mind::Stepwise(_) => bail!(
                "{} runs no programs and cannot resolve referring expressions; lg-cosatt, lg-bisatt and iep can",
                self.model.name()
            ),
        }
    }

    /// The checks that do not depend on the model are run once for each [`Eye`].
    #[cfg(any(test, feature = "web"))]
    pub(crate) async fn check_shaders(&self) -> Result<parity::Differences> {
        use anyhow::Context;
        let (Eye { encoder, shaders, checks }, unused) = (&*self.eye, "the shaders are not in use");
        let shared = match checks.get() {
            Some(shared) => shared,
            None => {
                let shared =
                    parity::shared::compare(encoder, shaders.as_ref().context(unused)?).await?;
                checks.get_or_init(|| shared)
            }
        };
        match &self.mind {
            Mind::Photo(mind) => {
                let Stepwise { reasoner, shaders, .. } = &mind.stepwise;
                parity::photo::compare(reasoner, shaders.as_ref().context(unused)?).await
            }
            Mind::Stepwise(mind) => {
                parity::stepwise::compare(
                    shared,
                    &mind.reasoner,
                    mind.shaders.as_ref().context(unused)?,
                )
                .await
            }
            Mind::Modular(mind) => {
                let generator =
                    (&mind.reader.generator, mind.reader.shaders.as_ref().context(unused)?);
                let engine = (&mind.network, mind.shaders.as_ref().context(unused)?);
                parity::programs::compare(shared, generator, engine).await
            }
        }
    }
}
