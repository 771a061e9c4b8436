//! No command misreads a user's file, or replaces one that it did not write.

pub mod common;

use common::{Folder, GALLERY, percent};
use serde_json::{Value, json};

const REFUSAL: &str = "did not write it; give --force";

fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

fn with_data() -> Folder {
    let folder = Folder::new();
    folder.succeed(&words("generate --out data --scenes 2 --width 288"));
    folder
}

fn edit(folder: &Folder, file: &str, change: impl FnOnce(&mut Value)) {
    let mut json = serde_json::from_slice(&folder.read(file)).unwrap();
    change(&mut json);
    folder.write(file, json.to_string());
}

#[test]
fn generate_replaces_its_own_data_and_removes_sets_that_no_longer_fit() {
    let folder = Folder::new();
    folder.succeed(&words("generate --out data --scenes 1 --closure --c3"));
    folder.write("data/refexps.json", "mine");
    let again = words("generate --out data --scenes 1 --seed 2");
    folder.succeed(&again);
    let is_there = |name| folder.path(&format!("data/{name}.json")).exists();
    assert_eq!(["closure", "c3", "refexps"].map(is_there), [false, false, true]);
    folder.fail(&[&again[..], &["--expressions", "1"]].concat(), REFUSAL);

    let image = folder.read("data/images/scene_000000.png");
    folder.write("data/scenes.json", r#"{"info": {"split": "train"}, "scenes": []}"#);
    folder.fail(&words("generate --out data --scenes 1 --seed 3"), REFUSAL);
    assert!(folder.read("data/images/scene_000000.png") == image);
    folder.succeed(&words("generate --out data --scenes 1 --seed 3 --force"));
}

#[test]
fn render_and_ask_replace_only_their_own_pictures() {
    let folder = with_data();
    let (render, image) = (words("render data/scenes.json --out ."), "scene_000001.png");
    folder.succeed(&render);
    let first = folder.read(image);
    edit(&folder, "data/scenes.json", |file| file["scenes"][1]["objects"] = json!([]));
    folder.succeed(&render);
    assert!(folder.read(image) != first);
    folder.fail(&words("render data/scenes.json --out data/images"), REFUSAL);

    let ask = |figure| ["ask", image, "Is it red?", "--backend", "cpu", "--figure", figure];
    folder.write("mine.svg", "<svg ></svg>");
    let picture = folder.read(image);
    for figure in [image, "mine.svg"] {
        folder.fail(&ask(figure), REFUSAL);
    }
    folder.fail(&["encode", image, "--out", image], REFUSAL);
    folder.fail(&["calibrate", "--data", "data", "--out", image], REFUSAL);
    assert!(folder.read(image) == picture);
    for figure in ["steps.png", "steps.png", "steps.svg", "steps.svg"] {
        folder.succeed(&ask(figure));
    }
    folder.succeed(&[&ask("mine.svg")[..], &["--force"]].concat());
}

#[test]
fn a_scene_may_have_a_file_to_itself_but_not_share_its_name() {
    let (folder, render) = (with_data(), words("render data/scenes.json --out drawn"));
    edit(&folder, "data/scenes.json", |file| {
        file["scenes"][1]["image_filename"] = json!("Scene_000000.png");
    });
    for command in [&render, &words("eval --data data")] {
        folder.fail(command, "two scenes have the image_filename");
    }
    edit(&folder, "data/scenes.json", |file| *file = file["scenes"][0].take());
    folder.succeed(&render);
    assert!(folder.path("drawn/scene_000000.png").exists());
}

#[test]
fn eval_reads_untidy_questions_and_names_those_that_cannot_be_right() {
    let folder = Folder::new();
    folder.write("gallery.json", std::fs::read(GALLERY).unwrap());
    let eval = words("eval --scenes gallery.json --questions gallery.json --backend cpu --json");
    edit(&folder, "gallery.json", |file| {
        let questions = file["questions"].as_array_mut().unwrap();
        questions.truncate(8);
        for question in questions.iter_mut() {
            let answer = question["answer"].as_str().unwrap().to_uppercase();
            question["answer"] = answer.parse::<f64>().map_or(json!(answer + " "), |n| json!(n));
            (question["image_index"], question["question_index"]) = (json!("0"), json!("7"));
        }
        questions[1]["question"] = json!("");
        questions[2]["question"] = json!("cube ".repeat(65));
        questions[3]["answer"] = json!("Mauve");
    });
    let finished = folder.run(&eval);
    assert_eq!(percent(&serde_json::from_str(&finished.stdout).unwrap(), "accuracy"), 62.5);
    for fault in ["question 1 counts", "question 2 counts", "no model has the answer \"mauve\""] {
        assert!(finished.stderr.contains(fault), "{}", finished.stderr);
    }

    // The first image is missing too, and the missing scene is found before it is read.
    edit(&folder, "gallery.json", |file| file["questions"][7]["image_filename"] = json!("z.png"));
    folder.fail(&[&eval[..], &["--images", "nowhere"]].concat(), "no scene for z.png");
}

#[test]
fn train_keeps_runs_apart_and_its_files_true() {
    let folder = with_data();
    let train = |more: &'static str| {
        [words("train mac --data data --out run --steps 1"), words(more)].concat()
    };
    folder.succeed(&train("--seed 1"));
    let weights = folder.read("run/mac.safetensors");
    folder.fail(&train("--rate 0.5"), "recipe.rate was 0.0");
    folder.fail(&train("--from run/../run/mac.safetensors"), "which it starts from");

    let other_run = std::fs::File::open(folder.path("run/.mac.lock")).unwrap();
    other_run.lock().unwrap();
    folder.fail(&train("--seed 1"), "another run is training mac in run");
    other_run.unlock().unwrap();

    std::fs::remove_file(folder.path("run/mac.safetensors")).unwrap();
    folder.write("data/images/scene_000000.png", folder.read("data/images/scene_000001.png"));
    folder.succeed(&train("--seed 1"));
    assert!(folder.read("run/mac.safetensors") == weights);
    let names = folder.path("run").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let caches = names.filter(|path| path.extension().is_some_and(|it| it == "grids"));
    assert_eq!(caches.count(), 2, "other images need other features");
}
