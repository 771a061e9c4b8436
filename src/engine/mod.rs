//! Image + question + model + backend -> [`Trace`].

mod explain;

use anyhow::{Result, bail};

use crate::gpu::{Gpu, GpuNetwork};
use crate::grounding::objects::{FoundObject, find_objects};
use crate::input::picture::Picture;
use crate::input::sentence::Sentence;
use crate::models::weights::Weights;
use crate::models::{Network, encoder, snmn};
use crate::trace::Trace;

#[cfg(feature = "web")]
pub use crate::gpu::parity::{Differences, TOLERANCE};

pub const DEFAULT_MODEL: &str = snmn::NAME;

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
    network: Network,
    gpu: Option<GpuNetwork>,
}

/// What an [`Engine`] made of an image. It serves for any number of questions to that engine.
pub struct Sight {
    size: [u32; 2],
    pub(crate) objects: Vec<FoundObject>,
    capsules: Vec<f32>,
}

/// The files in `weights/` that a model needs: its encoder's, and its own.
pub fn weight_files(model: &str) -> Result<[String; 2]> {
    if model != snmn::NAME {
        bail!("there is no model called {model:?}; the models are: {}", snmn::NAME);
    }
    Ok([encoder::NAME, snmn::NAME].map(|name| format!("{name}.safetensors")))
}

/// The contents of [`weight_files`], as they were at compile time.
#[cfg(not(target_arch = "wasm32"))]
pub fn built_in_weights(model: &str) -> Result<[Weights; 2]> {
    weight_files(model)?;
    let encoder = Weights::from_bytes(include_bytes!("../../weights/encoder.safetensors"))?;
    Ok([encoder, Weights::from_bytes(include_bytes!("../../weights/snmn-caps.safetensors"))?])
}

impl Engine {
    /// Loads a model, such as `snmn-caps`, from the weights built into the library.
    #[cfg(not(target_arch = "wasm32"))]
    pub async fn new(model: &str, backend: Backend) -> Result<Self> {
        Self::with_weights(&built_in_weights(model)?, backend).await
    }

    pub(crate) async fn with_weights(
        [encoder, reasoner]: &[Weights; 2],
        backend: Backend,
    ) -> Result<Self> {
        let network = Network::load(encoder, reasoner)?;
        let gpu = match backend {
            Backend::Auto => Gpu::open(false).await.ok(),
            Backend::Gpu => Some(Gpu::open(true).await?),
            Backend::Cpu => None,
        };
        Ok(Self { gpu: gpu.map(|gpu| GpuNetwork::new(gpu, &network)), network })
    }

    /// The GPU's name, or None on the CPU. Browsers may give an empty name.
    pub fn adapter(&self) -> Option<&str> {
        self.gpu.as_ref().map(|network| network.gpu.adapter_name.as_str())
    }

    #[cfg(any(test, feature = "web"))]
    pub(crate) async fn check_shaders(&self) -> Result<crate::gpu::parity::Differences> {
        let Some(gpu) = &self.gpu else { bail!("the shaders are not in use") };
        crate::gpu::parity::compare(gpu, &self.network).await
    }

    /// Encodes an image.
    pub async fn see(&self, picture: &Picture) -> Result<Sight> {
        let pixels = picture.encoder_input();
        let (encoding, capsules) = match &self.gpu {
            Some(gpu) => gpu.see(&pixels).await?,
            None => self.network.see(&pixels),
        };
        Ok(Sight { size: picture.size(), objects: find_objects(&encoding), capsules })
    }

    /// Answers a question. One with no words, or with more than 64, is an error.
    pub async fn ask(&self, sight: &Sight, question: &str) -> Result<Trace> {
        let sentence = Sentence::parse(question)?;
        let tokens = sentence.tokens(self.network.known_tokens());
        let activations = match &self.gpu {
            Some(gpu) => gpu.reason(&sight.capsules, &tokens).await?,
            None => self.network.reason(&sight.capsules, &tokens),
        };
        Ok(explain::trace(&activations, sight, sentence.words, &tokens))
    }
}
