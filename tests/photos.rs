//! The photo model, with the real encoder. `./run test` downloads it first.

pub mod common;

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use common::{Folder, numbers, percent, provenance};
use serde_json::{Value, json};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn sample(name: &str) -> String {
    format!("{ROOT}/public/photos/{name}.jpg")
}

/// The rows of a weights file's one table.
fn table(file: &[u8]) -> Vec<Vec<f32>> {
    let file = safetensors::SafeTensors::deserialize(file).unwrap();
    let table = file.tensor("table").unwrap();
    let row = |bytes: &[u8]| {
        bytes.as_chunks().0.iter().map(|&two| half::f16::from_le_bytes(two).to_f32()).collect()
    };
    table.data().chunks(2 * table.shape()[1]).map(row).collect()
}

fn shipped(name: &str) -> Vec<Vec<f32>> {
    table(&std::fs::read(format!("{ROOT}/weights/{name}.safetensors")).unwrap())
}

/// From transformers' `OwlViTForObjectDetection`, given coffee.jpg and a word's three prompts: the
/// word, its best cell, the mean logit there, and that cell's box.
const TRANSFORMERS: [(&str, usize, f32, [f32; 4]); 3] = [
    ("cup", 301, -1.425, [0.4968, 0.3399, 0.4034, 0.5299]),
    ("spoon", 303, -0.932, [0.6128, 0.4882, 0.2136, 0.6451]),
    ("saucer", 472, 0.523, [0.4676, 0.5836, 0.6677, 0.7905]),
];

#[test]
fn the_encoder_agrees_with_transformers_and_with_the_stored_samples() {
    let (folder, words) = (Folder::new(), shipped("photo-words"));
    let list =
        std::fs::read_to_string(format!("{ROOT}/src/data/photos/lexicon/words.txt")).unwrap();
    let list = Vec::from_iter(
        list.lines().filter(|line| !line.starts_with(['#', '['])).flat_map(str::split_whitespace),
    );
    for name in ["coffee", "cat", "astronaut"] {
        folder.succeed(&["encode", &sample(name), "--out", name]);
        let (fresh, stored) =
            (table(&folder.read(name)).concat(), shipped(&format!("photo-sample-{name}")).concat());
        assert!(
            fresh.len() == stored.len()
                && fresh.iter().zip(stored).all(|(a, b)| (a - b).abs() < 0.02),
            "{name}"
        );
    }
    let cells = table(&folder.read("coffee"));
    for (word, cell, logit, area) in TRANSFORMERS {
        let (vector, row) =
            (&words[list.iter().position(|own| *own == word).unwrap()][..512], &cells[cell]);
        let got = vector.iter().zip(row).map(|(a, b)| a * b).sum::<f32>() + row[512];
        // The two decode and resize the photo a little differently.
        assert!((got - logit).abs() < 0.1, "{word}: {got}");
        assert!(
            row[513..].iter().zip(area).all(|(a, b)| (a - b).abs() < 0.01),
            "{word}: {:?}",
            &row[513..]
        );
    }
}

#[test]
fn a_photo_is_asked_about_in_many_ways() {
    let expected = [
        ("Is there a spoon?", "yes"),
        ("is there an elephant", "no"),
        ("How many spoons are there?", "1"),
        ("Is the spoon to the left or to the right of the cup?", "right"),
        ("Is this a cup or a bottle?", "cup"),
        ("the spoon", "1 object"),
        ("the giraffe", "nothing"),
        ("Where is the spoon?", "on the right"),
        ("What color is the table?", "brown"),
        ("What is the spoon made of?", "metal"),
    ];
    let doubted = [
        ("What color is the zebra?", "not-one-object"),
        ("Is there a snarkle?", "unknown-word"),
        ("Why?", "unfamiliar-question"),
        ("What does the cup say?", "unfamiliar-question"),
        ("Is the coffee steaming?", "unfamiliar-question"),
        ("What's in the cup?", "low-confidence"),
    ];
    let folder = Folder::new();
    let request = |(question, _): &(&str, &str)| {
        json!({ "image": sample("coffee"), "question": question }).to_string() + "\n"
    };
    folder.write("batch.jsonl", String::from_iter(expected.iter().chain(&doubted).map(request)));
    let printed = folder.succeed(&["ask", "--batch", "batch.jsonl", "--model", "photo"]);
    let traces =
        Vec::from_iter(printed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));

    for (trace, (question, answer)) in traces.iter().zip(expected) {
        assert_eq!(trace["answer"], answer, "{question}");
        assert_eq!(
            numbers(&trace["boxes"]).is_empty(),
            ["no", "nothing"].contains(&answer),
            "{question}"
        );
        for step in trace["steps"].as_array().unwrap() {
            assert_eq!(numbers(&step["attention"]).len(), 24 * 24);
            assert!((numbers(&step["attention"]).iter().sum::<f64>() - 1.0).abs() < 1e-3);
        }
    }
    for spoon in [5, 9].map(|place| numbers(&traces[place]["boxes"][0])) {
        assert!(spoon[0] > 300.0 && spoon[0] + spoon[2] < 450.0 && spoon[3] > 200.0, "{spoon:?}");
    }
    for (trace, (question, kind)) in traces[expected.len()..].iter().zip(doubted) {
        assert!(
            trace["warnings"].as_array().unwrap().iter().any(|warning| warning["kind"] == kind),
            "{question}"
        );
    }
}

#[test]
fn what_is_in_the_picture_is_a_list_with_a_box_for_each() {
    let trace = Folder::new().json(&[
        "ask",
        &sample("coffee"),
        "What is in the picture?",
        "--model",
        "photo",
    ]);
    let names = trace["answer"].as_str().unwrap().replace(" and ", ", ");
    let names = Vec::from_iter(names.split(", "));
    assert!(names.contains(&"spoon") && names.contains(&"cup"), "{names:?}");
    assert_eq!(trace["boxes"].as_array().unwrap().len(), names.len());
}

