//! `ask` and `render`, with the built-in weights.

pub mod common;

use common::{Folder, GALLERY, MODELS, numbers};
use serde_json::{Value, json};

const CUBE_QUESTION: &str = "What color is the cube to the right of the red cylinder?";

fn with_gallery() -> Folder {
    let folder = Folder::new();
    folder.succeed(&["render", GALLERY, "--out", "."]);
    folder
}

#[test]
fn every_models_trace_has_its_documented_shape_on_both_backends() {
    let folder = with_gallery();
    for (model, backend) in MODELS.iter().flat_map(|model| [(model, "cpu"), (model, "gpu")]) {
        let trace = folder.json(&[
            "ask",
            "gallery_1.png",
            CUBE_QUESTION,
            "--model",
            model,
            "--backend",
            backend,
        ]);
        assert_eq!((&trace["model"], &trace["answer"]), (&json!(model), &json!("yellow")));
        assert_eq!(trace["confidence"], trace["scores"]["yellow"]);
        assert_eq!((&trace["warnings"], &trace["box_method"]), (&json!([]), &json!("snapped")));
        assert_eq!(trace["boxes"].as_array().unwrap().len(), 1);

        let steps = trace["steps"].as_array().unwrap();
        let modules: Vec<_> = steps.iter().map(|step| step["module"].as_str().unwrap()).collect();
        let expected = match model.starts_with("mac") {
            true => [&["read"; 2][..], &["no-op"; 3]].concat(),
            false => [&["find", "transform", "filter", "answer"][..], &["no-op"; 5]].concat(),
        };
        assert_eq!(modules, expected);
        assert_eq!(
            numbers(&steps[0]["capsule_mask"]).len(),
            if model.ends_with("caps") { 8 } else { 0 }
        );
        for step in steps {
            let [words, cells] = ["word_attention", "attention"].map(|field| numbers(&step[field]));
            assert_eq!((words.len(), cells.len()), (trace["words"].as_array().unwrap().len(), 150));
            assert!(
                [words, cells]
                    .iter()
                    .all(|weights| (weights.iter().sum::<f64>() - 1.0).abs() < 1e-3)
            );
        }
    }
}

#[test]
fn a_figure_is_drawn_as_svg_or_png_and_keeps_text_as_text() {
    let folder = with_gallery();
    let ask = |name| ["ask", "gallery_1.png", "Is there a <b>cube</b> & a ball?", "--figure", name];
    folder.succeed(&ask("steps.svg"));
    let svg = String::from_utf8(folder.read("steps.svg")).unwrap();
    assert!(svg.contains("&lt;b&gt;cube&lt;/b&gt; &amp; a") && !svg.contains("<b>"));

    folder.succeed(&ask("steps.PNG"));
    let png = image::open(folder.path("steps.PNG")).unwrap().to_rgb8();
    let is_amber = |pixel: &&image::Rgb<u8>| pixel.0 == [0xff, 0xb2, 0x24];
    assert!(png.pixels().filter(is_amber).count() > 1000);
    folder.fail(&ask("steps.pdf"), "must end in .png or .svg");
}

#[test]
fn every_model_stays_finite_on_blank_images() {
    let folder = Folder::new();
    let requests = [0, 120, 255].map(|level| {
        let name = format!("{level}.png");
        image::RgbImage::from_pixel(48, 32, [level; 3].into()).save(folder.path(&name)).unwrap();
        json!({"image": name, "question": "How many things are there?"}).to_string()
    });
    folder.write("batch.jsonl", requests.join("\n"));
    for (model, backend) in MODELS.iter().flat_map(|model| [(model, "cpu"), (model, "gpu")]) {
        let replies = folder.succeed(&[
            "ask",
            "--batch",
            "batch.jsonl",
            "--model",
            model,
            "--backend",
            backend,
        ]);
        // JSON has no NaN or infinity; they are written as null.
        assert!(
            replies.lines().count() == 3 && !replies.contains("null"),
            "{model} on the {backend}"
        );
    }
}

#[test]
fn the_papers_boxes_follow_its_threshold_and_its_alpha() {
    let folder = with_gallery();
    let area = |options: &[&str]| {
        let trace = folder.json(&[&["ask", "gallery_1.png", CUBE_QUESTION], options].concat());
        assert_eq!(trace["box_method"], "thresholded");
        numbers(&trace["boxes"]).chunks(4).map(|bounds| bounds[2] * bounds[3]).sum::<f64>()
    };
    let usual = area(&["--boxes", "thresholded"]);
    assert!(area(&["--threshold", "0.9"]) < usual && usual < area(&["--threshold", "0.1"]));
    assert!(area(&["--alpha", "100"]) < usual);
    folder.fail(
        &["ask", "gallery_1.png", "Is it red?", "--boxes", "snapped", "--alpha", "3"],
        "for thresholded",
    );
}

#[test]
fn each_weights_file_is_under_two_megabytes() {
    for model in MODELS {
        let path = format!("{}/weights/{model}.safetensors", env!("CARGO_MANIFEST_DIR"));
        assert!(std::fs::metadata(path).unwrap().len() < 2_000_000, "{model}");
    }
}

#[test]
fn the_answer_depends_on_the_image() {
    let folder = with_gallery();
    let answer = |image| folder.succeed(&["ask", image, "What color is the leftmost thing?"]);
    assert!(answer("gallery_1.png").starts_with("cyan\n"));
    assert!(answer("gallery_2.png").starts_with("purple\n"));
}

