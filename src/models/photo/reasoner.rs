//! The photo model on either backend, and its activations as a trace.

use std::sync::Arc;

use anyhow::{Result, ensure};
use reasonscope_core::boxes::count::BoxCount;
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::input::sentence::Task;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_core::trace::Trace;
use reasonscope_data::photos::lexicon::Word;
use reasonscope_data::photos::lexicon::terms::{self, Term};
use reasonscope_gpu::parity::Differences;
use reasonscope_gpu::runtime::Gpu;

use super::conclusion::Conclusion;
use super::config::DOMAIN;
use super::features::PhotoFeatures;
use super::readout::{Readout, SURE_ANSWER};
use super::sites::Site;
use super::view::PhotoSites;
use super::words::{self, Words};
use super::{cues, first_release, parity, warnings};
use crate::architecture::Parts;
use crate::encoder::Sample;
use crate::explanation::Explanation;
use crate::image_state::ImageState;
use crate::mac::model::Mac;
use crate::nn::capsules::model::Capsules;
use crate::nn::forcing::Forced;
use crate::pending::Pending;
use crate::reasoner::{Force, Inspector, Interventions, Query, Reasoner, Run};
use crate::stepwise::config::Config;
use crate::stepwise::cues::CueTables;
use crate::stepwise::network::{Activations, Network};
use crate::stepwise::replay::{Replay, Replays};
use crate::stepwise::runner::{PreparedCells, Runner, replay};
use crate::weights::Weights;

pub struct PhotoReasoner {
    pub runner: Runner,
    pub words: Arc<Words>,
    pub readout: Option<Readout>,
}

pub struct State {
    pub photo: PhotoSites,
    cells: PreparedCells,
}

pub fn load(&Parts { weights, files, gpu }: &Parts) -> Result<Box<dyn Reasoner>> {
    let words = Words::load(&files[words::NAME])?.into();
    Ok(Box::new(PhotoReasoner::new(weights, words, gpu)?))
}

impl PhotoReasoner {
    pub fn new(weights: &Weights, words: Arc<Words>, gpu: Option<&Gpu>) -> Result<Self> {
        let config = Config::read(weights, DOMAIN)?;
        ensure!(config.tokens == terms::token_count(), "the model has another vocabulary");
        let runner =
            Runner::new(weights.load(|init| Mac::new(config, init))?, weights.temperature(), gpu)?;
        Ok(Self { runner, words, readout: Readout::read(&weights.provenance.config)? })
    }

    /// With the record of its capsules' routing.
    pub async fn see(&self, features: &FeatureMap) -> Result<(State, Vec<f32>)> {
        let encoding = PhotoFeatures::new(features.values.clone())?;
        let photo = PhotoSites::new(encoding, &features.crop, &self.words).await;
        let inputs = Vec::from_iter(photo.sites.iter().flat_map(Site::features));
        let stem = self.runner.stem(&inputs).await?;
        let shares = vec![1.0; photo.sites.len()];
        let cells = PreparedCells { features: inputs, values: stem.cells, shares };
        Ok((State { photo, cells }, stem.routing))
    }

    pub async fn reason(
        &self,
        State { photo, cells }: &State,
        terms: &[Term],
        changes: &Interventions,
    ) -> Result<Activations> {
        let (tokens, cues) = question_about(photo, terms, &self.words);
        let forced = changes.force.map(|force| forced(force, photo));
        let changes = (&changes.capsules_off[..], forced.as_ref());
        self.runner.reason(cells, (&tokens, Some(&cues)), changes).await
    }

