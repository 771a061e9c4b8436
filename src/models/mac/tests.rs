use burn::prelude::*;
use reasonscope_core::random::Random;
use reasonscope_data::clevr::attributes::VALUES;
use reasonscope_data::clevr::sampler::sample_scene;
use reasonscope_data::clevr::syllabus::Syllabus;

use super::config::sizes;
use super::layout::mac_layout;
use super::model::Mac;
use crate::nn::layers::Initializer;
use crate::nn::selection::COUNT_CODE;
use crate::stepwise::config::Config;
use crate::stepwise::module_kind::Kind;
use crate::stepwise::training::examples::{
    Example, Planner, TokenizedQuestion, attribute_counts, drawn,
};

#[test]
fn mac_has_the_papers_parameter_counts() {
    for (has_capsules, steps, published) in [
        (false, 4, 12.20),
        (false, 6, 12.72),
        (false, 12, 14.30),
        (true, 4, 12.92),
        (true, 6, 12.76),
        (true, 12, 15.02),
    ] {
        // Over ResNet-101's features and the paper's vocabulary. Our additions are taken off below.
        let config =
            Config { features: 1024, tokens: 90, ..sizes(has_capsules, Some(steps)).unwrap() };
        let mac = Mac::new(config, &mut Initializer::placeholders());
        let Config { read, memory, classifier, .. } = mac.config;
        let history = (steps - 1) * read;
        let products_and_counts = (2 * memory + COUNT_CODE + steps) * classifier;
        let control = mac.control.control.num_params() + mac.control.gates.num_params();
        let millions = (mac.num_params() - history - products_and_counts - control) as f64 / 1e6;
        assert!((millions - published).abs() < 0.011, "{millions:.3} M against {published} M");
    }
}

#[test]
fn the_last_sub_question_is_about_the_evidence() {
    for steps in [4, 5, 12] {
        for (evidence, scene, example) in drawn(Planner { layout: mac_layout, steps }) {
            let last = example.steps.iter().rfind(|step| step.module != Kind::NoOp).unwrap();
            assert_eq!(last.attribute_counts, Some(attribute_counts(evidence, &scene)));
        }
    }
}

/// docs/results.md quotes the share that this prints.
#[test]
fn a_steps_target_nearly_always_singles_out_its_objects() {
    let (mut random, mut steps, mut singled_out) = (Random::new(3, 0), 0, 0);
    for objects in (3..=10).cycle().take(400) {
        let scene = sample_scene(objects, &mut random);
        let counts_of = |subset: u32| {
            let mut counts = [0; 1 + VALUES];
            for (_, object) in
                scene.objects.iter().enumerate().filter(|(index, _)| subset >> index & 1 == 1)
            {
                counts[0] += 1;
                object.values.iter().for_each(|&value| counts[1 + value as usize] += 1);
            }
            counts
        };
        let of_every_subset = Vec::from_iter((0..1 << scene.objects.len()).map(counts_of));
        for _ in 0..10 {
            let question =
                TokenizedQuestion::draw(&scene, Syllabus::Clevr, usize::MAX, &mut random);
            let example =
                Example::new(&question, &scene, Planner { layout: mac_layout, steps: 5 }).unwrap();
            for target in example.steps.iter().filter_map(|step| step.attribute_counts) {
                steps += 1;
                singled_out += usize::from(
                    of_every_subset.iter().filter(|&&counts| counts == target).count() == 1,
                );
            }
        }
    }
    let percent = 100.0 * singled_out as f32 / steps as f32;
    println!("{percent:.1}% of {steps} steps");
    assert!(percent > 97.0, "{percent}");
}