#[test]
fn boxes_are_in_the_input_images_pixels() {
    let folder = with_gallery();
    let large = image::open(folder.path("gallery_1.png")).unwrap().resize(
        1440,
        960,
        image::imageops::Lanczos3,
    );
    large.save(folder.path("large.jpg")).unwrap();
    let [small, large] = ["gallery_1.png", "large.jpg"]
        .map(|image| numbers(&folder.json(&["ask", image, CUBE_QUESTION])["boxes"]));
    assert_eq!(large.len(), 4);
    assert!(small.iter().zip(&large).all(|(small, large)| (3.0 * small - large).abs() <= 12.0));
}

#[test]
fn nothing_is_boxed_when_there_is_no_such_thing() {
    let folder = with_gallery();
    for (question, answer) in
        [("How many green cubes are there?", "0"), ("Is there a green cube?", "no")]
    {
        let trace = folder.json(&["ask", "gallery_1.png", question]);
        assert_eq!((&trace["answer"], &trace["boxes"]), (&json!(answer), &json!([])));
    }
}

#[test]
fn unknown_words_and_empty_images_are_flagged() {
    let folder = Folder::new();
    image::RgbImage::from_pixel(1, 1, [120; 3].into()).save(folder.path("blank.png")).unwrap();
    let warnings = &folder.json(&["ask", "blank.png", "How many giraffes are there?"])["warnings"];
    let find = |kind: &str| warnings.as_array().unwrap().iter().find(|w| w["kind"] == kind);
    assert!(find("no-objects").is_some());
    assert!(find("unknown-word").unwrap()["message"].as_str().unwrap().contains("giraffes"));
}

#[test]
fn a_batch_goes_on_past_bad_requests() {
    let folder = with_gallery();
    let good = json!({"image": "gallery_1.png", "question": CUBE_QUESTION, "task": "answer"});
    let missing = json!({"image": "nowhere.png", "question": CUBE_QUESTION});
    let wordless = json!({"image": "gallery_1.png", "question": "?"});
    // As a Windows editor saves it.
    folder.write(
        "batch.jsonl",
        format!("\u{feff}{good}\r\n{missing}\r\nnonsense\r\n{wordless}\r\n{good}\r\n\r\n"),
    );

    let finished = folder.run(&["ask", "--batch", "batch.jsonl"]);
    let replies: Vec<Value> =
        finished.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((finished.code, replies.len()), (Some(1), 5));
    assert_eq!(replies[0]["answer"], "yellow");
    assert_eq!(replies[0], replies[4]);
    for (reply, cause) in replies[1..].iter().zip(["nowhere.png", "line 3", "no words"]) {
        assert!(reply["error"].as_str().unwrap().contains(cause), "{reply}");
    }
}

#[test]
fn bad_input_gets_a_message_that_names_the_cause() {
    let folder = with_gallery();
    folder.write("cut.png", &folder.read("gallery_1.png")[..900]);
    folder.write("cut.safetensors", &include_bytes!("../weights/snmn-caps.safetensors")[..90_000]);
    folder.fail(&["ask", "cut.png", "Is it red?"], "cut.png: the image is damaged");
    folder.fail(&["ask", GALLERY, "Is it red?"], "not an image");
    folder.fail(&["ask", "gallery_1.png", " "], "no words");
    folder
        .fail(&["ask", "gallery_1.png", "Is it red?", "--model", "gpt"], "no model called \"gpt\"");
    folder.fail(&["ask", "gallery_1.png", "the cube", "--task", "refer"], "referring expressions");
    folder.fail(
        &["ask", "gallery_1.png", "Is it red?", "--weights", "cut.safetensors"],
        "weights file is damaged",
    );
}

#[test]
fn render_writes_only_into_its_folder() {
    let folder = Folder::new();
    let scenes =
        |name: &str| json!({"scenes": [{"image_filename": name, "objects": []}]}).to_string();
    folder.write("scenes.json", scenes("../outside.png"));
    folder.fail(&["render", "scenes.json", "--out", "out"], "without folders");
    folder.write("scenes.json", scenes("empty.png"));
    folder.succeed(&["render", "scenes.json", "--out", "out"]);
    assert_eq!(image::image_dimensions(folder.path("out/empty.png")).unwrap(), (480, 320));
}

#[test]
fn bench_accounts_for_every_dispatch() {
    let folder = Folder::new();
    // The encoder has 18.
    for (model, dispatches) in
        [("snmn", 18 + 2 + 5), ("mac-caps", 18 + 3 + 13), ("lg-cosatt", 18 + 3 + 6)]
    {
        let printed = folder.succeed(&["bench", "--model", model, "--repeats", "1"]);
        let rows = printed.lines().skip_while(|line| !line.starts_with("stage")).skip(1);
        let numbers = |row: &str| {
            Vec::from_iter(row.split_whitespace().skip(2).map(|n| n.parse::<f64>().unwrap()))
        };
        let rows = Vec::from_iter(rows.map(numbers));
        assert_eq!(rows.iter().map(|row| row[0]).sum::<f64>(), f64::from(dispatches), "{printed}");
        assert!(rows.iter().flatten().all(|number| number.is_finite()), "{printed}");
    }
}
