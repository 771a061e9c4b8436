//! The kernels beside their burn twins, on random features, with programs that use every kind of module.

use anyhow::Result;
use burn::prelude::*;
use reasonscope_core::input::sentence::MAX_WORDS;
use reasonscope_data::clevr::attributes::{Attribute, Value};
use reasonscope_data::clevr::program::{Function, Program};
use reasonscope_data::clevr::scene::Direction;
use reasonscope_gpu::parity::Differences;

use super::gpu::GpuEngine;
use super::model::{Engine, Seen};
use crate::nn::layers::{Initializer, values};

/// Ten modules, besides `scene` and `unique`. The benchmark times it too.
pub fn ten_modules() -> Program {
    use Function::*;
    let chain =
        |functions: &[Function]| functions.iter().copied().fold(Program::scene(), Program::then);
    let left =
        chain(&[Filter(Value::Red), Filter(Value::Cube), Unique, Relate(Direction::Left), Count]);
    let alike = [Filter(Value::Metal), Ordinal(2, Direction::Right), Unique, Same(Attribute::Size)];
    left.join(GreaterThan, chain(&alike).then(Filter(Value::Sphere)).then(Count))
}

pub async fn compare(engine: &Engine, shaders: &GpuEngine) -> Result<Differences> {
    let (config, stem, mut differences) = (engine.config, &engine.stem, Differences::default());
    let shape = [config.extent().cells(), config.features];
    let noise = Initializer::new(1, &Device::flex()).noise(shape, 0.5).val();
    let features = noise / stem.scale.val() + stem.mean.val();
    let (seen, got) = (engine.see(features.clone()), shaders.see(engine, &values(features)).await?);
    let numbers = |Seen { stem, scene, outlines, for_guidance }: Seen| {
        Vec::from_iter([stem, scene, outlines].into_iter().chain(for_guidance).flat_map(values))
    };
    differences.note("stem: maps", &numbers(got), &numbers(seen.clone()));

    let known = config.guidance.map_or(1, |guidance| guidance.tokens);
    let longest = Vec::from_iter((0..MAX_WORDS).map(|word| word % known));
    let [small, metal] =
        [Value::Small, Value::Metal].map(|it| Program::scene().then(Function::Filter(it)));
    let either = small.join(Function::Union, metal);
    for (program, tokens) in [(ten_modules(), Some(&longest[..])), (either, None)] {
        let assembled = shaders.assemble((engine, &seen), &program, tokens);
        if let Some((_, kernel)) = &engine.run_one(&seen, &program, tokens)[1].guidance {
            let expected = values(kernel.weights.clone());
            differences.note("program: G", &assembled.kernel(1).await?, &expected);
        }
        let (got, expected) = (assembled.execute().await?, engine.execute(&seen, &program, tokens));
        for (got, expected) in got.nodes.iter().zip(&expected.nodes) {
            differences.note("program: cell logits", &got.cells, &expected.cells);
            differences.note("program: pixel logits", &got.pixels, &expected.pixels);
        }
        differences.note("end to end: answer logits", &got.answer_logits, &expected.answer_logits);
    }
    Ok(differences)
}
