//! LG-NMN's execution engine: six dispatches for a program of any length, or three without
//! guidance.

use anyhow::{Result, ensure};
use bytemuck::cast_slice;
use reasonscope_core::input::vocabulary::{Token, UNKNOWN};
use reasonscope_data::clevr::parsed_query::MAX_MODULES;
use reasonscope_data::clevr::program::{Answer, Program};
use reasonscope_gpu::header::Header;
use reasonscope_gpu::kernels::{Kernels, THREADS};
use reasonscope_gpu::runtime::Gpu;
use reasonscope_gpu::source::Source;
use reasonscope_gpu::{declare_kernels, source};

use super::config::{Ablation, LgConfig};
use super::convolution::{TAP_SHARPNESS, TAPS};
use super::guidance::{GUIDES, Guidance};
use super::model::{Execution, LgNmn, PLACE_SCALE, POOLING_FLOOR, PROBE_SCALE};
use super::modules::{argument_rows, frame_of, module_of};
use super::sites::MAX_SITES;
use crate::encoders::objects::grid::{CENTER, FEATURES};
use crate::nn::forcing::Forced;
use crate::nn::phrases::gpu as phrases;
use crate::nn::question::question_buffer;
use crate::nn::selection::COUNT_CODE;
use crate::nn::shaders::{COUNTING, PHRASE_STATES, QUESTION, TALLY};
use crate::nn::tally::Tally;

static LG_CONV: Source = source!("lg_nmn/lg_conv");
static PROGRAM: Source = source!("lg_nmn/program");

declare_kernels! {
    LG_STEM = "lg_nmn/lg_stem" with [PROGRAM];
    LG_GUIDANCE = "lg_nmn/lg_guidance" with [QUESTION, PHRASE_STATES, PROGRAM];
    LG_MODULES = "lg_nmn/lg_modules" with [PROGRAM, LG_CONV];
    LG_ANSWER = "lg_nmn/lg_answer" with [PROGRAM, COUNTING, TALLY];
}

/// How many numbers the shaders' `Node` has.
const NODE: usize = 20;

pub struct GpuLgNmn {
    pub(super) kernels: Kernels,
    /// Each module's four `Layer`s.
    blocks: Vec<[[usize; 3]; 4]>,
    config: LgConfig,
    is_guided: bool,
    /// Whether its guidance is a kernel, G.
    has_kernels: bool,
}

impl GpuLgNmn {
    pub fn new(gpu: &Gpu, model: &LgNmn) -> Result<Self> {
        ensure!(
            model.config.width == LgConfig::default().width,
            "the shaders do not run other widths; run this model with --backend cpu"
        );
        let (mut header, width) = (header(model), model.config.width);
        let blocks = (model.blocks.iter())
            .map(|b| {
                [&b.merge, &b.modulation, &b.first, &b.second].map(|layer| header.store(layer))
            })
            .collect();
        let mut lengths = vec![
            ("program", 4 + MAX_SITES + MAX_MODULES * NODE),
            ("sites", MAX_SITES * FEATURES),
            ("stem", MAX_SITES * width),
            ("places", MAX_SITES * 4),
            ("kernels", MAX_MODULES * MAX_SITES * MAX_SITES),
            ("maps", MAX_MODULES * MAX_SITES * width),
            ("selections", MAX_MODULES * MAX_SITES),
            ("answer_logits", Answer::count(model.config.syllabus)),
        ];
        if let Some(guidance) = &model.guidance {
            describe_guidance(&mut header, guidance);
            lengths.extend(phrases::describe(&mut header, &guidance.phrases));
        }

        let mut kernels = Kernels::new(gpu, header, &lengths);
        let stem = kernels.compile(&LG_STEM, 64);
        kernels.dispatch(&stem, &["program", "sites", "stem", "places"], None, MAX_SITES);
        if model.guidance.is_some() {
            phrases::dispatch(&mut kernels);
            let guidance = kernels.compile(&LG_GUIDANCE, 4 * width);
            let buffers = ["question", "states", "program", "stem", "kernels", "sites"];
            kernels.dispatch(&guidance, &buffers, None, MAX_MODULES);
        }
        let modules = kernels.compile(&LG_MODULES, THREADS);
        kernels.dispatch(
            &modules,
            &["program", "stem", "places", "kernels", "maps", "selections"],
            None,
            1,
        );
        kernels.add(&LG_ANSWER, &["program", "maps", "selections", "answer_logits"], 1);
        Ok(Self {
            kernels,
            blocks,
            config: model.config,
            has_kernels: model.guidance.is_some() && model.gains.is_none(),
            is_guided: model.guidance.is_some(),
        })
    }