    async fn answer(
        &self,
        image: &ImageState,
        Query { text, task, .. }: Query<'_>,
        changes: &Interventions,
    ) -> Result<Trace> {
        let (state @ State { photo, cells }, (sentence, terms)) =
            (image.data()?, terms::parse(text)?);
        let activations = self.reason(state, &terms, changes).await?;
        let (text, temperature) = (sentence.words.clone(), self.runner.temperature);
        let mut conclusion =
            Conclusion::new((photo, &self.words), (&text, &terms), &activations, temperature);
        conclusion.is_forced = changes.force.is_some();
        let (prediction, areas) = match (&self.readout, task) {
            (Some(readout), Task::Answer) => readout.answer(&conclusion),
            (Some(readout), _) => readout.refer(&conclusion),
            (None, Task::Answer) => first_release::answer(&conclusion),
            (None, _) => first_release::refer(&conclusion),
        };
        let mut trace = image.trace(sentence, task, prediction);
        for output in self.runner.steps(&activations, cells) {
            let mut step = output.to_step(&photo.attention(&output.selection), image.grid.columns);
            let selected = BoxCount::Any.take(output.selection.into_iter().enumerate());
            step.boxes = photo.boxes(&photo.areas(selected));
            trace.steps.push(step);
        }
        trace.boxes = photo.boxes(&areas);
        trace.boxes.dedup();
        trace.unknown_words =
            (0..terms.len()).filter(|&word| terms[word] == Term::Unknown).collect();
        let sure = self.readout.as_ref().map_or(first_release::SURE_ANSWER, |_| SURE_ANSWER);
        trace.warnings.extend(warnings::about(&trace, &conclusion, sure));
        Ok(trace)
    }
}

impl Reasoner for PhotoReasoner {
    fn prepare<'a>(&'a self, features: &'a FeatureMap) -> Pending<'a, ImageState> {
        Box::pin(async {
            let (state, routing) = self.see(features).await?;
            let objects = state.photo.objects.iter();
            let objects = objects.map(|&(name, bounds)| (name.into(), bounds)).collect();
            let routing = self.runner.routing(routing, state.photo.site_at.clone());
            let mut image = ImageState::new(features, state);
            (image.objects, image.routing) = (objects, routing);
            image.capsule_types = self.runner.capsule_types();
            Ok(image)
        })
    }

    fn run<'a>(
        &'a self,
        image: &'a ImageState,
        query: Query<'a>,
        changes: &'a Interventions,
    ) -> Pending<'a, Trace> {
        Box::pin(self.answer(image, query, changes))
    }

    fn explain(&self, trace: &Trace, step: usize) -> Explanation {
        self.runner.explain(trace, step)
    }

    fn has_seen(&self, word: Word) -> bool {
        self.words.uses(word) > 0.0
    }

    fn inspector(&self) -> Option<Arc<dyn Inspector>> {
        Some(Arc::new(Replayer {
            network: Arc::clone(&self.runner.network),
            words: Arc::clone(&self.words),
        }))
    }

    fn check_shaders<'a>(&'a self, _: &'a [Sample]) -> Pending<'a, Differences> {
        Box::pin(parity::compare(&self.runner))
    }
}

struct Replayer {
    network: Arc<dyn Network>,
    words: Arc<Words>,
}

impl Replays for Replayer {
    fn replay<'a>(&self, run: &Run<'a>) -> Result<Replay<'a>> {
        let (State { photo, cells }, (_, terms)) =
            (run.image.data()?, terms::parse(run.query.text)?);
        let (tokens, cues) = question_about(photo, &terms, &self.words);
        let forced = run.changes.force.map(|force| forced(force, photo));
        let image = (cells, photo.site_at.clone());
        Ok(replay(&*self.network, image, (&tokens, Some(&cues)), (run, forced.as_ref())))
    }

    fn primary_capsules(&self, features: &[f32]) -> Option<(&Capsules, Vec<f32>)> {
        self.network.vision().primary_capsules(features)
    }
}

fn question_about<'a>(
    photo: &'a PhotoSites,
    terms: &[Term],
    words: &Words,
) -> (Vec<Token>, CueTables<'a>) {
    let of_term =
        |&term: &Term| cues::of_term(term, &photo.sites, (&photo.encoding, words), || 0.0);
    let cues = CueTables { words: terms.iter().flat_map(of_term).collect(), pairs: &photo.pairs };
    (terms.iter().map(|term| term.token()).collect(), cues)
}

fn forced(Force { step, object }: Force, photo: &PhotoSites) -> Forced {
    Forced::new(step, (0..photo.sites.len()).map(|site| site == object))
}
