//! The least work that LG-NMN's kernels must do.

use reasonscope_data::clevr::program::Program;
use reasonscope_gpu::work::{Workload, layers, table};

use super::generator::model::{GeneratorNetwork, HIDDEN};
use super::model::LgNmn;
use super::modules::module_of;
use crate::nn::phrases::gpu as phrases;

pub fn of_generator(model: &GeneratorNetwork, words: usize, symbols: usize) -> Workload {
    let each_step = layers([&model.decoder.from_word, &model.from_state, &model.meaning], symbols)
        + model.decoder.work(symbols)
        + table(words * HIDDEN, symbols);
    vec![
        phrases::work(&model.phrases, words),
        ("program_decoder", layers([&model.from_word], words) + each_step),
    ]
}

pub fn of_program(model: &LgNmn, program: &Program, words: usize, sites: usize) -> Workload {
    let nodes = program.nodes();
    let blocks =
        nodes.iter().map(|node| &model.blocks[module_of(node.function, model.config.syllabus)]);
    let mut workload = vec![
        ("lg_stem", layers(model.stem.iter().chain(&model.places), sites)),
        (
            "lg_modules",
            layers(blocks.flat_map(|block| [&block.merge, &block.first, &block.second]), sites),
        ),
        ("lg_answer", layers([&model.classifier, &model.scores], 1)),
    ];
    if let Some(guidance) = &model.guidance {
        let each_site = layers(guidance.fuse.iter().chain([&guidance.guide]), nodes.len() * sites);
        workload.extend([
            phrases::work(&guidance.phrases, words),
            ("lg_guidance", each_site + layers([&guidance.site], sites)),
        ]);
    }
    workload
}
