//! The accuracy floors on original CLEVR data. Run with `--ignored` and `REASONSCOPE_CHECK_SET`
//! naming a folder laid out as docs/results.md says; `./run test` does so when it is set.

mod common;

use common::Folder;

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
    expect("snmn-caps", &files, &[("accuracy", 97.0), (strict, 82.0), (papers, 41.2), executor]);
    expect("snmn", &files, &[("accuracy", 96.5)]);
    expect("mac-caps", &files, &[("accuracy", 95.0), (strict, 70.0), (papers, 17.4)]);
    expect("mac", &files, &[("accuracy", 95.0)]);
    for (model, floor) in [("lg-cosatt", 97.5), ("lg-bisatt", 97.5), ("iep", 95.0)] {
        expect(model, &files, &[("accuracy", floor)]);
    }
}

#[test]
#[ignore = "needs the check set"]
fn unseen_compositions_and_referring_expressions() {
    let files = |flag, file| [("scenes", "scenes.json"), ("images", "images"), (flag, file)];
    expect("lg-cosatt", &files("questions", "closure.json"), &[("accuracy", 85.0)]);
    let floors = [("exact boxes, F-Ref", 75.0), ("executor agrees with the file", 100.0)];
    expect("lg-cosatt", &files("expressions", "refexps.json"), &floors);
}

#[test]
#[ignore = "needs the check set"]
fn clevrs_own_wording() {
    let files =
        [("scenes", "wording/val_scenes.json"), ("questions", "wording/val_questions.json")];
    expect("snmn-caps", &files, &[("accuracy", 96.0)]);
}

#[test]
#[ignore = "needs the check set"]
fn peoples_wording() {
    let files =
        [("scenes", "wording/train_scenes.json"), ("questions", "wording/humans_check.json")];
    let floors =
        [("accuracy", 60.0), ("without a warning", 50.0), ("right when without a warning", 85.0)];
    expect("snmn-caps", &files, &floors);
}

#[test]
#[ignore = "needs the check set"]
fn the_encoder_on_original_images() {
    let floors = [
        ("every count right", 90.0),
        ("every count right, JPEG 80", 85.0),
        ("every count right, 5% crop", 85.0),
        ("object boxes: F1", 97.0),
    ];
    expect("snmn-caps", &[("scenes", "scenes.json"), ("images", "images")], &floors);
}
