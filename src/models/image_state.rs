//! What a reasoner keeps of an image between questions.

use std::any::Any;

use anyhow::{Context, Result};
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::extent::Extent;
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::input::framing::Framing;
use reasonscope_core::input::sentence::{Sentence, Task};
use reasonscope_core::math::row;
use reasonscope_core::prediction::Prediction;
use reasonscope_core::trace::{Trace, Warning};

/// A reasoner's own data about an image, with what every trace says of that image.
pub struct ImageState {
    #[doc(hidden)]
    pub framing: Framing,
    /// The cells of the attention maps.
    #[doc(hidden)]
    pub grid: Extent,
    /// What the encoder found, by name.
    #[doc(hidden)]
    pub objects: Vec<(String, Bounds)>,
    /// C, or zero for a model without capsules.
    #[doc(hidden)]
    pub capsule_types: usize,
    #[doc(hidden)]
    pub routing: Option<Routing>,
    /// As in the feature map.
    #[doc(hidden)]
    pub panels: Vec<Bounds>,
    foreign: Vec<Bounds>,
    warnings: Vec<Warning>,
    data: Box<dyn Any + Send + Sync>,
}

impl ImageState {
    /// `data` is whatever the reasoner will need to answer questions.
    pub fn new(features: &FeatureMap, data: impl Any + Send + Sync) -> Self {
        Self {
            framing: features.crop.framing,
            grid: features.extent,
            objects: features.regions.iter().map(|it| (it.name.clone(), it.bounds)).collect(),
            capsule_types: 0,
            routing: None,
            panels: features.panels.clone(),
            foreign: features.foreign.clone(),
            warnings: features.warnings.clone(),
            data: Box::new(data),
        }
    }

    /// What [`new`](Self::new) was given. It is an error if that was of another type.
    pub fn data<T: Any>(&self) -> Result<&T> {
        self.data.downcast_ref().context("another model saw this image")
    }

    /// A trace about this image. The reasoner adds its steps, its boxes and any further warnings.
    pub fn trace(&self, sentence: Sentence, task: Task, prediction: Prediction) -> Trace {
        let mut trace = Trace::new(sentence, task, self.framing.window);
        trace.answer = prediction.answer;
        trace.confidence = prediction.confidence;
        trace.scores = prediction.scores;
        trace.objects = self.objects.iter().map(|(_, bounds)| *bounds).collect();
        trace.foreign.clone_from(&self.foreign);
        trace.warnings.clone_from(&self.warnings);
        trace
    }
}

/// How EM routing went, in every cell.
pub struct Routing {
    pub iterations: usize,
    pub(crate) types: usize,
    /// `[places, iterations, C + 1, C]`
    pub(crate) record: Vec<f32>,
    /// For each cell of the attention maps, the place in `record` that it shows.
    pub(crate) places: Vec<usize>,
}

/// One cell's routing after one iteration.
pub struct RoutingStep<'a> {
    /// `[i, j]`: how much of primary capsule i went to visual capsule j, times i's activation.
    pub assigned: &'a [f32],
    /// `[j]`
    pub activations: &'a [f32],
}

impl Routing {
    pub fn at(&self, cell: usize, iteration: usize) -> RoutingStep<'_> {
        let tables = self.record.len() / ((self.types + 1) * self.types);
        let table = row(&self.record, self.places[cell] * self.iterations + iteration, tables);
        let (assigned, activations) = table.split_at(self.types * self.types);
        RoutingStep { assigned, activations }
    }
}
