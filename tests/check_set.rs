//! The accuracy floors on original CLEVR data. Run with `--ignored` and `REASONSCOPE_CHECK_SET`
//! naming a folder laid out as docs/results.md says; `./run test` does so when it is set.
//! A floor is about a point under the measured figure, or two where there are only 100 cases.

pub mod common;

use common::{Folder, MODELS, PROGRAM_MODELS};

/// Runs `eval` with each flag's file taken from the check set, and checks each measure's floor.
fn expect(model: &str, files: &[(&str, &str)], floors: &[(&str, f64)]) {
    let root = std::env::var("REASONSCOPE_CHECK_SET").expect("REASONSCOPE_CHECK_SET");
    let flags: Vec<_> =
        files.iter().map(|(flag, file)| format!("--{flag}={root}/clevr/{file}")).collect();
    let arguments: Vec<&str> =
        ["eval", "--model", model].into_iter().chain(flags.iter().map(String::as_str)).collect();
    let report = Folder::new().json(&arguments);
    for (measure, floor) in floors {
        let percent = report[measure]["percent"].as_f64().unwrap();
        assert!(percent >= *floor, "{model}, {measure}: {percent:.1} is under {floor}");
    }
}

#[test]
#[ignore = "needs the check set"]
fn questions_on_original_images() {
    let files = [("scenes", "scenes.json"), ("images", "images"), ("questions", "questions.json")];
    let (strict, papers) = ("snapped boxes, strict: F1", "thresholded boxes, IOU, last step: F1");
    let executor = ("executor agrees with the file", 100.0);
    for model in MODELS {
        expect(model, &files, &[("accuracy", 98.5), (strict, 98.5), (papers, 54.0), executor]);
    }
    for model in PROGRAM_MODELS {
        expect(model, &files, &[("accuracy", 98.5), (strict, 98.5)]);
    }
}

#[test]
#[ignore = "needs the check set"]
fn the_models_as_published() {
    let files = [("scenes", "scenes.json"), ("images", "images"), ("questions", "questions.json")];
    for (model, accuracy, boxes) in [
        ("paper-snmn", 94.5, 35.5),
        ("paper-snmn-caps", 93.5, 41.5),
        ("paper-mac", 93.5, 16.5),
        ("paper-mac-caps", 94.0, 32.0),
    ] {
        let floors = [("accuracy", accuracy), ("thresholded boxes, IOU, best step: F1", boxes)];
        expect(model, &files, &floors);
    }
}

#[test]
#[ignore = "needs the check set"]
fn lg_nmn_and_iep_as_published() {
    let files = |flag, file| [("scenes", "scenes.json"), ("images", "images"), (flag, file)];
    for (model, closure) in
        [("paper-lg-cosatt", 83.5), ("paper-lg-bisatt", 80.5), ("paper-iep", 82.5)]
    {
        expect(model, &files("questions", "closure.json"), &[("accuracy", closure)]);
    }
    expect("paper-lg-cosatt", &files("questions", "questions.json"), &[("accuracy", 94.0)]);
    expect("paper-lg-cosatt", &files("expressions", "refexps.json"), &[("mask IoU", 65.0)]);
}

#[test]
#[ignore = "needs the check set"]
fn unseen_compositions_and_referring_expressions() {
    let files = |flag, file| [("scenes", "scenes.json"), ("images", "images"), (flag, file)];
    expect("lg-cosatt", &files("questions", "closure.json"), &[("accuracy", 97.5)]);
    expect("snmn-caps", &files("questions", "closure.json"), &[("accuracy", 98.0)]);
    let floors = [("exact boxes, F-Ref", 94.5), ("executor agrees with the file", 100.0)];
    expect("lg-cosatt", &files("expressions", "refexps.json"), &floors);
}

#[test]
#[ignore = "needs the check set"]
fn clevrs_own_wording() {
    let files =
        [("scenes", "wording/val_scenes.json"), ("questions", "wording/val_questions.json")];
    expect("snmn-caps", &files, &[("accuracy", 98.5)]);
}

#[test]
#[ignore = "needs the check set"]
fn peoples_wording() {
    let files =
        [("scenes", "wording/train_scenes.json"), ("questions", "wording/humans_check.json")];
    let floors =
        [("accuracy", 81.0), ("without a warning", 78.0), ("right when without a warning", 89.0)];
    expect("snmn-caps", &files, &floors);
}

#[test]
#[ignore = "needs the check set"]
fn verdicts_on_everyday_questions() {
    let files =
        [("scenes", "scenes.json"), ("images", "images"), ("questions", "wording/everyday.jsonl")];
    let floors = [
        ("right in any wording", 85.0),
        ("ground truth shown", 86.0),
        ("ground truth right when shown, one-word answers", 100.0),
        ("right when without a warning", 88.0),
    ];
    expect("snmn-caps", &files, &floors);
}

#[test]
#[ignore = "needs the check set"]
fn the_encoder_on_original_images() {
    let floors = [
        ("every count right", 91.0),
        ("every count right, JPEG 80", 91.0),
        ("every count right, 5% crop", 90.0),
        ("object boxes: F1", 98.5),
    ];
    expect("snmn-caps", &[("scenes", "scenes.json"), ("images", "images")], &floors);
}
