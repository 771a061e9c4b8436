//! Builds the models at the paper's sizes and checks their parameter counts against the published
//! ones, once our documented additions are taken off.

use burn::prelude::*;

use super::cells::COUNT_CODE;
use super::config::{Config, Model};
use super::layers::Initializer;
use super::mac::Mac;
use super::snmn::Snmn;
use super::snmn::modules::DIFFERENCE_CODE;

/// ResNet-101's, and the position code that SNMN appends to them.
const RESNET_FEATURES: usize = 1024;
const POSITION_CODE: usize = 128;

fn over_resnet(model: Model, steps: usize) -> Config {
    let features = RESNET_FEATURES + if model.is_mac() { 0 } else { POSITION_CODE };
    Config { features, tokens: 90, ..Config::paper(model, steps).unwrap() }
}

fn assert_millions(parameters: usize, published: f64) {
    let millions = parameters as f64 / 1e6;
    assert!((millions - published).abs() < 0.011, "{millions:.3} M against {published} M");
}

#[test]
fn mac_has_the_papers_parameter_counts() {
    for (model, steps, published) in [
        (Model::Mac, 4, 12.20),
        (Model::Mac, 6, 12.72),
        (Model::Mac, 12, 14.30),
        (Model::MacCaps, 4, 12.92),
        (Model::MacCaps, 6, 12.76),
        (Model::MacCaps, 12, 15.02),
    ] {
        let mac = Mac::new(over_resnet(model, steps), &mut Initializer::new(0, &Device::flex()));
        let Config { read, memory, classifier, .. } = mac.config;
        let history = (steps - 1) * read;
        let products_and_counts = (2 * memory + COUNT_CODE + steps) * classifier;
        let control = mac.control.control.num_params() + mac.control.gates.num_params();
        assert_millions(mac.num_params() - history - products_and_counts - control, published);
    }
}

#[test]
fn snmn_has_the_papers_parameter_counts() {
    for (model, published) in [(Model::Snmn, 7.32), (Model::SnmnCaps, 6.94)] {
        let snmn = Snmn::new(over_resnet(model, 9), &mut Initializer::new(0, &Device::flex()));
        let memory = snmn.config.memory;
        let layers = [
            &snmn.find.manner,
            &snmn.transform.anchor,
            &snmn.answer.subject,
            &snmn.compare.subject,
        ];
        let added = layers.map(Module::num_params).iter().sum::<usize>()
            + (COUNT_CODE + DIFFERENCE_CODE) * memory;
        // The paper's Answer and Compare also read the previous memory, which is zero when they run.
        let omitted = 2 * memory * memory;
        assert_millions(snmn.num_params() - added + omitted, published);
    }
}
