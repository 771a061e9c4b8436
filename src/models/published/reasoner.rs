//! An as-published SNMN or MAC on either backend, and its activations as a trace.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use burn::prelude::*;
use reasonscope_core::boxes::threshold::Thresholding;
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::input::sentence::{Sentence, Task};
use reasonscope_core::input::vocabulary::{Token, unknown_among};
use reasonscope_core::math::softmax;
use reasonscope_core::trace::{Step, Trace, Warning};
use reasonscope_data::clevr::grammar::Family;
use reasonscope_data::clevr::program::ANSWERS;
use reasonscope_data::clevr::syllabus::Syllabus;
use reasonscope_gpu::parity::Differences;
use reasonscope_simd::capsules::ITERATIONS;
#[cfg(not(target_arch = "wasm32"))]
use {reasonscope_data::clevr::parsed_query::ParsedQuery, reasonscope_gpu::work::Stage};

use super::config::Config;
use super::gpu::GpuNetwork;
use super::kernels::BILSTM;
use super::network::{Activations, Network, StepActivations};
use super::parity;
use crate::answers::{Selected, predict};
use crate::architecture::Parts;
use crate::encoder::Sample;
use crate::explanation::Explanation;
use crate::image_state::{ImageState, Routing};
use crate::lg_nmn::generator::ProgramGenerator;
use crate::nn::capsules::model::Capsules;
use crate::nn::layers::{Initializer, tensor, values};
use crate::pending::Pending;
use crate::reasoner::{Inspector, Interventions, Query, Reasoner, Run};
use crate::stepwise::replay::{Replay, Replays};
use crate::stepwise::runner::switched_off;
use crate::stepwise::vision::StemOutput;
use crate::warnings::{OUTSIDE_CLEVR, about_sentence};

pub struct PublishedReasoner {
    network: Arc<dyn Network>,
    shaders: Option<GpuNetwork>,
    /// Divides the answers' logits.
    temperature: f32,
    thresholding: Thresholding,
    /// Only to tell which family a question is of. It has no part in the answer.
    generator: ProgramGenerator,
}

struct State {
    /// `[N, features]` and `[N, D]`
    features: Vec<f32>,
    cells: Vec<f32>,
}

impl PublishedReasoner {
    /// `alpha` is the opacity at which its attention becomes boxes.
    pub fn load<N: Network + Module + 'static>(
        Parts { weights, files, gpu }: &Parts,
        new: fn(Config, &mut Initializer) -> N,
        alpha: f32,
    ) -> Result<Box<dyn Reasoner>> {
        let config: Config = weights.config()?;
        config.check()?;
        let network = weights.load(|init| new(config, init))?;
        Ok(Box::new(Self {
            shaders: gpu.map(|gpu| GpuNetwork::new(gpu, &network)),
            network: Arc::new(network),
            temperature: weights.temperature(),
            thresholding: Thresholding::new(alpha, None, None),
            generator: ProgramGenerator::new(
                &files[ProgramGenerator::NAME],
                Syllabus::Everyday,
                None,
            )?,
        }))
    }

    async fn run_stem(&self, features: &[f32]) -> Result<StemOutput> {
        match &self.shaders {
            Some(shaders) => shaders.stem(self.network.stem(), features).await,
            None => Ok(self.network.stem().run(features)),
        }
    }

    async fn reason(&self, cells: Vec<f32>, tokens: &[Token]) -> Result<Activations> {
        let (network, config) = (&*self.network, self.network.config());
        match &self.shaders {
            Some(shaders) => shaders.reason(network, &cells, tokens).await,
            None => Ok(network.activations(
                tensor(cells, [config.cells(), config.channels()], &Device::flex()),
                tokens,
            )),
        }
    }

    async fn answer(
        &self,
        image: &ImageState,
        text: &str,
        changes: &Interventions,
    ) -> Result<Trace> {
        let (State { cells, .. }, config) = (image.data()?, self.network.config());
        let sentence = Sentence::parse(text)?;
        let tokens = sentence.tokens(config.tokens);
        let activations = self
            .reason(switched_off(cells, config.types(), &changes.capsules_off), &tokens)
            .await?;

        let outside = self.about_family(sentence.clone()).await;
        let prediction =
            predict(&activations.answer_logits, self.temperature, &Selected::default());
        let mut trace = image.trace(sentence, Task::Answer, prediction);
        trace.steps = activations.steps.into_iter().map(|step| self.step(step)).collect();
        self.thresholding.redraw_boxes(&mut trace, image.framing);
        trace.steps.iter_mut().for_each(|step| step.selected = step.boxes.len() as f32);
        trace.unknown_words = unknown_among(&tokens);
        trace.warnings.extend(about_sentence(&trace, Syllabus::Clevr));
        trace.warnings.extend(outside);
        Ok(trace)
    }

    async fn about_family(&self, sentence: Sentence) -> Option<Warning> {
        let parsed = self.generator.read(sentence, Task::Answer).await.ok()?;
        let message = "As published, the model has only seen CLEVR’s nine families of question, and this is not one \
            of them. The coached model knows more.";
        (Family::of(&parsed.program) > Family::CompareInteger)
            .then(|| Warning::new(OUTSIDE_CLEVR, message))
    }

    fn step(&self, activations: StepActivations) -> Step {
        let (role, config) = (self.network.role(&activations), self.network.config());
        let attention = softmax(&activations.map, 1.0);
        let mut step =
            Step::new(role.module, activations.word_attention, &attention, config.grid[1]);
        (step.module_weight, step.reads_words) = (role.weight, role.mask.is_some());
        step.is_softmax = true;
        if let Some((mask, capsules)) = role.mask.zip(config.capsules) {
            step.capsule_mask = activations.masks[mask * capsules.types..][..capsules.types].into();
        }
        step
    }
}

