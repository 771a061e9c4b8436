//! The program generator and an as-published execution engine together, on either backend.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use burn::prelude::*;
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::input::sentence::{Sentence, Task};
use reasonscope_core::input::vocabulary::CLEVR_TOKENS;
use reasonscope_core::input::vocabulary::Token;
use reasonscope_core::trace::Trace;
use reasonscope_data::clevr::parsed_query::ParsedQuery;
use reasonscope_data::clevr::program::Program;
use reasonscope_data::clevr::syllabus::Syllabus;
use reasonscope_gpu::parity::Differences;
#[cfg(not(target_arch = "wasm32"))]
use reasonscope_gpu::work::Stage;

use super::config::Config;
use super::diagram::blocks;
use super::execution::Execution;
use super::explain::explain;
use super::gpu::GpuEngine;
use super::model::{Engine, Node, Seen};
use super::parity;
use super::trace::trace;
use super::worked::convolution_cell;
use crate::architecture::Parts;
use crate::encoder::Sample;
use crate::explanation::Explanation;
use crate::image_state::ImageState;
use crate::inspection::diagram::Block;
use crate::inspection::worked::{Picks, WorkedExample};
use crate::lg_nmn::generator::ProgramGenerator;
use crate::nn::layers::tensor;
use crate::pending::Pending;
use crate::reasoner::{Inspector, Interventions, Query, Reasoner, Run};

struct LgReasoner {
    generator: ProgramGenerator,
    engine: Arc<Engine>,
    shaders: Option<GpuEngine>,
    /// Divides the answers' logits.
    temperature: f32,
}

struct State {
    /// `[N, features]`
    features: Vec<f32>,
    seen: Seen,
}

pub fn load(&Parts { weights, files, gpu }: &Parts) -> Result<Box<dyn Reasoner>> {
    let config: Config = weights.config()?;
    config.check()?;
    let engine = weights.load(|init| Engine::new(config, init))?;
    Ok(Box::new(LgReasoner {
        generator: ProgramGenerator::new(&files[ProgramGenerator::NAME], Syllabus::Clevr, gpu)?,
        shaders: gpu.map(|gpu| GpuEngine::new(gpu, &engine)),
        engine: engine.into(),
        temperature: weights.temperature(),
    }))
}

impl LgReasoner {
    async fn see(&self, features: &[f32]) -> Result<Seen> {
        let shape = [self.engine.config.extent().cells(), self.engine.config.features];
        match &self.shaders {
            Some(shaders) => shaders.see(&self.engine, features).await,
            None => Ok(self.engine.see(tensor(features.into(), shape, &Device::flex()))),
        }
    }

    async fn execute(
        &self,
        image: &ImageState,
        program: &Program,
        tokens: Option<&[Token]>,
    ) -> Result<Execution> {
        let State { seen, .. } = image.data()?;
        match &self.shaders {
            Some(shaders) => {
                shaders.assemble((&self.engine, seen), program, tokens).execute().await
            }
            None => Ok(self.engine.execute(seen, program, tokens)),
        }
    }
}

impl Reasoner for LgReasoner {
    fn prepare<'a>(&'a self, features: &'a FeatureMap) -> Pending<'a, ImageState> {
        Box::pin(async {
            let config = self.engine.config;
            let fits = (features.extent, features.channels) == (config.extent(), config.features);
            ensure!(fits, "these features are not those that the model was trained on");
            let seen = self.see(&features.values).await?;
            Ok(ImageState::new(features, State { features: features.values.clone(), seen }))
        })
    }

