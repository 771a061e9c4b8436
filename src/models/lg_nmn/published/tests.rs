use burn::prelude::*;
use pollster::block_on;
use reasonscope_core::input::vocabulary::CLEVR_TOKENS;
use reasonscope_data::clevr::attributes::Value;
use reasonscope_data::clevr::program::{Function, Program};
use reasonscope_gpu::parity::{Differences, TOLERANCE};
use reasonscope_gpu::runtime::Gpu;

use super::config::{Config, GuidanceConfig};
use super::gpu::GpuEngine;
use super::inventory::{module_of, modules};
use super::model::Engine;
use super::parity;
use crate::lg_nmn::config::Ablation::{self, *};
use crate::nn::layers::{Initializer, values};

/// No width or side is a multiple of four.
fn odd(co_attends: bool, ablation: Option<Ablation>) -> Config {
    Config {
        grid: [5, 7],
        features: 10,
        stem: 9,
        width: 13,
        shares_modules: true,
        argument_scales: true,
        guidance: Some(GuidanceConfig { co_attends, width: 15, tokens: CLEVR_TOKENS, ablation }),
    }
}

fn engine(config: Config) -> Engine {
    Engine::new(config, &mut Initializer::new(0, &Device::flex()))
}

#[test]
fn the_shaders_match_burn_for_every_variant_and_at_the_papers_size() {
    let (gpu, usual) = (block_on(Gpu::open(true)).unwrap(), odd(true, None));
    let others = [
        odd(false, None),
        Config { guidance: None, ..usual },
        Config { argument_scales: false, ..usual },
        Config { guidance: None, argument_scales: false, shares_modules: false, ..usual },
        Config { grid: [20, 20], features: 1024, stem: 128, width: 128, ..usual },
    ];
    let ablations = [C1, C2, C3, C4, C5].map(|ablation| odd(true, Some(ablation)));
    for config in [usual].into_iter().chain(others).chain(ablations) {
        let engine = engine(config);
        let shaders = GpuEngine::new(&gpu, &engine);
        let Differences(gaps) = block_on(parity::compare(&engine, &shaders)).unwrap();
        assert!(gaps.values().all(|&gap| gap < TOLERANCE), "{config:?}: {gaps:#?}");
    }
}

#[test]
fn each_ablation_withholds_what_it_says() {
    // Whether G changes with the image, the sentence and the argument.
    let responds = |ablation| {
        let engine = engine(odd(true, ablation));
        let kernel = |seed, word, color| {
            let seen =
                engine.see(Initializer::new(seed, &Device::flex()).noise([35, 10], 1.0).val());
            let program = Program::scene().then(Function::Filter(color));
            let root = engine.run_one(&seen, &program, Some(&[word])).pop().unwrap();
            root.guidance.map(|(_, kernel)| values(kernel.weights))
        };
        [kernel(2, 1, Value::Red), kernel(1, 2, Value::Red), kernel(1, 1, Value::Blue)]
            .map(|changed| changed != kernel(1, 1, Value::Red))
    };
    assert_eq!(responds(None), [true, true, true]);
    assert_eq!(responds(Some(C1)), [false, false, false]);
    assert_eq!(responds(Some(C2)), [false, false, true]);
    assert_eq!(responds(Some(C3)), [false, true, true]);
    assert_eq!(responds(Some(C4)), [true, false, true]);
    assert_eq!(responds(Some(C5)), [true, true, false]);
}

#[test]
fn lg_nmn_shares_a_module_among_its_arguments_and_iep_does_not() {
    let of = |are_shared| {
        [Value::Red, Value::Blue, Value::Cube].map(|it| module_of(Function::Filter(it), are_shared))
    };
    let ([red, blue, cube], [own_red, own_blue, _]) = (of(true), of(false));
    assert!(red == blue && red != cube && own_red != own_blue);
    assert_eq!([true, false].map(|are_shared| modules(are_shared).len()), [27, 77]);
    assert_eq!(modules(false)[0], Function::Scene);
}
