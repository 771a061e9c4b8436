//! What someone needs who brings a model from elsewhere: the tensors' names, a way to write the file,
//! and the values inside a run.

pub mod common;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::process::Command;

use common::{Folder, GALLERY, numbers};
use safetensors::SafeTensors;

const LISTING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/tensors.txt");
const QUESTION: &str = "What color is the cube to the right of the red cylinder?";

fn with_scene() -> Folder {
    let folder = Folder::new();
    folder.succeed(&["render", GALLERY, "--out", "."]);
    std::fs::rename(folder.path("gallery_1.png"), folder.path("scene.png")).unwrap();
    folder
}

#[test]
fn the_listing_has_every_shipped_tensor() {
    let mut text =
        "The tensors of the shipped weights. N stands for each of the numbers in brackets.\n"
            .to_owned();
    for file in reasonscope_models::registry::weights_files() {
        let bytes = std::fs::read(format!(
            "{}/weights/{}.safetensors",
            env!("CARGO_MANIFEST_DIR"),
            file.name
        ))
        .unwrap();
        let mut alike = BTreeMap::<_, Vec<usize>>::new();
        for (name, tensor) in SafeTensors::deserialize(&bytes).unwrap().tensors() {
            let number = name.split('.').find_map(|part| part.parse::<usize>().ok());
            let name =
                number.map_or(name.clone(), |number| name.replacen(&format!(".{number}"), ".N", 1));
            alike.entry((name, tensor.shape().to_vec())).or_default().extend(number);
        }
        writeln!(text, "\n{}", file.name).unwrap();
        for ((name, shape), mut numbers) in alike {
            numbers.sort();
            let runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
                [first, .., last] => format!("{first}-{last}"),
                _ => run[0].to_string(),
            });
            let runs = Some(Vec::from_iter(runs).join(", ")).filter(|it| !it.is_empty());
            writeln!(
                text,
                "  {name} {shape:?}{}",
                runs.map(|it| format!(" ({it})")).unwrap_or_default()
            )
            .unwrap();
        }
    }
    if std::env::var_os("REWRITE_TENSORS").is_some() {
        std::fs::write(LISTING, &text).unwrap();
    }
    assert!(
        std::fs::read_to_string(LISTING).unwrap() == text,
        "{LISTING} is stale; set REWRITE_TENSORS=1"
    );
}

#[test]
fn the_conversion_example_writes_a_file_that_answers_by_its_new_tensor() {
    let folder = with_scene();
    folder.succeed(&["generate", "--out", "data", "--scenes", "2", "--questions", "0"]);
    folder.succeed(&[
        "train",
        "snmn",
        "--data",
        "data",
        "--out",
        ".",
        "--exercises",
        "one-word",
        "--stop-at",
        "0",
    ]);
    std::fs::rename(folder.path("snmn.safetensors"), folder.path("start.safetensors")).unwrap();
    let (_, rest) = include_str!("../docs/laboratory.md").split_once("```python\n").unwrap();
    folder.write("convert.py", rest.split_once("```").unwrap().0);
    let run =
        Command::new("python3").arg("convert.py").current_dir(folder.path("")).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));

    let ask =
        |file| folder.json(&["ask", "scene.png", QUESTION, "--model", "snmn", "--weights", file]);
    assert!(ask("start.safetensors")["scores"]["0"].as_f64() < Some(0.5));
    assert!(ask("converted.safetensors")["scores"]["0"].as_f64() > Some(0.9));
}

#[test]
fn ask_writes_the_tensors_of_the_run_that_it_reports() {
    let folder = with_scene();
    let ask = |model, more: &[&str]| {
        folder.json(
            &[
                &["ask", "scene.png", QUESTION, "--model", model, "--tensors", "run.safetensors"],
                more,
            ]
            .concat(),
        )
    };
    let values = |name: &str| {
        let file = folder.read("run.safetensors");
        let tensor = SafeTensors::deserialize(&file).unwrap().tensor(name).unwrap().data().to_vec();
        Vec::from_iter(tensor.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)))
    };
    for (model, attention, more) in [
        ("snmn-caps", "word_attention", &[][..]),
        ("snmn-caps", "word_attention", &["--experiment", "drop=2"]),
        ("mac", "word_attention", &[]),
        ("paper-snmn-caps", "step.0.word_attention", &[]),
        ("paper-mac", "step.0.word_attention", &[]),
    ] {
        let reported = numbers(&ask(model, more)["steps"][0]["word_attention"]);
        assert!(reported.iter().zip(values(attention)).all(|(a, b)| *a as f32 == b), "{model}");
        assert!(
            ["pixels", "features", "stem", "cells", "question"]
                .iter()
                .all(|name| !values(name).is_empty())
        );
    }
    for (model, first) in [("lg-cosatt", "guides"), ("paper-lg-cosatt", "step.0.output")] {
        assert_eq!(ask(model, &[])["answer"], "yellow");
        assert!(!values(first).is_empty() && !values("answer_logits").is_empty());
    }

    folder.write("mine.safetensors", "mine");
    folder.fail(&["ask", "scene.png", QUESTION, "--tensors", "mine.safetensors"], "--force");
}
