//! The models as published: their ResNets, and their training. Both ResNets must have been fetched.

pub mod common;

use common::{Folder, numbers, provenance};
use image::{Rgb, RgbImage};
use pollster::block_on;
use reasonscope::{Backend, Checkpoint, Engine, Picture};
use serde_json::{Value, json};

/// Every 199th number of `layer3`'s output for [`pattern`], as `[rows, columns, channels]`. They are
/// from torchvision's ResNets in PyTorch, with timm's weights and their kernels rounded to f16.
const PYTORCH: &str = include_str!("resnet_features.json");

fn pattern() -> Picture {
    let pixel = |x: u32, y: u32| {
        Rgb([x * 3 + y, (x / 20 + y / 30) % 2 * 200, x * y / 7].map(|it| it as u8))
    };
    let mut png = std::io::Cursor::new(Vec::new());
    RgbImage::from_fn(224, 224, pixel).write_to(&mut png, image::ImageFormat::Png).unwrap();
    Picture::decode(png.get_ref()).unwrap()
}

fn with_data() -> Folder {
    let folder = Folder::new();
    folder.succeed(&["generate", "--out", "data", "--scenes", "4", "--width", "288"]);
    folder
}

fn train(folder: &Folder, model: &str, out: &str, more: &[&str]) -> Vec<u8> {
    folder.succeed(&[&["train", model, "--data", "data", "--out", out], more].concat());
    folder.read(&format!("{out}/{model}.safetensors"))
}

#[test]
fn both_resnets_give_pytorchs_features_on_both_backends() {
    let (folder, stored): (_, Value) = (with_data(), serde_json::from_str(PYTORCH).unwrap());
    let over_50 = train(&folder, "paper-snmn", "run", &["--resnet50", "--stop-at", "0"]);
    let checkpoints = [Checkpoint::built_in("paper-snmn"), Checkpoint::from_bytes("run", &over_50)];
    for checkpoint in checkpoints.map(Result::unwrap) {
        let name = checkpoint.encoder().unwrap();
        for backend in [Backend::Cpu, Backend::Gpu] {
            let engine =
                block_on(Engine::from_checkpoints(std::slice::from_ref(&checkpoint), backend))
                    .unwrap();
            let features = block_on(engine.encoder().encode(&pattern())).unwrap();
            let (got, expected) = (features.values.iter().step_by(199), numbers(&stored[&name]));
            assert_eq!(got.len(), expected.len(), "{name}");
            let gaps = got.zip(expected).map(|(got, expected)| (f64::from(*got) - expected).abs());
            assert!(gaps.clone().all(|gap| gap < 1e-3), "{name}: {}", gaps.fold(0.0, f64::max));
        }
    }
}

#[test]
fn a_run_resumes_exactly_keeps_earlier_weights_and_records_its_only_targets() {
    let folder = with_data();
    for (model, targets) in
        [("paper-snmn-caps", json!(["answers", "layouts"])), ("paper-mac-caps", json!(["answers"]))]
    {
        let options = ["--steps", "3", "--capsules", "3", "--reasoning-steps", "4"];
        let whole = train(&folder, model, "whole", &[&options[..], &["--keep-at", "1"]].concat());
        let paused = train(&folder, model, "broken", &[&options[..], &["--stop-at", "1"]].concat());
        assert!(paused == folder.read(&format!("whole/{model}-1.safetensors")) && paused != whole);
        assert!(train(&folder, model, "broken", &options) == whole, "{model}");
        assert_eq!(provenance(&whole)["supervision"], targets);
    }
}

#[test]
fn lg_nmn_resumes_exactly_and_takes_its_controls() {
    let (folder, model) = (with_data(), "paper-lg-cosatt");
    let whole = train(&folder, model, "whole", &["--steps", "3"]);
    assert!(train(&folder, model, "broken", &["--steps", "3", "--stop-at", "1"]) != whole);
    assert!(train(&folder, model, "broken", &["--steps", "3"]) == whole);
    let targets = json!(["answers", "programs", "the pixels that an expression refers to"]);
    assert_eq!(provenance(&whole)["supervision"], targets);

    let config = |flag| {
        provenance(&train(&folder, model, &format!("run{flag}"), &["--steps", "1", flag]))["config"]
            .take()
    };
    assert_eq!(config("--no-guidance")["guidance"], Value::Null);
    assert_eq!(config("--no-argument-scaling")["argument_scales"], false);
    folder.fail(
        &["train", "paper-iep", "--data", "data", "--out", "run", "--no-guidance"],
        "takes no --no-guidance",
    );
}

#[test]
fn the_answer_loss_falls_along_the_learning_curve() {
    let folder = with_data();
    train(&folder, "paper-mac", "run", &["--steps", "200"]);
    let curve: Value = serde_json::from_slice(&folder.read("run/paper-mac.curve.json")).unwrap();
    let [first, second] = [0, 1].map(|point| &curve["points"][point]);
    assert_eq!([&curve["format"], &first["step"], &second["step"]], [1, 100, 200]);
    assert!(
        second["answer"].as_f64().unwrap() < 0.6 * first["answer"].as_f64().unwrap(),
        "{curve}"
    );
}

#[test]
fn what_needs_objects_or_hints_is_refused_with_the_reason() {
    let folder = with_data();
    let ask = ["ask", "data/images/scene_000000.png", "Any cubes?", "--model", "paper-mac"];
    folder.fail(&[&ask[..], &["--boxes", "snapped"]].concat(), "no objects to snap");
    folder.fail(
        &["eval", "--scenes", "data/scenes.json", "--model", "paper-mac"],
        "give --questions",
    );
    folder.fail(
        &["train", "paper-mac", "--data", "data", "--out", "run", "--no-hints"],
        "has no hints",
    );
    folder.fail(
        &["train", "mac", "--data", "data", "--out", "run", "--resnet50"],
        "takes no --resnet50",
    );
}