#[test]
fn eight_bits_move_the_scores_but_only_a_little() {
    let confidence = |flags: &[&str]| {
        let question =
            ["ask", &sample("cat"), "Is there a cat?", "--model", "photo", "--backend", "cpu"];
        Folder::new().json(&[&question, flags].concat())["confidence"].as_f64().unwrap()
    };
    let moved = (confidence(&[]) - confidence(&["--exact-encoder"])).abs();
    assert!(moved > 0.0 && moved < 0.02, "{moved}");
}

/// In GQA's published layout, with its relations as a list and as a map.
fn write_gqa(folder: &Folder, split: &str) {
    std::fs::create_dir_all(folder.path("gqa/images")).unwrap();
    std::fs::copy(sample("coffee"), folder.path("gqa/images/n1.jpg")).unwrap();
    let on_table = json!({ "name": "on", "object": "3" });
    let objects = json!({
        "1": { "name": "cup", "x": 170, "y": 15, "w": 240, "h": 290, "attributes": ["red"], "relations": [on_table] },
        "2": { "name": "spoon", "x": 320, "y": 65, "w": 105, "h": 265, "attributes": ["metal"], "relations": { "9": on_table } },
        "3": { "name": "table", "x": 0, "y": 0, "w": 600, "h": 400, "attributes": ["wood", "brown"] },
    });
    folder.write(
        &format!("gqa/{split}_sceneGraphs.json"),
        json!({ "n1": { "width": 600, "height": 400, "objects": objects } }).to_string(),
    );
    let question = json!({
        "imageId": "n1", "question": "Is there a spoon?", "answer": "yes", "types": { "structural": "verify" },
        "annotations": { "question": { "3": "2" }, "answer": {}, "fullAnswer": { "4": "2" } },
    });
    folder.write(
        &format!("gqa/{split}_balanced_questions.json"),
        json!({ "7": question }).to_string(),
    );
}

#[test]
fn gqa_is_trained_on_and_measured() {
    let folder = Folder::new();
    ["train", "val"].into_iter().for_each(|split| write_gqa(&folder, split));
    let report = folder.json(&["eval", "--model", "photo", "--data", "gqa"]);
    assert_eq!(percent(&report, "GQA accuracy, structural type verify"), 100.0);
    assert_eq!(percent(&report, "question objects, snapped, strict: F1"), 100.0);
    assert_eq!(report["answer objects, snapped, strict: recall"]["of"], 0);
    assert!(percent(&report, "all objects, thresholded, Overlap, last step: recall") > 0.0);
    assert!(percent(&report, "GQA grounding score, last step") > 50.0);

    folder.succeed(&[
        "train",
        "photo",
        "--no-capsules",
        "--data",
        "gqa",
        "--out",
        "twin",
        "--steps",
        "2",
    ]);
    let config = &provenance(&folder.read("twin/photo.safetensors"))["config"];
    assert!(config["capsules"].is_null() && config["readout"]["name"].is_array(), "{config}");
    folder.succeed(&[
        "eval",
        "--model",
        "photo",
        "--data",
        "gqa",
        "--weights",
        "twin/photo.safetensors",
    ]);
    folder.fail(&["eval", "--model", "photo", "--data", "twin"], "has no val photos");
}

/// Gives each reply to one request, in turn.
fn serve<const N: usize>(replies: [Vec<u8>; N]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for reply in replies {
            let mut stream = listener.accept().unwrap().0;
            BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
            stream.write_all(&reply).ok();
        }
    });
    address
}

#[test]
fn a_failed_download_is_explained_and_spoils_nothing() {
    let folder = Folder::new();
    let run = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_reasonscope"));
        let output = command
            .args(arguments)
            .env("REASONSCOPE_CACHE", folder.path("cache"))
            .env("NO_PROXY", "127.0.0.1")
            .output()
            .unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    let reply = |status, length: usize, sent| {
        [
            format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n")
                .into_bytes(),
            vec![0; sent],
        ]
        .concat()
    };
    folder.write("model.safetensors", "short");
    for (source, cause) in [
        (serve([reply(403, 0, 0)]), "answered 403"),
        (serve([reply(429, 0, 0)]), "too many requests"),
        (serve([reply(200, 9, 9)]), "sent a page in its place"),
        (serve([reply(206, 6_380_672, 9)]), "interrupted"),
        (serve([reply(206, 6_380_672, 6_380_672)]), "piece 1 is damaged"),
        (folder.path("").display().to_string(), "piece 1 is cut short"),
    ] {
        let (code, complaint) = run(&["fetch", "photo", "--from", &source]);
        assert!(code == Some(1) && complaint.contains(cause), "{complaint}");
    }
    // The first piece comes at the second try, so it is the next one that fails.
    let cache = reasonscope_engine::cache::home().unwrap();
    let first = std::fs::read(cache.join("photo-encoder/00-c80c4061.piece")).unwrap();
    let replies =
        [reply(503, 0, 0), [reply(206, first.len(), 0), first].concat(), reply(404, 0, 0)];
    assert!(run(&["fetch", "photo", "--from", &serve(replies)]).1.contains("answered 404"));

    let (code, complaint) = run(&["ask", &sample("cat"), "Is there a cat?", "--model", "photo"]);
    assert!(code == Some(1) && complaint.contains("reasonscope fetch photo"), "{complaint}");
    assert_eq!(run(&["ask", &sample("cat"), "Is there a cube?"]).0, Some(0));
}
