//! The program generator and the execution engine together, on either backend.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use reasonscope_core::feature_map::{FeatureMap, Region};
use reasonscope_core::input::sentence::{Sentence, Task};
use reasonscope_core::trace::Trace;
use reasonscope_data::clevr::parsed_query::ParsedQuery;
use reasonscope_gpu::parity::Differences;
#[cfg(not(target_arch = "wasm32"))]
use {super::work, reasonscope_gpu::work::Stage};

use super::config::Variant;
use super::diagram::blocks;
use super::explain::explain;
use super::generator::ProgramGenerator;
use super::gpu::GpuLgNmn;
use super::model::{Forward, LgNmn};
use super::parity;
use super::sites::{MAX_SITES, occupied};
use super::trace::trace;
use super::worked::convolution_cell;
use crate::architecture::Parts;
use crate::encoder::Sample;
use crate::encoders::objects::grid::{FEATURES, GRID};
use crate::explanation::Explanation;
use crate::image_state::ImageState;
use crate::inspection::diagram::Block;
use crate::inspection::worked::{Picks, WorkedExample};
use crate::nn::forcing::Forced;
use crate::pending::Pending;
use crate::reasoner::{Force, Inspector, Interventions, Query, Reasoner, Run};
use reasonscope_data::clevr::program::Program;

struct LgReasoner {
    variant: Variant,
    generator: ProgramGenerator,
    network: Arc<LgNmn>,
    shaders: Option<GpuLgNmn>,
    temperature: f32,
}

struct State {
    /// `[sites, FEATURES]`, in the order of the regions.
    sites: Vec<f32>,
    regions: Vec<Region>,
}

pub fn load(&Parts { weights, files, gpu }: &Parts) -> Result<Box<dyn Reasoner>> {
    let variant = weights.provenance.model.parse()?;
    let network = LgNmn::load(variant, weights)?;
    let generator =
        ProgramGenerator::new(&files[ProgramGenerator::NAME], network.config.syllabus, gpu)?;
    let shaders = gpu.map(|gpu| GpuLgNmn::new(gpu, &network)).transpose()?;
    Ok(Box::new(LgReasoner {
        variant,
        generator,
        network: network.into(),
        shaders,
        temperature: weights.temperature(),
    }))
}

impl LgReasoner {
    async fn execute(
        &self,
        image: &ImageState,
        parsed: &ParsedQuery,
        changes: &Interventions,
    ) -> Result<Trace> {
        let (State { sites, regions }, ParsedQuery { program, sentence, .. }) =
            (image.data()?, parsed);
        let forced = changes.force.map(|force| forced(force, regions));
        let tokens = changes.guiding(sentence, self.network.config.tokens);
        let tokens = tokens.as_deref();
        let execution = match &self.shaders {
            Some(shaders) => shaders.execute(sites, program, tokens, forced.as_ref()).await?,
            None => self.network.execute(sites, program, tokens, forced.as_ref()),
        };
        Ok(trace(
            (image, regions),
            parsed,
            &execution,
            self.network.config.syllabus,
            self.temperature,
        ))
    }
}

impl Reasoner for LgReasoner {
    fn prepare<'a>(&'a self, features: &'a FeatureMap) -> Pending<'a, ImageState> {
        Box::pin(async {
            let fits = (features.extent, features.channels) == (GRID, FEATURES);
            ensure!(fits, "these features are not the object encoder's");
            let state =
                State { sites: occupied(&features.values), regions: features.regions.clone() };
            Ok(ImageState::new(features, state))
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
            self.execute(image, parsed, changes).await
        })
    }

    fn parse<'a>(&'a self, text: &'a str, task: Task) -> Pending<'a, Option<ParsedQuery>> {
        Box::pin(async move { self.generator.read(Sentence::parse(text)?, task).await.map(Some) })
    }

    fn explain(&self, trace: &Trace, step: usize) -> Explanation {
        let constants = self.shaders.as_ref().map(|shaders| shaders.kernels.constants.clone());
        Explanation {
            constants: constants.unwrap_or_default(),
            ..explain(self.variant, self.network.config, trace, step)
        }
    }

    fn inspector(&self) -> Option<Arc<dyn Inspector>> {
        Some(self.network.clone())
    }

    fn check_shaders<'a>(&'a self, samples: &'a [Sample]) -> Pending<'a, Differences> {
        Box::pin(async {
            let shaders = self.generator.shaders.as_ref().zip(self.shaders.as_ref());
            let (generator, engine) = shaders.context("it is on the CPU")?;
            parity::compare(samples, (&self.generator.network, generator), (&self.network, engine))
                .await
        })
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn stages(&self, trace: &Trace, parsed: Option<&ParsedQuery>) -> Vec<Stage<'_>> {
        let (Some(generator), Some(engine), Some(parsed)) =
            (&self.generator.shaders, &self.shaders, parsed)
        else {
            return Vec::new();
        };
        let (words, symbols) = (trace.words.len(), parsed.word_attention.iter().flatten().count());
        vec![
            Stage {
                name: "generator",
                dispatches: (&generator.kernels.dispatches).into(),
                workload: work::of_generator(&self.generator.network, words, symbols),
            },
            Stage {
                name: "program",
                dispatches: (&engine.kernels.dispatches).into(),
                workload: work::of_program(
                    &self.network,
                    &parsed.program,
                    words,
                    trace.objects.len(),
                ),
            },
        ]
    }
}

impl Inspector for LgNmn {
    fn diagram(&self, run: &Run) -> Result<Vec<Block>> {
        Ok(blocks(run, replay(self, run)?.1))
    }

    fn work_out(&self, run: &Run, block: &str, picks: Picks) -> Result<Option<WorkedExample>> {
        if !matches!(block, "guidance" | "module") {
            return Ok(None);
        }
        let (program, forward) = replay(self, run)?;
        Ok(convolution_cell(run, (self, program, forward), picks))
    }
}

fn replay<'a>(network: &LgNmn, run: &Run<'a>) -> Result<(&'a Program, Forward)> {
    let State { sites, regions } = run.image.data()?;
    let ParsedQuery { program, sentence, .. } =
        run.query.parsed.context("the run has no program")?;
    let forced = run.changes.force.map(|force| forced(force, regions));
    let tokens = run.changes.guiding(sentence, network.config.tokens);
    Ok((program, network.forward_one(sites, program, tokens.as_deref(), forced.as_ref())))
}

fn forced(Force { step, object }: Force, regions: &[Region]) -> Forced {
    Forced::new(step, (0..regions.len().min(MAX_SITES)).map(|site| site == object))
}