impl Reasoner for PublishedReasoner {
    fn prepare<'a>(&'a self, features: &'a FeatureMap) -> Pending<'a, ImageState> {
        Box::pin(async {
            let config = self.network.config();
            let fits = (features.extent, features.channels) == (config.extent(), config.features);
            ensure!(fits, "these features are not those that the model was trained on");
            let StemOutput { cells, routing: record } = self.run_stem(&features.values).await?;
            let state = State { features: features.values.clone(), cells };
            let (mut image, types) = (ImageState::new(features, state), config.types());
            image.capsule_types = config.capsules.map_or(0, |_| types);
            let places = (0..config.cells()).collect();
            image.routing = (!record.is_empty()).then_some(Routing {
                iterations: ITERATIONS,
                types,
                record,
                places,
            });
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
        let config = self.network.config();
        let constants = self.shaders.as_ref().map(|it| it.per_question.graph.constants.clone());
        Explanation {
            sizes: vec![
                ('A', ANSWERS),
                ('C', config.types()),
                ('D', config.channels()),
                ('E', config.embedding),
                ('H', config.context()),
                ('M', config.memory),
                ('N', config.cells()),
                ('R', config.read),
                ('S', trace.words.len()),
            ],
            constants: constants.unwrap_or_default(),
            ..self.network.explain(&trace.steps[step], step + 1 == trace.steps.len())
        }
    }

    fn inspector(&self) -> Option<Arc<dyn Inspector>> {
        Some(Arc::new(Replayer(Arc::clone(&self.network))))
    }

    fn check_shaders<'a>(&'a self, _: &'a [Sample]) -> Pending<'a, Differences> {
        Box::pin(async {
            parity::compare(&*self.network, self.shaders.as_ref().context("it is on the CPU")?)
                .await
        })
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn stages(&self, _: &Trace, _: Option<&ParsedQuery>) -> Vec<Stage<'_>> {
        let stages = self
            .shaders
            .iter()
            .map(|it| [it.per_image.stage("stem"), it.per_question.graph.stage("question")]);
        stages.flatten().collect()
    }

    #[cfg(feature = "probes")]
    fn probe(&self) -> Option<&dyn crate::probe::ReasonerProbe> {
        Some(self)
    }
}

struct Replayer(Arc<dyn Network>);

impl Replays for Replayer {
    fn replay<'a>(&self, run: &Run<'a>) -> Result<Replay<'a>> {
        let (State { features, cells }, config) = (run.image.data()?, self.0.config());
        let tokens = Sentence::parse(run.query.text)?.tokens(config.tokens);
        let kept = switched_off(cells, config.types(), &run.changes.capsules_off);
        let kept = tensor(kept, [config.cells(), config.channels()], &Device::flex());
        Ok(Replay {
            features,
            cells,
            places: (0..config.cells()).collect(),
            lstm_shader: &BILSTM.own,
            step: self.0.replay(kept, &tokens, run.step),
            word_states: values(self.0.question().read(&[tokens]).states),
        })
    }

    fn primary_capsules(&self, features: &[f32]) -> Option<(&Capsules, Vec<f32>)> {
        self.0.stem().primary_capsules(features)
    }
}

#[cfg(feature = "probes")]
mod probe {
    use super::*;
    use crate::probe::{Outputs, ReasonerInputs, ReasonerProbe};

    impl ReasonerProbe for PublishedReasoner {
        fn inputs(&self, features: &FeatureMap, image: &ImageState) -> Result<ReasonerInputs> {
            let State { cells, .. } = image.data()?;
            Ok(ReasonerInputs {
                features: features.values.clone(),
                cells: cells.clone(),
                shares: Vec::new(),
            })
        }

        fn tokens(&self, text: &str) -> Result<Vec<Token>> {
            Ok(Sentence::parse(text)?.tokens(self.network.config().tokens))
        }

        fn stem<'a>(&'a self, features: &'a [f32]) -> Pending<'a, Outputs> {
            Box::pin(async {
                self.run_stem(features).await.map(|stem| vec![stem.cells, stem.routing])
            })
        }

        fn question<'a>(&'a self, image: &'a ImageState, text: &'a str) -> Pending<'a, Outputs> {
            Box::pin(async {
                let (State { cells, .. }, tokens) = (image.data()?, self.tokens(text)?);
                let Activations { steps, answer_logits } =
                    self.reason(cells.clone(), &tokens).await?;
                let joined = |part: fn(&StepActivations) -> &[f32]| {
                    steps.iter().flat_map(part).copied().collect()
                };
                Ok(vec![
                    joined(|step| &step.module_weights),
                    joined(|step| &step.word_attention),
                    joined(|step| &step.masks),
                    joined(|step| &step.map),
                    answer_logits,
                ])
            })
        }
    }
}
