//! Image + question + model + backend -> [`Trace`].

mod explain;
#[cfg(not(target_arch = "wasm32"))]
pub mod weights;

use std::sync::Arc;

use anyhow::{Result, ensure};

use crate::gpu::{Gpu, GpuEncoder, GpuReasoner};
use crate::grounding::objects::{FoundObject, find_objects};
use crate::grounding::spread::spread;
use crate::input::picture::Picture;
use crate::input::sentence::Sentence;
use crate::models::config::Model;
use crate::models::encoder::Encoder;
use crate::models::reasoner::Reasoner;
use crate::models::vision::Seen;
use crate::models::weights::Weights;
use crate::trace::Trace;

#[cfg(feature = "web")]
pub use crate::gpu::parity::{Differences, TOLERANCE};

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
    eye: Arc<Eye>,
    reasoner: Reasoner,
    shaders: Option<GpuReasoner>,
}

/// The encoder on a backend. Any number of engines can share one.
pub(crate) struct Eye {
    encoder: Encoder,
    shaders: Option<GpuEncoder>,
}

/// What the encoder made of an image. It is the same for every model.
#[derive(Clone)]
pub(crate) struct View {
    pub size: [u32; 2],
    pub objects: Vec<FoundObject>,
    grid: Vec<f32>,
}

/// What an [`Engine`] made of an image. It serves for any number of questions to that engine.
pub struct Sight {
    model: Model,
    pub(crate) view: View,
    pub(crate) seen: Seen,
    shares: Vec<f32>,
}

impl Eye {
    #[allow(clippy::arc_with_non_send_sync, reason = "a GPU is Send and Sync except in a browser")]
    pub async fn open(weights: &Weights, backend: Backend) -> Result<Arc<Self>> {
        let encoder = Encoder::load(weights)?;
        let gpu = match backend {
            Backend::Auto => Gpu::open(false).await.ok(),
            Backend::Gpu => Some(Gpu::open(true).await?),
            Backend::Cpu => None,
        };
        Ok(Arc::new(Self { shaders: gpu.map(|gpu| GpuEncoder::new(gpu, &encoder)), encoder }))
    }

    pub fn adapter(&self) -> Option<&str> {
        self.shaders.as_ref().map(|shaders| shaders.gpu.adapter_name.as_str())
    }

    pub async fn view(&self, picture: &Picture) -> Result<View> {
        let pixels = picture.encoder_input();
        let encoding = match &self.shaders {
            Some(shaders) => shaders.encode(&pixels).await?,
            None => self.encoder.encode(&pixels),
        };
        Ok(View { size: picture.size(), objects: find_objects(&encoding), grid: encoding.grid })
    }
}

impl Engine {
    /// Loads `snmn-caps`, `snmn`, `mac-caps` or `mac` from the weights built into the library.
    #[cfg(not(target_arch = "wasm32"))]
    pub async fn new(model: &str, backend: Backend) -> Result<Self> {
        let model = Model::from_name(model)?;
        let eye = Eye::open(&weights::built_in_encoder()?, backend).await?;
        Self::with_weights(eye, model, &weights::built_in_reasoner(model)?)
    }

    pub(crate) fn with_weights(eye: Arc<Eye>, model: Model, weights: &Weights) -> Result<Self> {
        let reasoner = Reasoner::load(model, weights)?;
        let shaders = eye.shaders.as_ref().map(|encoder| GpuReasoner::new(&encoder.gpu, &reasoner));
        Ok(Self { model, shaders: shaders.transpose()?, eye, reasoner })
    }

    /// The GPU's name, or None on the CPU. Browsers may give an empty name.
    pub fn adapter(&self) -> Option<&str> {
        self.eye.adapter()
    }

    #[cfg(any(test, feature = "web"))]
    pub(crate) async fn check_shaders(&self) -> Result<crate::gpu::parity::Differences> {
        let (Some(encoder), Some(reasoner)) = (&self.eye.shaders, &self.shaders) else {
            anyhow::bail!("the shaders are not in use")
        };
        crate::gpu::parity::compare((&self.eye.encoder, encoder), (&self.reasoner, reasoner)).await
    }

    /// Encodes an image.
    pub async fn see(&self, picture: &Picture) -> Result<Sight> {
        self.take_in(self.eye.view(picture).await?).await
    }

    /// The model's own part of seeing: its stem and its capsules.
    pub(crate) async fn take_in(&self, view: View) -> Result<Sight> {
        let spreads = self.reasoner.config().reads_cells_alone();
        let grid = spread(&view.grid, if spreads { &view.objects } else { &[] });
        let seen = match &self.shaders {
            Some(shaders) => shaders.see(&grid.features).await?,
            None => self.reasoner.see(&grid.features),
        };
        Ok(Sight { model: self.model, view, seen, shares: grid.shares })
    }

    /// Answers a question. One with no words, or with more than 64, is an error, and so is a
    /// `sight` that another model made.
    pub async fn ask(&self, sight: &Sight, question: &str) -> Result<Trace> {
        let (seer, asked) = (sight.model.name(), self.model.name());
        ensure!(seer == asked, "{seer} saw this image, so {asked} cannot be asked about it");
        let sentence = Sentence::parse(question)?;
        let tokens = sentence.tokens(self.reasoner.config().tokens);
        let activations = match &self.shaders {
            Some(shaders) => shaders.reason(&sight.seen.cells, &sight.shares, &tokens).await?,
            None => self.reasoner.reason(&sight.seen.cells, &sight.shares, &tokens),
        };
        Ok(explain::trace(&self.reasoner, &activations, sight, sentence.words, &tokens))
    }
}
