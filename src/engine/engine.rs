//! An encoder and a reasoner, together.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::input::picture::Picture;
use reasonscope_core::input::sentence::Task;
use reasonscope_core::trace::{Trace, Warning};
use reasonscope_gpu::parity::Differences;
use reasonscope_models::architecture::{Architecture, Capabilities, Parts};
use reasonscope_models::image_state::ImageState;
use reasonscope_models::reasoner::{Interventions, Query, Reasoner};
use reasonscope_models::registry;
use reasonscope_models::weights::{CapsuleProfile, WeightFiles};

use crate::encoder::{Encoder, required};

/// A model, ready to answer. Any number can be loaded at once, of one architecture too.
pub struct Engine {
    model: ModelId,
    title: String,
    capabilities: Capabilities,
    encoder: Encoder,
    reasoner: Box<dyn Reasoner>,
    capsule_profile: Option<Arc<CapsuleProfile>>,
}

#[derive(Clone, PartialEq)]
struct ModelId {
    name: String,
    /// Of its weights, if they are a checkpoint's.
    fingerprint: Option<u32>,
}

/// What an [`Engine`] made of an image. It serves for any number of questions to that engine.
#[derive(Clone)]
pub struct EncodedImage {
    model: ModelId,
    #[doc(hidden)]
    pub state: Arc<ImageState>,
}

impl Engine {
    /// A model of your own. Its traces will call it `name`.
    pub fn from_parts(name: &str, encoder: &Encoder, reasoner: impl Reasoner + 'static) -> Self {
        Self {
            model: ModelId { name: name.to_owned(), fingerprint: None },
            title: name.to_owned(),
            // It is told each sentence's task, and can refuse one itself.
            capabilities: Capabilities { refers: true, ..Capabilities::PLAIN },
            encoder: encoder.clone(),
            reasoner: Box::new(reasoner),
            capsule_profile: None,
        }
    }

    /// It runs where the encoder does. `files` must have the model's weights, and those that it needs.
    #[doc(hidden)]
    pub fn load(model: &Architecture, encoder: &Encoder, files: &WeightFiles) -> Result<Self> {
        let weights = required(files, model.name())?;
        weights.expect_model(model.name())?;
        model.needs.iter().try_for_each(|file| required(files, file.name).map(drop))?;
        encoder.expect_reader(model, weights)?;
        let gpu = encoder.runtime().gpu.as_ref();
        Ok(Self {
            model: ModelId { name: model.name().into(), fingerprint: Some(weights.fingerprint()) },
            title: model.title.to_owned(),
            capabilities: model.capabilities,
            encoder: encoder.clone(),
            reasoner: (model.load)(&Parts { weights, files, gpu })?,
            capsule_profile: weights.provenance.capsule_profile.clone().map(Arc::new),
        })
    }

    /// The GPU's name, or None on the CPU. Browsers may give an empty name.
    pub fn adapter(&self) -> Option<&str> {
        self.encoder.runtime().adapter()
    }

    /// Its image encoder, which a model of your own can share.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// Encodes an image.
    pub async fn see(&self, picture: &Picture) -> Result<EncodedImage> {
        self.prepare(&self.encoder.encode(picture).await?).await
    }

    /// Answers a question, or resolves a referring expression, whichever the text reads as. A model
    /// that cannot refer treats an expression as a question, with a warning.
    pub async fn ask(&self, image: &EncodedImage, text: &str) -> Result<Trace> {
        let task = (self.capabilities.task_of)(text);
        if task == Task::Answer || self.capabilities.refers {
            return self.ask_as(image, text, task).await;
        }
        let mut trace = self.ask_as(image, text, Task::Answer).await?;
        let message =
            "This reads like a referring expression, and this model only answers questions.";
        trace.warnings.push(Warning::new("not-a-question", message));
        Ok(trace)
    }

    /// These are errors: a text with no words or more than 64, a program of more than 32 modules,
    /// an `image` that another model saw, and [`Task::Refer`] for a model that cannot refer.
    pub async fn ask_as(&self, image: &EncodedImage, text: &str, task: Task) -> Result<Trace> {
        self.run(image, Query::new(text, task, None), &Interventions::default()).await
    }
}

/// For the front ends.
#[doc(hidden)]
impl Engine {
    pub fn title(&self) -> &str {
        &self.title
    }

    pub fn capabilities(&self) -> Capabilities {
        self.capabilities
    }

    pub fn capsule_profile(&self) -> Option<Arc<CapsuleProfile>> {
        self.capsule_profile.clone()
    }

    pub fn reasoner(&self) -> &dyn Reasoner {
        &*self.reasoner
    }

    /// The model's own part of [`see`](Self::see), for features that its encoder has already made.
    pub async fn prepare(&self, features: &FeatureMap) -> Result<EncodedImage> {
        let state = self.reasoner.prepare(features).await?.into();
        Ok(EncodedImage { model: self.model.clone(), state })
    }

    /// As [`ask_as`](Self::ask_as), with a given program or an experiment.
    pub async fn run(
        &self,
        image: &EncodedImage,
        query: Query<'_>,
        changes: &Interventions,
    ) -> Result<Trace> {
        let (seer, asked) = (&image.model.name, &self.model.name);
        ensure!(seer == asked, "{seer} saw this image, so {asked} cannot be asked about it");
        ensure!(image.model == self.model, "another checkpoint of {asked} saw this image");
        self.check_query(query)?;
        self.check_interventions(image, changes)?;
        let mut trace = self.reasoner.run(&image.state, query, changes).await?;
        trace.model.clone_from(asked);
        Ok(trace)
    }

    fn check_query(&self, query: Query) -> Result<()> {
        let lack = match self.capabilities {
            Capabilities { refers: false, .. } if query.task == Task::Refer => {
                "runs no programs and cannot resolve referring expressions"
            }
            Capabilities { runs_programs: false, .. } if query.parsed.is_some() => {
                "runs no programs"
            }
            _ => return Ok(()),
        };
        let able = registry::models().filter(|model| model.capabilities.runs_programs);
        let mut names = Vec::from_iter(able.map(Architecture::name));
        let last = names.pop().unwrap_or_default();
        bail!("{} {lack}; {} and {last} can", self.model.name, names.join(", "))
    }

    /// Refuses changes that name a capsule type, an object or guidance that there is not.
    pub fn check_interventions(&self, image: &EncodedImage, changes: &Interventions) -> Result<()> {
        for kind in &changes.capsules_off {
            ensure!(
                *kind < image.state.capsule_types,
                "{} has no capsule type {}",
                self.title,
                kind + 1
            );
        }
        let changes_guidance = changes.without_guidance || changes.guided_by.is_some();
        ensure!(self.capabilities.is_guided || !changes_guidance, "{} has no guidance", self.title);
        let is_there = changes.force.is_none_or(|force| force.object < image.state.objects.len());
        ensure!(is_there, "the model finds no such object to force a step onto");
        Ok(())
    }

    /// How far the encoder's and the model's shaders are from their burn twins.
    pub async fn check_shaders(&self) -> Result<Differences> {
        self.adapter().context("the shaders are not in use")?;
        let encoder = self.encoder.check_shaders().await?;
        let mut differences = self.reasoner.check_shaders(&encoder.samples).await?;
        differences.0.extend(&encoder.differences.0);
        Ok(differences)
    }
}
