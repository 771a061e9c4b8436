//! The program generator's and the execution engine's kernels: each alone on burn's inputs, then all
//! of them end to end.

use anyhow::Result;
use burn::prelude::*;
use bytemuck::cast_slice;
use reasonscope_core::input::sentence::{MAX_WORDS, Sentence, Task};
use reasonscope_core::input::vocabulary::{Token, UNKNOWN};
use reasonscope_core::math::largest;
use reasonscope_core::random::Random;
use reasonscope_data::clevr::grammar::{Expression, Family, Question};
use reasonscope_data::clevr::parsed_query::MAX_MODULES;
use reasonscope_data::clevr::program::Program;
use reasonscope_gpu::kernels::Kernels;
use reasonscope_gpu::parity::Differences;

use super::config::Ablation;
use super::convolution::guidance_kernel;
use super::generator::gpu::GpuGenerator;
use super::generator::model::{Decoding, GeneratorNetwork};
use super::generator::parse::first_slot;
use super::gpu::GpuLgNmn;
use super::model::{LgNmn, Request};
use super::modules::OPERATIONS;
use super::sites::{MAX_SITES, Sites, occupied};
use crate::encoder::Sample;
use crate::encoders::objects::grid::FEATURES;
use crate::nn::forcing::Forced;
use crate::nn::layers::values;
use crate::nn::phrases::model::{LAYERS, PhraseEncoder};
use crate::nn::question::question_buffer;
use crate::nn::selection::selection;