    fn run<'a>(
        &'a self,
        image: &'a ImageState,
        query: Query<'a>,
        changes: &'a Interventions,
    ) -> Pending<'a, Trace> {
        Box::pin(async move {
            let parsed = &self.generator.program_for(query).await?;
            let tokens = changes.guiding(&parsed.sentence, CLEVR_TOKENS);
            let execution = self.execute(image, &parsed.program, tokens.as_deref()).await?;
            Ok(trace(image, parsed, &execution, self.temperature))
        })
    }

    fn parse<'a>(&'a self, text: &'a str, task: Task) -> Pending<'a, Option<ParsedQuery>> {
        Box::pin(async move { self.generator.read(Sentence::parse(text)?, task).await.map(Some) })
    }

    fn explain(&self, trace: &Trace, step: usize) -> Explanation {
        let constants = self.shaders.as_ref().map(|it| it.per_image.graph.constants.clone());
        Explanation {
            constants: constants.unwrap_or_default(),
            ..explain(&self.engine, trace, step)
        }
    }

    fn inspector(&self) -> Option<Arc<dyn Inspector>> {
        Some(self.engine.clone())
    }

    fn check_shaders<'a>(&'a self, _: &'a [Sample]) -> Pending<'a, Differences> {
        Box::pin(async {
            parity::compare(&self.engine, self.shaders.as_ref().context("it is on the CPU")?).await
        })
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn stages(&self, _: &Trace, parsed: Option<&ParsedQuery>) -> Vec<Stage<'_>> {
        let (Some(shaders), Some(parsed)) = (&self.shaders, parsed) else { return Vec::new() };
        let (engine, config) = (&*self.engine, self.engine.config);
        // The time that a kernel takes does not depend on the image.
        let blank =
            engine.see(Tensor::zeros([config.extent().cells(), config.features], &Device::flex()));
        let assembled = shaders.assemble((engine, &blank), &parsed.program, Some(&parsed.tokens));
        vec![shaders.per_image.graph.stage("stem"), assembled.graph.into_stage("program")]
    }

    #[cfg(feature = "probes")]
    fn probe(&self) -> Option<&dyn crate::probe::ReasonerProbe> {
        Some(self)
    }
}

impl Inspector for Engine {
    fn diagram(&self, run: &Run) -> Result<Vec<Block>> {
        let (State { features, seen }, (_, nodes)) = (run.image.data()?, replay(self, run)?);
        Ok(blocks(run, (features, seen), &nodes[run.step]))
    }

    fn work_out(&self, run: &Run, block: &str, picks: Picks) -> Result<Option<WorkedExample>> {
        if !matches!(block, "guidance" | "module") {
            return Ok(None);
        }
        let (State { seen, .. }, (program, nodes)) = (run.image.data()?, replay(self, run)?);
        Ok(convolution_cell(run, (self, seen, program, &nodes), picks))
    }
}

fn replay<'a>(engine: &Engine, run: &Run<'a>) -> Result<(&'a Program, Vec<Node>)> {
    let State { seen, .. } = run.image.data()?;
    let ParsedQuery { program, sentence, .. } =
        run.query.parsed.context("the run has no program")?;
    Ok((
        program,
        engine.run_one(seen, program, run.changes.guiding(sentence, CLEVR_TOKENS).as_deref()),
    ))
}

#[cfg(feature = "probes")]
mod probe {
    use super::*;
    use crate::nn::layers::values;
    use crate::probe::{Outputs, ReasonerInputs, ReasonerProbe};

    /// `[N, 2 × D + E]`
    fn side_by_side(Seen { scene, outlines, for_guidance, .. }: Seen) -> Vec<f32> {
        values(Tensor::cat([scene, outlines].into_iter().chain(for_guidance).collect(), 1))
    }

    impl ReasonerProbe for LgReasoner {
        fn inputs(&self, features: &FeatureMap, image: &ImageState) -> Result<ReasonerInputs> {
            let cells = side_by_side(image.data::<State>()?.seen.clone());
            Ok(ReasonerInputs { features: features.values.clone(), cells, shares: Vec::new() })
        }

        fn tokens(&self, text: &str) -> Result<Vec<Token>> {
            Ok(Sentence::parse(text)?.tokens(CLEVR_TOKENS))
        }

        fn stem<'a>(&'a self, features: &'a [f32]) -> Pending<'a, Outputs> {
            Box::pin(async { Ok(vec![side_by_side(self.see(features).await?)]) })
        }

        /// The sentence only guides. The program is always [`parity::ten_modules`].
        fn question<'a>(&'a self, image: &'a ImageState, text: &'a str) -> Pending<'a, Outputs> {
            Box::pin(async {
                let (program, tokens) = (parity::ten_modules(), self.tokens(text)?);
                let Execution { nodes, answer_logits } =
                    self.execute(image, &program, Some(&tokens)).await?;
                Ok(vec![nodes.into_iter().flat_map(|node| node.pixels).collect(), answer_logits])
            })
        }
    }
}