    /// `sites` is `[sites, FEATURES]`. The program may have at most `MAX_MODULES` nodes.
    pub async fn execute(
        &self,
        sites: &[f32],
        program: &Program,
        query: Option<&[Token]>,
        forced: Option<&Forced>,
    ) -> Result<Execution> {
        let inputs = self.inputs(sites, program, query, forced);
        let inputs: Vec<_> =
            inputs.iter().map(|(name, words)| (*name, cast_slice(words))).collect();
        let [mut selections, mut kernels, answer_logits] =
            self.kernels.run(&inputs, ["selections", "kernels", "answer_logits"]).await?;
        let (nodes, sites) = (program.nodes().len(), (sites.len() / FEATURES).max(1));
        selections.truncate(nodes * sites);
        kernels.truncate(if self.has_kernels && query.is_some() {
            nodes * sites * sites
        } else {
            0
        });
        Ok(Execution { selections, kernels, answer_logits })
    }

    pub(super) fn inputs(
        &self,
        sites: &[f32],
        program: &Program,
        query: Option<&[Token]>,
        forced: Option<&Forced>,
    ) -> Vec<(&'static str, Vec<u32>)> {
        // The shaders' `Program`.
        let mut words = vec![sites.len() / FEATURES, program.nodes().len(), query.is_some().into()];
        words.extend(Forced::buffer(forced, MAX_SITES).iter().map(|n| n.to_bits() as usize));
        for (&Program { function, .. }, inputs) in program.nodes().into_iter().zip(program.wiring())
        {
            let rows: Vec<usize> = argument_rows(function, self.config.syllabus).collect();
            let padded = |list: &[usize], length| [list, &[0; 3]].concat()[..length].to_vec();
            words.extend(
                [
                    vec![inputs.len()],
                    padded(&inputs, 2),
                    vec![frame_of(function), rows.len()],
                    padded(&rows, 3),
                ]
                .concat(),
            );
            words.extend(self.blocks[module_of(function, self.config.syllabus)].as_flattened());
        }
        let mut features: Vec<u32> = cast_slice(sites).to_vec();
        features.resize(features.len().max(FEATURES), 0);
        let mut inputs =
            vec![("program", words.iter().map(|&word| word as u32).collect()), ("sites", features)];
        let query =
            query.filter(|_| Ablation::keeps_query(self.config.ablation)).unwrap_or(&[UNKNOWN]);
        inputs.extend(self.is_guided.then(|| ("question", question_buffer(query))));
        inputs
    }
}

fn header(model: &LgNmn) -> Header {
    let mut header = Header::default();
    for (name, size) in [
        ("WIDTH", model.config.width),
        ("MAX_SITES", MAX_SITES),
        ("MAX_MODULES", MAX_MODULES),
        ("TAPS", TAPS),
        ("CENTER", CENTER),
        ("COUNT_CODE", COUNT_CODE),
    ] {
        header.size(name, size);
    }
    header.flag("IS_GUIDED", model.guidance.is_some());
    header.flag("GUIDES_BY_IMAGE", Ablation::keeps_image(model.config.ablation));
    header.flag("GUIDES_BY_ARGUMENT", Ablation::keeps_argument(model.config.ablation));
    header.flag("HAS_GAINS", model.gains.is_some());
    header.optional_layer("GAINS", model.gains.as_ref());
    header.number("TAP_SHARPNESS", TAP_SHARPNESS);
    header.number("PLACE_SCALE", PLACE_SCALE);
    header.number("PROBE_SCALE", PROBE_SCALE);
    header.number("POOLING_FLOOR", POOLING_FLOOR);
    Tally::describe(model.tally.as_ref(), &mut header);
    header.tensor("ARGUMENT_EMBEDDINGS", &model.argument_embedding);
    for (name, layer) in [
        ("STEM_0", &model.stem[0]),
        ("STEM_1", &model.stem[1]),
        ("PLACES_0", &model.places[0]),
        ("PLACES_1", &model.places[1]),
        ("PROBE", &model.probe),
        ("CLASSIFIER", &model.classifier),
        ("SCORES", &model.scores),
    ] {
        header.layer(name, layer);
    }
    header
}

fn describe_guidance(header: &mut Header, guidance: &Guidance) {
    header.size("GUIDES", GUIDES);
    header.flag("CO_ATTENDS", guidance.fuse.is_some());
    header.optional_layer("FUSE", guidance.fuse.as_ref());
    header.layer("WORD_SCORES", &guidance.word_scores);
    header.layer("SITE", &guidance.site);
    header.layer("GATES", &guidance.gates);
    header.layer("GUIDE", &guidance.guide);
}
