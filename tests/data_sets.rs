//! `generate` and `eval`, and folders laid out as CLEVR is.

pub mod common;

use common::{Folder, GALLERY, MODELS, percent, provenance};
use serde_json::{Value, json};

#[test]
fn the_gallerys_stated_answers_are_true_and_the_default_model_gives_them() {
    let report = Folder::new().json(&["eval", "--scenes", GALLERY, "--questions", GALLERY]);
    assert_eq!(percent(&report, "executor agrees with the file"), 100.0);
    assert_eq!(percent(&report, "ground truth right when shown"), 100.0);
    assert_eq!(percent(&report, "accuracy"), 100.0);
}

#[test]
fn a_seed_gives_one_data_set_and_every_model_does_well_on_it() {
    let folder = Folder::new();
    for out in ["first", "second"] {
        folder.succeed(&["generate", "--out", out, "--scenes", "40", "--seed", "99"]);
    }
    for file in ["scenes.json", "questions.json", "question2bboxes.json", "images/scene_000039.png"]
    {
        assert!(
            folder.read(&format!("first/{file}")) == folder.read(&format!("second/{file}")),
            "{file}"
        );
    }
    for model in MODELS {
        let report = folder.json(&["eval", "--data", "first", "--model", model]);
        assert_eq!(report["executor agrees with the file"], json!({"percent": 100.0, "of": 400}));
        for (measure, floor) in [
            ("accuracy", 95.0),
            ("snapped boxes, strict: F1", 90.0),
            ("thresholded boxes, IOU, last step: F1", 30.0),
            ("thresholded boxes, Overlap, best step, type count: recall", 60.0),
            ("GQA grounding score, last step", 40.0),
        ] {
            assert!(percent(&report, measure) > floor, "{model}, {measure}: {}", report[measure]);
        }
    }
}

#[test]
fn true_boxes_can_come_from_a_clevr_answers_file() {
    let folder = Folder::new();
    folder.succeed(&["generate", "--out", "data", "--scenes", "2"]);
    let with_boxes = ["eval", "--data", "data", "--true-boxes", "data/question2bboxes.json"];
    let from_programs = folder.json(&with_boxes[..3]);
    assert_eq!(
        folder.json(&with_boxes)["snapped boxes, strict: F1"],
        from_programs["snapped boxes, strict: F1"]
    );

    let elsewhere: Value =
        (0..20).map(|question| (question.to_string(), json!({"0": [0, 0, 2.5, 2.5]}))).collect();
    folder.write("data/question2bboxes.json", elsewhere.to_string());
    assert_eq!(
        folder.json(&with_boxes)["snapped boxes, strict: recall"],
        json!({"percent": 0.0, "of": 20})
    );
    folder.write("data/question2bboxes.json", "{}");
    folder.fail(&with_boxes, "the boxes file has no question");
}

#[test]
fn train_and_eval_accept_clevrs_folders() {
    let folder = Folder::new();
    for (split, scenes) in [("train", "3"), ("val", "2")] {
        folder.succeed(&["generate", "--out", split, "--scenes", scenes]);
        for (from, to) in [
            ("images", format!("images/{split}")),
            ("scenes.json", format!("scenes/CLEVR_{split}_scenes.json")),
            ("questions.json", format!("questions/CLEVR_{split}_questions.json")),
        ] {
            let to = folder.path(&format!("CLEVR_v1.0/{to}"));
            std::fs::create_dir_all(to.parent().unwrap()).unwrap();
            std::fs::rename(folder.path(&format!("{split}/{from}")), to).unwrap();
        }
    }
    assert_eq!(folder.json(&["eval", "--data", "CLEVR_v1.0"])["accuracy"]["of"], 20);
    assert_eq!(
        folder.json(&["eval", "--data", "CLEVR_v1.0", "--split", "train"])["accuracy"]["of"],
        30
    );
    folder.succeed(&[
        "train",
        "mac",
        "--data",
        "CLEVR_v1.0",
        "--out",
        "run",
        "--steps",
        "1",
        "--given-questions",
    ]);
    assert_eq!(provenance(&folder.read("run/mac.safetensors"))["recipe"]["given_questions"], 30);
    folder.fail(&["eval", "--data", "CLEVR_v1.0/scenes"], "neither scenes.json nor");
}
