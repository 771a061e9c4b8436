//! What a researcher's script reads: predictions, batches, true masks and the reference's example.

pub mod common;

use std::process::Command;

use common::{Folder, GALLERY, numbers, percent};
use serde_json::{Value, json};

const QUESTION: &str = "What color is the cube to the right of the red cylinder?";

fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

fn lines(text: &[u8]) -> Vec<Value> {
    let text = str::from_utf8(text).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn with_data() -> (Folder, Vec<Value>) {
    let folder = Folder::new();
    folder.succeed(&words("generate --out data --scenes 3 --expressions 4"));
    let file: Value = serde_json::from_slice(&folder.read("data/questions.json")).unwrap();
    (folder, file["questions"].as_array().unwrap().clone())
}

fn share(lines: &[Value], part: impl Fn(&Value) -> usize, whole: impl Fn(&Value) -> usize) -> f64 {
    100.0 * lines.iter().map(part).sum::<usize>() as f64
        / lines.iter().map(whole).sum::<usize>() as f64
}

#[track_caller]
fn assert_close(a: f64, b: f64) {
    assert!((a - b).abs() < 1e-9, "{a} is not {b}");
}

#[test]
fn predictions_follow_the_file_and_add_up_to_the_report() {
    let (folder, mut questions) = with_data();
    questions.reverse();
    questions[0]["answer"] = json!("10");
    questions[1]["question"] = json!("very ".repeat(70));
    folder.write("data/questions.json", json!({ "questions": questions }).to_string());
    let report = folder.json(&words("eval --data data --predictions out.jsonl"));
    let mut lines = lines(&folder.read("out.jsonl"));

    assert_eq!(lines.len(), questions.len());
    for (line, question) in lines.iter().zip(&questions) {
        let given = ["question_index", "image_filename", "question", "answer"];
        assert_eq!(
            ["id", "image", "text", "truth"].map(|it| &line[it]),
            given.map(|it| &question[it])
        );
    }
    assert_eq!([&lines[0]["right"], &lines[1]["right"]], [false, false]);
    assert_close(
        share(&lines, |it| (it["right"] == true).into(), |_| 1),
        percent(&report, "accuracy"),
    );
    assert!(lines.remove(1)["answer"].is_null());
    let matched = |it: &Value| it["box_score"]["matched"].as_u64().unwrap() as usize;
    let recall = share(&lines, matched, |it| it["true_boxes"].as_array().unwrap().len());
    assert_close(recall, percent(&report, "snapped boxes, strict: recall"));

    let refer =
        "eval --data data --expressions data/refexps.json --model iep --predictions out.jsonl";
    let exact = percent(&folder.json(&words(refer)), "exact boxes, F-Ref");
    let lines = self::lines(&folder.read("out.jsonl"));
    assert_eq!(lines.len(), 12);
    assert_close(share(&lines, |it| (it["right"] == true).into(), |_| 1), exact);
}

#[test]
fn questions_need_no_answers_or_scenes_and_may_come_a_line_each() {
    let (folder, questions) = with_data();
    folder.succeed(&words("eval --data data --predictions known.jsonl"));
    let bare =
        |it: &Value| json!({"image_filename": it["image_filename"], "question": it["question"]});
    let mut bare = Vec::from_iter(questions.iter().map(bare));
    for part in ["images", "questions"] {
        std::fs::create_dir_all(folder.path(&format!("CLEVR/{part}"))).unwrap();
    }
    std::fs::rename(folder.path("data/images"), folder.path("CLEVR/images/test")).unwrap();
    folder
        .write("CLEVR/questions/CLEVR_test_questions.json", json!({"questions": bare}).to_string());

    folder.fail(&words("eval --data CLEVR --split test"), "give --predictions");
    folder.succeed(&words("eval --data CLEVR --split test --predictions test.jsonl"));
    let [known, test] = ["known.jsonl", "test.jsonl"].map(|name| lines(&folder.read(name)));
    assert_eq!(known.len(), test.len());
    for (known, test) in known.iter().zip(&test) {
        assert!(["id", "answer", "boxes"].iter().all(|field| known[field] == test[field]));
        assert!(["truth", "right", "box_score"].iter().all(|field| test[field].is_null()));
    }

    (bare[0]["id"], bare[0]["answer"]) = (json!("first"), known[0]["answer"].clone());
    folder.write("mine.jsonl", format!("\u{feff}{}\r\n\r\n{}\r\n", bare[0], bare[1]));
    let eval =
        words("eval --images CLEVR/images/test --questions mine.jsonl --predictions test.jsonl");
    assert_eq!(folder.json(&eval)["accuracy"], json!({"percent": 100.0, "of": 1}));
    let ids = lines(&folder.read("test.jsonl")).into_iter().map(|line| line["id"].clone());
    assert_eq!(Value::from_iter(ids), json!(["first", 1]));

    folder.fail(&[&eval[..6], &["mine.jsonl"]].concat(), "give --force");
    folder.fail(&[&eval[..6], &["nowhere/out.jsonl"]].concat(), "folder is missing");
    folder.write("mine.jsonl", format!("{}\n{{}}", bare[0]));
    folder.fail(&eval, "line 2 of mine.jsonl");
    folder.write("data/questions.json", json!({"questions": bare}).to_string());
    folder.fail(&words("calibrate --data data --out new.safetensors"), "has no answer");
}

#[test]
fn a_batch_hands_back_ids_and_draws_figures() {
    let folder = Folder::new();
    folder.succeed(&["render", GALLERY, "--out", "."]);
    folder.write("mine.svg", "<svg/>");
    let asking = |id: Value, figure: &str| json!({"id": id, "image": "gallery_1.png", "question": QUESTION, "figure": figure});
    let requests = [asking(json!(7), "7.svg"), asking(json!("a"), "mine.svg"), json!({"id": [1]})];
    folder.write("batch.jsonl", requests.map(|request| request.to_string()).join("\n"));

    let replies = lines(folder.run(&words("ask --batch batch.jsonl")).stdout.as_bytes());
    assert_eq!(Value::from_iter(replies.iter().map(|it| it["id"].clone())), json!([7, "a", [1]]));
    assert_eq!(replies[0]["answer"], "yellow");
    assert!(replies[1]["error"].as_str().unwrap().contains("give --force"));
    assert_eq!(folder.read("mine.svg"), b"<svg/>");
    folder.succeed(&["ask", "gallery_1.png", QUESTION, "--figure", "alone.svg"]);
    assert!(folder.read("7.svg") == folder.read("alone.svg"));
}

#[test]
fn a_true_mask_lies_on_its_object_and_a_hidden_object_has_no_box() {
    let folder = Folder::new();
    let object = |size, color, place: [f64; 3]| json!({"size": size, "color": color, "material": "rubber", "shape": "cube", "3d_coords": place});
    let objects =
        [object("large", "red", [0.0, 0.0, 0.7]), object("small", "blue", [-1.15, 1.0, 0.35])];
    folder.write("scene.json", json!({"image_filename": "a.png", "objects": objects}).to_string());
    let render = words("render scene.json --out . --truth truth.jsonl");
    folder.succeed(&render);
    folder.succeed(&render);
    folder.fail(&[&render[..5], &["scene.json"]].concat(), "give --force");

    let [truth] = &lines(&folder.read("truth.jsonl"))[..] else { panic!("there is one scene") };
    assert!(truth["boxes"][1].is_null() && truth["masks"][1]["runs"] == json!([480 * 320]));
    let runs =
        numbers(&truth["masks"][0]["runs"]).into_iter().zip([false, true].into_iter().cycle());
    let mask = runs.flat_map(|(length, is_object)| vec![is_object; length as usize]);
    let picture = image::open(folder.path("a.png")).unwrap().to_rgb8();
    let is_red = picture.pixels().map(|pixel| pixel[0].saturating_sub(pixel[1]) > 25);
    let differing = mask.zip(is_red).filter(|(is_object, is_red)| is_object != is_red).count();
    let bounds = numbers(&truth["boxes"][0]);
    assert!((differing as f64) < 0.1 * bounds[2] * bounds[3], "{differing} pixels, {bounds:?}");
}

#[test]
fn the_references_python_example_runs() {
    let folder = Folder::new();
    folder.succeed(&["render", GALLERY, "--out", "."]);
    std::fs::rename(folder.path("gallery_1.png"), folder.path("scene.png")).unwrap();
    let (_, rest) = include_str!("../docs/reference.md").split_once("```python\n").unwrap();
    let example = rest.split_once("```").unwrap().0;
    let program = format!("{:?}", env!("CARGO_BIN_EXE_reasonscope"));
    folder.write("example.py", example.replace("\"reasonscope\"", &program));

    let run =
        Command::new("python3").arg("example.py").current_dir(folder.path("")).output().unwrap();
    let printed = String::from_utf8(run.stdout).unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    assert!(
        printed.starts_with("yellow, ") && printed.contains("transform reads 'right'"),
        "{printed}"
    );
}

#[test]
fn ask_takes_the_experiments_of_a_link() {
    let folder = Folder::new();
    folder.succeed(&["render", GALLERY, "--out", "images"]);
    let gallery: Value = serde_json::from_slice(&std::fs::read(GALLERY).unwrap()).unwrap();
    let image = format!("images/{}", gallery["scenes"][0]["image_filename"].as_str().unwrap());
    let arguments = |model, changes| {
        let question = "How many yellow cubes are there?";
        ["ask", &image, question, "--model", model, "--experiment", changes]
    };
    let answer = |model, changes| folder.json(&arguments(model, changes))["answer"].clone();
    assert_eq!(answer("snmn-caps", ""), "1");
    assert_eq!(answer("snmn-caps", "drop=3"), "2");
    assert_eq!(answer("snmn-caps", "cover=370.120.90.90"), "0");
    assert_eq!(answer("lg-cosatt", "edit=2.red"), "0");
    let off = |changes| folder.json(&arguments("snmn-caps", changes))["scores"].clone();
    assert_ne!(off("off=1,2,3,4"), off(""));

    folder.fail(&arguments("snmn-caps", "dorp=3"), "an experiment has no “dorp”");
    folder.fail(&arguments("snmn-caps", "drop=first"), "its drop is not a list of word numbers");
    folder.fail(&arguments("snmn-caps", "drop=9"), "the question has no word 9");
    folder.fail(&arguments("mac", "edit=2.red"), "has no program to edit");
}

#[test]
fn a_run_logs_the_accuracy_that_eval_gives_its_weights() {
    let (folder, _) = with_data();
    folder.succeed(&words("generate --out unseen --scenes 4 --seed 5"));
    let train =
        |rest: &'static str| [words("train iep --data data --steps 100"), words(rest)].concat();
    folder.succeed(&train("--out run --held-out unseen"));
    let log = String::from_utf8(folder.read("run/iep.log.csv")).unwrap();
    let rows = Vec::from_iter(log.lines().map(|line| Vec::from_iter(line.split(','))));
    let cell = |name| rows[1][rows[0].iter().position(|column| *column == name).unwrap()];
    assert_eq!((rows.len(), cell("step")), (2, "100"));
    let eval = "eval --model iep --data unseen --weights run/iep.safetensors";
    let measured = percent(&folder.json(&words(eval)), "accuracy");
    assert!((100.0 * cell("held-out accuracy").parse::<f64>().unwrap() - measured).abs() < 0.01);

    folder.fail(
        &train("--out other --held-out data"),
        "must not be the images that the run trains on",
    );
    folder.write("iep.log.csv", "my,notes");
    folder.fail(&train("--out ."), "iep.log.csv is not a training log");
    assert_eq!(folder.read("iep.log.csv"), b"my,notes");
}