type Buffers = Vec<(&'static str, Vec<u32>)>;

pub async fn compare(
    samples: &[Sample],
    (generator, gpu_generator): (&GeneratorNetwork, &GpuGenerator),
    (engine, gpu_engine): (&LgNmn, &GpuLgNmn),
) -> Result<Differences> {
    let mut differences = Differences::default();
    let sentence = "are there more cubes left of the red ball than things behind the second cylinder from the left";
    let known = generator.syllabus.tokens().min(engine.config.tokens);
    let tokens = Sentence::parse(sentence)?.tokens(known);
    generator_kernels(&mut differences, generator, gpu_generator, &tokens).await?;
    engine_kernels(&mut differences, engine, gpu_engine, &tokens, samples).await?;

    for Sample { scene, features, gpu_features } in samples {
        let mut random = Random::new(4, 0);
        let questions = (0..4).map(|_| Question::draw(scene, &Family::MIX, &mut random));
        let mut cases: Vec<_> = questions.map(|q| (q.wording.text(), q.program)).collect();
        let expressions = (0..3).filter_map(|_| Expression::draw(scene, &mut random));
        cases.extend(expressions.map(|e| (e.wording.text(), e.program)));
        cases.push(("red ".repeat(MAX_WORDS), Program::scene()));
        let sites = occupied(&features.values);
        let forced = Forced::new(1, (0..sites.len() / FEATURES).map(|site| site == 2));
        for (index, (text, program)) in cases.into_iter().enumerate() {
            let forced = (index == 0 && !sites.is_empty()).then_some(&forced);
            let (task, tokens) = (Task::of(&text), Sentence::parse(&text)?.tokens(known));
            // Among 64 equal words, rounding decides which one is read.
            if tokens.len() < MAX_WORDS {
                let expected = generator.decode(task, &tokens, |chances| largest(chances).0);
                let got = gpu_generator.decode(task, &tokens).await?;
                differences.note("end to end: program", &steps(&got), &steps(&expected));
                differences.note(
                    "end to end: word attention",
                    &got.word_attention,
                    &expected.word_attention,
                );
            }
            let guiding = (index != 1).then_some(&tokens[..]);
            let expected = engine.execute(&sites, &program, guiding, forced);
            let got = gpu_engine
                .execute(&occupied(&gpu_features.values), &program, guiding, forced)
                .await?;
            differences.note(
                "end to end: selections",
                &selection(&got.selections),
                &selection(&expected.selections),
            );
            differences.note(
                "end to end: answer logits",
                &got.answer_logits,
                &expected.answer_logits,
            );
        }
    }
    Ok(differences)
}

/// As the shader lays its choices out.
fn steps(decoding: &Decoding) -> Vec<f32> {
    let steps = decoding.choices.iter().zip(&decoding.probabilities);
    steps.flat_map(|(choice, chance)| [choice.word as f32, choice.symbol as f32, *chance]).collect()
}

fn words(values: &[f32]) -> Vec<u32> {
    cast_slice(values).to_vec()
}

/// The last layer's states, where the shaders keep them.
fn states(phrases: &PhraseEncoder, tokens: &[Token]) -> (usize, Vec<f32>) {
    ((LAYERS - 1) * MAX_WORDS * phrases.embedding.dims()[1], values(phrases.forward(&[tokens])))
}

/// Runs some dispatches on `inputs`, and returns one buffer, which starts out as NaNs.
async fn run_alone(
    kernels: &Kernels,
    dispatches: std::ops::Range<usize>,
    inputs: &Buffers,
    output: &'static str,
) -> Result<Vec<f32>> {
    let Kernels { gpu, buffers, .. } = kernels;
    let blank = vec![f32::NAN; buffers[output].size() as usize / 4];
    let mut inputs: Vec<_> =
        inputs.iter().map(|(name, words)| (&buffers[name], cast_slice(words))).collect();
    inputs.push((&buffers[output], cast_slice(&blank)));
    let [got] = gpu.run(&inputs, &kernels.dispatches[dispatches], [&buffers[output]]).await?;
    Ok(got)
}

async fn generator_kernels(
    differences: &mut Differences,
    model: &GeneratorNetwork,
    shaders: &GpuGenerator,
    tokens: &[Token],
) -> Result<()> {
    let (start, states) = states(&model.phrases, tokens);
    let inputs = vec![
        ("question", question_buffer(tokens)),
        ("first_slot", vec![first_slot(Task::Answer) as u32]),
        ("states", [vec![0; start], words(&states)].concat()),
    ];
    let got = run_alone(&shaders.kernels, 0..LAYERS, &inputs, "states").await?;
    differences.note("phrases", &got[start..], &states);
    let expected = model.decode(Task::Answer, tokens, |chances| largest(chances).0);
    let got = run_alone(&shaders.kernels, LAYERS..LAYERS + 1, &inputs, "choices").await?;
    differences.note("program_decoder", &got, &steps(&expected));
    Ok(())
}

/// On a program of the greatest length with many kinds of module, and on the most sites there can be.
async fn engine_kernels(
    differences: &mut Differences,
    model: &LgNmn,
    shaders: &GpuLgNmn,
    tokens: &[Token],
    samples: &[Sample],
) -> Result<()> {
    let mut program = Program::scene();
    for function in OPERATIONS.iter().skip(1).step_by(3).copied().cycle() {
        program = match function.arity() {
            arity if program.nodes().len() + arity > MAX_MODULES => break,
            1 => program.then(function),
            _ => program.join(function, Program::scene()),
        };
    }
    let real: Vec<f32> =
        samples.iter().flat_map(|sample| occupied(&sample.features.values)).collect();
    let sites: Vec<f32> = real.iter().copied().cycle().take(MAX_SITES * FEATURES).collect();
    let request = Request { image: 0, program: &program, query: tokens };
    let forward = model.forward(&Sites::new(&[&sites], &Device::flex()), &[request]);

    let mut inputs = shaders.inputs(&sites, &program, Some(tokens), None);
    let (modules, answer) =
        (shaders.kernels.dispatches.len() - 2, shaders.kernels.dispatches.len() - 1);
    let mut checks = vec![
        ("lg_stem", 0, "stem", values(forward.stem)),
        ("lg_stem", 0, "places", values(forward.places)),
        ("lg_modules", modules, "maps", values(forward.maps)),
        ("lg_modules", modules, "selections", values(forward.selections)),
        ("lg_answer", answer, "answer_logits", values(forward.answer_logits)),
    ];
    if let (Some(guidance), Some(guides)) = (&model.guidance, forward.guides) {
        let (start, states) = states(
            &guidance.phrases,
            if Ablation::keeps_query(model.config.ablation) { tokens } else { &[UNKNOWN] },
        );
        inputs.push(("states", [vec![0; start], words(&states)].concat()));
        let given = if model.gains.is_some() { guides } else { guidance_kernel(guides) };
        checks.push(("lg_guidance", modules - 1, "kernels", values(given)));
    }
    inputs.extend(checks.iter().map(|(.., buffer, expected)| (*buffer, words(expected))));
    for (kernel, dispatch, buffer, expected) in &checks {
        let got = run_alone(&shaders.kernels, *dispatch..dispatch + 1, &inputs, buffer).await?;
        differences.note(kernel, &got, expected);
    }
    Ok(())
}
