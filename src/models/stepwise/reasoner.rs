//! SNMN or MAC over the object encoder's grid, and its activations as a trace.

use std::sync::Arc;

use anyhow::{Result, ensure};
use burn::module::Module;
use reasonscope_core::boxes::count::BoxCount;
use reasonscope_core::feature_map::{FeatureMap, Region};
use reasonscope_core::input::sentence::{Sentence, Task};
use reasonscope_core::input::vocabulary::{token, unknown_among};
use reasonscope_core::trace::{Trace, Warning};
use reasonscope_data::clevr::function::RANKS;
use reasonscope_gpu::parity::Differences;
#[cfg(not(target_arch = "wasm32"))]
use {
    super::work, reasonscope_data::clevr::parsed_query::ParsedQuery, reasonscope_gpu::work::Stage,
};

use super::config::{Config, Domain};
use super::network::Network;
use super::parity;
use super::replay::{Replay, Replays};
use super::runner::{PreparedCells, Runner, StepOutput, replay};
use crate::answers::{Selected, predict};
use crate::architecture::Parts;
use crate::encoder::Sample;
use crate::encoders::objects::spread::{SpreadGrid, sources, spread};
use crate::explanation::Explanation;
use crate::image_state::ImageState;
use crate::nn::capsules::model::Capsules;
use crate::nn::forcing::Forced;
use crate::nn::layers::Initializer;
use crate::nn::selection::{boxes_of, snap};
use crate::pending::Pending;
use crate::reasoner::{Force, Inspector, Interventions, Query, Reasoner, Run};
use crate::warnings::{about_sentence, never_taught};

pub struct StepwiseReasoner(Runner);

/// As [`Task::of`]. These models cannot point at things, but they can say where one is.
pub fn task_of(text: &str) -> Task {
    let asks_where = |it: Sentence| it.words.iter().any(|word| token(word) == token("where"));
    if Sentence::parse(text).is_ok_and(asks_where) { Task::Answer } else { Task::of(text) }
}

struct State {
    cells: PreparedCells,
    regions: Vec<Region>,
}

impl StepwiseReasoner {
    pub fn load<N: Network + Module + 'static>(
        Parts { weights, gpu, .. }: &Parts,
        new: fn(Config, &mut Initializer) -> N,
    ) -> Result<Box<dyn Reasoner>> {
        let config = Config::read(weights, Domain::default())?;
        let network = weights.load(|init| new(config, init))?;
        Ok(Box::new(Self(Runner::new(network, weights.temperature(), *gpu)?)))
    }

    fn grid(&self, features: &FeatureMap) -> Result<SpreadGrid> {
        let config = self.0.network.config();
        let fits = (features.extent, features.channels) == (config.cells(), config.features);
        ensure!(fits, "these features are not the object encoder's");
        Ok(spread(
            &features.values,
            if config.reads_cells_alone() { &features.regions } else { &[] },
        ))
    }

    async fn answer(
        &self,
        image: &ImageState,
        text: &str,
        changes: &Interventions,
    ) -> Result<Trace> {
        let (Self(runner), State { cells, regions }) = (self, image.data()?);
        let sentence = Sentence::parse(text)?;
        let tokens = sentence.tokens(runner.network.config().tokens);
        let forced = changes.force.map(|force| forced(force, regions));
        let changes = (&changes.capsules_off[..], forced.as_ref());
        let activations = runner.reason(cells, (&tokens, None), changes).await?;

        let outputs = runner.steps(&activations, cells);
        let selected = Selected::new(&outputs[outputs.len() - 1].selection, regions, image.framing);
        let prediction = predict(&activations.answer_logits, runner.temperature, &selected);
        let (box_count, syllabus) = (prediction.box_count, runner.network.config().syllabus);
        let boxes = |output: &StepOutput, count| boxes_of(&snap(&output.selection, regions, count));
        let mut trace = image.trace(sentence, Task::Answer, prediction);
        for output in &outputs {
            let mut step = output.to_step(&output.selection, image.grid.columns);
            step.boxes = boxes(output, BoxCount::Any);
            trace.steps.push(step);
        }
        trace.boxes = boxes(&outputs[outputs.len() - 1], box_count);
        trace.unknown_words = unknown_among(&tokens);
        trace.warnings.extend(about_sentence(&trace, syllabus));
        // These words are in its vocabulary, but only in LG-NMN's lessons.
        if !syllabus.is_clevr() && (trace.has_word(&RANKS) || trace.has_word(&["last", "fully"])) {
            trace
                .warnings
                .push(never_taught("to count along a row, or what “fully visible” means"));
        }
        // Once something is amiss, the steps are bound to be.
        if trace.warnings.iter().all(|warning| warning.kind == "low-confidence") {
            trace.warnings.extend(about_steps(&trace, box_count));
        }
        Ok(trace)
    }
}

impl Reasoner for StepwiseReasoner {
    fn prepare<'a>(&'a self, features: &'a FeatureMap) -> Pending<'a, ImageState> {
        Box::pin(async {
            let grid = self.grid(features)?;
            let stem = self.0.stem(&grid.features).await?;
            let cells =
                PreparedCells { features: grid.features, values: stem.cells, shares: grid.shares };
            let mut image =
                ImageState::new(features, State { cells, regions: features.regions.clone() });
            image.capsule_types = self.0.capsule_types();
            image.routing = self.0.routing(stem.routing, (0..features.extent.cells()).collect());
            Ok(image)
        })
    }

