//! The models that write programs: `ask`, `generate` and `eval` with the built-in weights.

pub mod common;

use common::{Folder, GALLERY, PROGRAM_MODELS, numbers, percent};
use serde_json::{Value, json};

/// One reply for each text, about the gallery's first scene.
fn replies(model: &str, backend: &str, requests: &[Value]) -> Vec<Value> {
    let folder = Folder::new();
    folder.succeed(&["render", GALLERY, "--out", "."]);
    image::RgbImage::from_pixel(48, 32, [120; 3].into()).save(folder.path("blank.png")).unwrap();
    folder.write("batch.jsonl", Vec::from_iter(requests.iter().map(Value::to_string)).join("\n"));
    let finished =
        folder.run(&["ask", "--batch", "batch.jsonl", "--model", model, "--backend", backend]);
    finished.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn about_scene(text: &str) -> Value {
    json!({"image": "gallery_1.png", "question": text})
}

fn kinds(trace: &Value) -> Vec<&str> {
    trace["warnings"].as_array().unwrap().iter().map(|w| w["kind"].as_str().unwrap()).collect()
}

#[test]
fn every_model_answers_refers_and_refuses_on_both_backends() {
    let requests = [
        about_scene("What color is the cube to the right of the red cylinder?"),
        about_scene("the yellow cube"),
        about_scene("the green cylinders"),
        about_scene(&format!("{}the ball", "the big red metal cube left of ".repeat(7))),
        json!({"image": "blank.png", "question": "How many things are there?"}),
    ];
    for (model, backend) in PROGRAM_MODELS.iter().flat_map(|m| [(*m, "cpu"), (*m, "gpu")]) {
        let [asked, referred, absent, endless, blank] = &replies(model, backend, &requests)[..]
        else {
            panic!("{model} on the {backend} did not reply to each request");
        };
        assert_eq!([&asked["task"], &asked["answer"]], ["answer", "yellow"]);
        assert!(asked["program"].as_str().unwrap().contains("unique → relate[right]"));
        let relate = &asked["steps"][4];
        assert_eq!([&relate["module"], &relate["argument"]], ["relate", "right"]);
        assert_eq!(relate["inputs"], json!([3]));
        assert!(numbers(&relate["word_attention"])[7] > 0.9);
        assert!((numbers(&relate["attention"]).iter().sum::<f64>() - 1.0).abs() < 1e-3);
        let objects = asked["objects"].as_array().unwrap().len();
        assert_eq!(
            numbers(&relate["guidance"]).len(),
            if model == "iep" { 0 } else { objects.pow(2) }
        );

        assert_eq!([&referred["task"], &referred["answer"]], ["refer", "1 object"]);
        assert_eq!(referred["boxes"], asked["boxes"]);
        let runs = numbers(&referred["mask"]["runs"]);
        assert!(runs.len() > 10 && runs.iter().sum::<f64>() == 120.0 * 80.0);

        assert_eq!((&absent["answer"], &absent["boxes"]), (&json!("nothing"), &json!([])));
        assert_eq!(kinds(absent), ["no-match"]);
        assert!(endless["error"].as_str().unwrap().contains("limit is 32 modules"), "{endless}");
        // JSON has no NaN or infinity; they are written as null.
        assert!(
            kinds(blank).starts_with(&["unfamiliar-image", "no-objects"])
                && !blank.to_string().contains("null")
        );
    }
}

#[test]
fn ref_plus_wording_and_plain_english_give_one_program() {
    let wordings = [
        "The second one of the metallic thing(s) from left",
        "the second metal thing from the left",
        "Find the 2nd shiny object from the left.",
    ];
    for reply in replies("lg-cosatt", "cpu", &wordings.map(about_scene)) {
        let program = "scene → filter_material[metal] → filter_ordinal[second from left]";
        assert_eq!([&reply["program"], &reply["answer"]], [program, "1 object"]);
    }
}

#[test]
fn a_task_can_be_forced_and_a_bad_reference_is_flagged() {
    let requests = [
        json!({"image": "gallery_1.png", "question": "the cubes?", "task": "refer"}),
        about_scene("What color is the cube?"),
        about_scene("the things left of the green cylinder"),
    ];
    let traces = replies("lg-cosatt", "cpu", &requests);
    assert_eq!(traces[0]["answer"], "2 objects");
    assert_eq!(kinds(&traces[1]), ["low-confidence", "not-one-object"]);
    assert_eq!(kinds(&traces[2]), ["low-confidence", "not-one-object", "no-match"]);
    assert_eq!(kinds(&replies("snmn", "cpu", &[about_scene("the cubes")])[0]), ["not-a-question"]);
}

#[test]
fn the_generated_tests_of_generalisation_are_true_and_are_passed() {
    let folder = Folder::new();
    let sets = ["--expressions", "5", "--closure", "--c3"];
    folder.succeed(
        &[&["generate", "--out", "data", "--scenes", "25", "--seed", "98"], &sets[..]].concat(),
    );
    let eval = ["eval", "--data", "data", "--model", "lg-cosatt"];
    for (options, measure, floor) in [
        (&["--true-programs"][..], "accuracy", 95.0),
        (&["--questions", "data/closure.json"], "accuracy", 85.0),
        (&["--expressions", "data/refexps.json"], "exact boxes, F-Ref", 75.0),
        (&["--expressions", "data/c3.json"], "exact boxes, contrasts", 70.0),
    ] {
        let report = folder.json(&[&eval, options].concat());
        assert_eq!(percent(&report, "executor agrees with the file"), 100.0);
        assert!(percent(&report, measure) > floor, "{options:?}: {}", report[measure]);
    }
    folder.fail(&["eval", "--data", "data", "--expressions", "data/c3.json"], "cannot resolve");
}

#[test]
fn each_model_with_its_generator_is_under_four_megabytes() {
    let size = |name: &str| {
        let path = format!("{}/weights/{name}.safetensors", env!("CARGO_MANIFEST_DIR"));
        std::fs::metadata(path).unwrap().len()
    };
    for model in PROGRAM_MODELS {
        assert!(size(model) + size("program-generator") < 4_000_000, "{model}");
    }
}
