//! What every reasoner does.

use std::sync::Arc;

use anyhow::{Result, bail};
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::input::sentence::{Sentence, Task};
use reasonscope_core::input::vocabulary::Token;
use reasonscope_core::trace::Trace;
use reasonscope_data::clevr::parsed_query::ParsedQuery;
use reasonscope_data::photos::lexicon::Word;
use reasonscope_gpu::parity::Differences;
#[cfg(not(target_arch = "wasm32"))]
use reasonscope_gpu::work::Stage;

use crate::encoder::Sample;
use crate::explanation::Explanation;
use crate::image_state::ImageState;
use crate::inspection::diagram::Block;
use crate::inspection::worked::{Picks, WorkedExample};
use crate::pending::{Pending, ThreadSafe};

/// Answers questions about a feature map.
pub trait Reasoner: ThreadSafe {
    /// Does the work that needs no question. It runs once an image.
    fn prepare<'a>(&'a self, features: &'a FeatureMap) -> Pending<'a, ImageState>;

    /// Answers one question. `image` is from this reasoner's [`prepare`](Self::prepare).
    fn run<'a>(
        &'a self,
        image: &'a ImageState,
        query: Query<'a>,
        changes: &'a Interventions,
    ) -> Pending<'a, Trace>;

    /// The program that it writes for a sentence. None if it writes no programs.
    #[doc(hidden)]
    fn parse<'a>(&'a self, _text: &'a str, _task: Task) -> Pending<'a, Option<ParsedQuery>> {
        Box::pin(async { Ok(None) })
    }

    /// What a step of one of its traces computed.
    #[doc(hidden)]
    fn explain(&self, _trace: &Trace, _step: usize) -> Explanation {
        Explanation::default()
    }

    /// What looks inside its runs.
    #[doc(hidden)]
    fn inspector(&self) -> Option<Arc<dyn Inspector>> {
        None
    }

    /// Whether its training photos had this word.
    #[doc(hidden)]
    fn has_seen(&self, _word: Word) -> bool {
        false
    }

    /// Runs its shaders beside their burn twins.
    #[doc(hidden)]
    fn check_shaders<'a>(&'a self, _samples: &'a [Sample]) -> Pending<'a, Differences> {
        Box::pin(async { bail!("the model has no shaders") })
    }

    /// Its dispatches, for `reasonscope bench` to time, and the work that a trace took.
    #[doc(hidden)]
    #[cfg(not(target_arch = "wasm32"))]
    fn stages(&self, _trace: &Trace, _parsed: Option<&ParsedQuery>) -> Vec<Stage<'_>> {
        Vec::new()
    }

    #[doc(hidden)]
    #[cfg(feature = "probes")]
    fn probe(&self) -> Option<&dyn crate::probe::ReasonerProbe> {
        None
    }
}

/// Looks inside a finished run, from either backend. The shaders store few of the values between their
/// layers, so those are worked out again in burn, from that run's own inputs.
pub trait Inspector: Send + Sync {
    /// In the order that they are computed.
    fn diagram(&self, run: &Run) -> Result<Vec<Block>>;

    /// None if that block has no example at this step.
    fn work_out(&self, run: &Run, block: &str, picks: Picks) -> Result<Option<WorkedExample>>;
}

/// What a reasoner was given and what it gave, and one of its steps.
pub struct Run<'a> {
    pub image: &'a ImageState,
    /// With its program, for a model that runs one.
    pub query: Query<'a>,
    pub changes: &'a Interventions,
    pub trace: &'a Trace,
    pub step: usize,
}

/// A question or a referring expression.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Query<'a> {
    /// As typed.
    pub text: &'a str,
    /// Which of the two it is taken for.
    pub task: Task,
    /// A program to run in place of the one that the model would write.
    #[doc(hidden)]
    pub parsed: Option<&'a ParsedQuery>,
}

impl<'a> Query<'a> {
    #[doc(hidden)]
    pub fn new(text: &'a str, task: Task, parsed: Option<&'a ParsedQuery>) -> Self {
        Self { text, task, parsed }
    }
}

/// The page's experiments: changes to what a network is given. It then runs as it always does.
/// [`Default`] changes nothing, and a reasoner that offers no experiments can ignore them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Interventions {
    /// The capsule types, from 0, whose poses and activations are zeroed in every cell.
    #[doc(hidden)]
    pub capsules_off: Vec<usize>,
    #[doc(hidden)]
    pub force: Option<Force>,
    /// Whether LG-Conv's G is set to 1, which makes it a plain convolution.
    #[doc(hidden)]
    pub without_guidance: bool,
    /// A sentence for the guidance to read, in place of the one that the program was written for.
    #[doc(hidden)]
    pub guided_by: Option<Sentence>,
}

/// Makes a step select one of the image's objects, and nothing else. Both count from 0.
#[derive(Clone, Copy, Debug)]
pub struct Force {
    pub step: usize,
    pub object: usize,
}

impl Interventions {
    #[doc(hidden)]
    pub fn new(capsules_off: Vec<usize>, force: Option<Force>) -> Self {
        Self { capsules_off, force, ..Self::default() }
    }

    /// What a guidance that has `known` tokens reads, if there is to be any guidance.
    pub(crate) fn guiding(&self, own: &Sentence, known: usize) -> Option<Vec<Token>> {
        (!self.without_guidance).then(|| self.guided_by.as_ref().unwrap_or(own).tokens(known))
    }
}