    fn run<'a>(
        &'a self,
        image: &'a ImageState,
        query: Query<'a>,
        changes: &'a Interventions,
    ) -> Pending<'a, Trace> {
        Box::pin(self.answer(image, query.text, changes))
    }

    fn explain(&self, trace: &Trace, step: usize) -> Explanation {
        self.0.explain(trace, step)
    }

    fn inspector(&self) -> Option<Arc<dyn Inspector>> {
        Some(Arc::new(Replayer(Arc::clone(&self.0.network))))
    }

    fn check_shaders<'a>(&'a self, samples: &'a [Sample]) -> Pending<'a, Differences> {
        Box::pin(parity::compare(&self.0, samples))
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn stages(&self, trace: &Trace, _: Option<&ParsedQuery>) -> Vec<Stage<'_>> {
        let Runner { network, shaders: Some(shaders), .. } = &self.0 else { return Vec::new() };
        vec![
            Stage {
                name: "stem",
                dispatches: (&shaders.per_image).into(),
                workload: work::of_vision(network.vision()),
            },
            Stage {
                name: "question",
                dispatches: (&shaders.per_question.dispatches).into(),
                workload: work::of_question(&**network, trace.words.len()),
            },
        ]
    }

    #[cfg(feature = "probes")]
    fn probe(&self) -> Option<&dyn crate::probe::ReasonerProbe> {
        Some(self)
    }
}

struct Replayer(Arc<dyn Network>);

impl Replays for Replayer {
    fn replay<'a>(&self, run: &Run<'a>) -> Result<Replay<'a>> {
        let (State { cells, regions }, places) = (run.image.data()?, 0..run.image.grid.cells());
        let tokens = Sentence::parse(run.query.text)?.tokens(self.0.config().tokens);
        let forced = run.changes.force.map(|force| forced(force, regions));
        Ok(replay(&*self.0, (cells, places.collect()), (&tokens, None), (run, forced.as_ref())))
    }

    fn primary_capsules(&self, features: &[f32]) -> Option<(&Capsules, Vec<f32>)> {
        self.0.vision().primary_capsules(features)
    }
}

fn forced(Force { step, object }: Force, regions: &[Region]) -> Forced {
    Forced::new(step, sources(regions).into_iter().map(|peak| peak == regions[object].cell))
}

/// A step that is meant to hand on one object shows whether it does.
fn about_steps(trace: &Trace, box_count: BoxCount) -> Option<Warning> {
    let steps = trace.working_steps();
    let landmarks =
        steps.windows(2).filter(|pair| pair[1].module == "transform").map(|pair| &pair[0]);
    let has_two_ends = trace.has_word(&["between", "sandwiched", "middle"]);
    let landmarks = landmarks.filter(|step| !has_two_ends || step.boxes.len() != 2);
    let describes_one = matches!(box_count, BoxCount::AtLeastOne)
        && !trace.has_word(&["are", "two", "most", "common", "more", "fewer", "least", "rarest"])
        && !trace.has_word(&[
            "once",
            "twice",
            "times",
            "share",
            "repeated",
            "different",
            "by",
            "only",
            "exactly",
        ]);
    let mut counts =
        landmarks.chain(steps.last().filter(|_| describes_one)).map(|step| step.boxes.len());
    let count = counts.find(|count| *count != 1)?;
    let message = format!("The question speaks of one object where the model finds {count}.");
    Some(Warning::new("not-one-object", message))
}

#[cfg(feature = "probes")]
mod probe {
    use reasonscope_core::input::vocabulary::Token;

    use super::*;
    use crate::probe::{Outputs, ReasonerInputs, ReasonerProbe};

    impl ReasonerProbe for StepwiseReasoner {
        fn inputs(&self, features: &FeatureMap, image: &ImageState) -> Result<ReasonerInputs> {
            let SpreadGrid { features, shares } = self.grid(features)?;
            Ok(ReasonerInputs {
                features,
                shares,
                cells: image.data::<State>()?.cells.values.clone(),
            })
        }

        fn tokens(&self, text: &str) -> Result<Vec<Token>> {
            Ok(Sentence::parse(text)?.tokens(self.0.network.config().tokens))
        }

        fn stem<'a>(&'a self, features: &'a [f32]) -> Pending<'a, Outputs> {
            Box::pin(async {
                self.0.stem(features).await.map(|stem| vec![stem.cells, stem.routing])
            })
        }

        fn question<'a>(&'a self, image: &'a ImageState, text: &'a str) -> Pending<'a, Outputs> {
            Box::pin(async {
                let (cells, tokens) = (&image.data::<State>()?.cells, self.tokens(text)?);
                let run = self.0.reason(cells, (&tokens, None), (&[], None)).await?;
                Ok(vec![
                    run.choices,
                    run.word_attention,
                    run.capsule_masks,
                    run.maps,
                    run.answer_logits,
                ])
            })
        }
    }
}
