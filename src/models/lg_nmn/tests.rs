use burn::prelude::*;
use reasonscope_core::random::Random;
use reasonscope_data::clevr::attributes::{Attribute, Value};
use reasonscope_data::clevr::program::{ANSWERS, Function, Program};
use reasonscope_data::clevr::scene::Direction;

use super::config::{Ablation, LgConfig, Variant};
use super::model::{LgNmn, Request};
use super::sites::Sites;
use crate::encoders::objects::grid::FEATURES;
use crate::nn::layers::{Initializer, values};

fn sites(count: usize) -> Vec<f32> {
    let mut random = Random::new(count as u64, 0);
    (0..count * FEATURES).map(|_| random.jitter(0.5)).collect()
}

fn engine(model: Variant, ablation: Option<Ablation>) -> LgNmn {
    let config = LgConfig { ablation, ..Default::default() };
    LgNmn::new(model, config, &mut Initializer::new(0, &Device::flex()))
}

fn program(color: Value) -> Program {
    let anchor = Program::scene().then(Function::Filter(color)).then(Function::Unique);
    let related = anchor.clone().then(Function::Relate(Direction::Left));
    related
        .join(Function::Union, anchor.then(Function::Same(Attribute::Size)))
        .then(Function::Count)
}

#[test]
fn a_program_runs_the_same_alone_and_padded_in_a_batch() {
    let (short, long) = (Program::scene().then(Function::Exist), program(Value::Red));
    for model in [Variant::LgCosatt, Variant::LgBisatt, Variant::Iep] {
        let engine = engine(model, None);
        let batch = engine.forward(
            &Sites::new(&[&sites(6), &sites(3)], &Device::flex()),
            &[
                Request { image: 0, program: &short, query: &[5, 4, 3, 2, 1] },
                Request { image: 1, program: &long, query: &[7, 8] },
            ],
        );
        let alone = engine.execute(&sites(3), &long, Some(&[7, 8]), None).answer_logits;
        let together = values(batch.answer_logits).split_off(ANSWERS);
        assert!(alone.iter().zip(together).all(|(a, b)| (a - b).abs() < 1e-4), "{model:?}");
    }
}

#[test]
fn each_ablation_withholds_what_it_says() {
    // Whether the kernels change with the objects' looks, the query and the argument.
    let responds = |ablation| {
        let engine = engine(Variant::LgCosatt, ablation);
        let kernels = |sites: &[f32], query, color| {
            engine.execute(sites, &program(color), Some(&[query]), None).kernels
        };
        let (usual, mut recolored) = (kernels(&sites(3), 1, Value::Red), sites(3));
        recolored[4] += 1.0;
        [
            kernels(&recolored, 1, Value::Red),
            kernels(&sites(3), 2, Value::Red),
            kernels(&sites(3), 1, Value::Blue),
        ]
        .map(|changed| changed != usual)
    };
    assert_eq!(responds(None), [true, true, true]);
    assert_eq!(responds(Some(Ablation::C1)), [false, false, false]);
    assert_eq!(responds(Some(Ablation::C2)), [false, false, true]);
    assert_eq!(responds(Some(Ablation::C3)), [false, true, true]);
    assert_eq!(responds(Some(Ablation::C4)), [true, false, true]);
    assert_eq!(responds(Some(Ablation::C5)), [true, true, false]);
}
