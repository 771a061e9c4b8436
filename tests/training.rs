//! `train`, for a few steps on a few scenes.

pub mod common;

use common::{Folder, numbers, provenance};
use serde_json::json;

fn with_data() -> Folder {
    let folder = Folder::new();
    folder.succeed(&["generate", "--out", "data", "--scenes", "6", "--width", "288"]);
    folder
}

/// Returns the last progress line.
fn train(folder: &Folder, model: &str, out: &str, more: &[&str]) -> String {
    let finished = folder.run(&[&["train", model, "--data", "data", "--out", out], more].concat());
    assert_eq!(finished.code, Some(0), "{}", finished.stderr);
    finished.stderr.lines().rfind(|line| line.starts_with("step ")).unwrap().to_owned()
}

fn figure(progress_line: &str, name: &str) -> f32 {
    let mut figures =
        progress_line.split([',', ':']).filter_map(|part| part.trim().rsplit_once(' '));
    figures.find(|(found, _)| *found == name).unwrap().1.parse().unwrap()
}

#[test]
fn a_resumed_run_ends_with_the_same_weights_as_an_unbroken_one() {
    let folder = with_data();
    for model in ["encoder", "snmn-caps", "mac-caps", "lg-cosatt", "program-generator"] {
        train(&folder, model, "whole", &["--steps", "4"]);
        train(&folder, model, "broken", &["--steps", "4", "--stop-at", "2"]);
        let weights = |run: &str| folder.read(&format!("{run}/{model}.safetensors"));
        assert!(weights("whole") != weights("broken"));
        train(&folder, model, "broken", &["--steps", "4"]);
        assert!(weights("whole") == weights("broken"), "{model}");
    }
}

#[test]
fn weights_record_how_they_were_made_and_can_be_asked() {
    let folder = with_data();
    train(
        &folder,
        "snmn-caps",
        "run",
        &["--steps", "3", "--seed", "5", "--capsules", "16", "--no-hints"],
    );
    let made = provenance(&folder.read("run/snmn-caps.safetensors"));
    assert_eq!(
        [&made["format"], &made["seed"], &made["questions_seen"], &made["recipe"]["steps"]],
        [1, 5, 3 * 128, 3]
    );
    let trace = ask_on_both_backends(&folder, "snmn-caps", "run");
    assert!(trace["confidence"].as_f64().unwrap() < 0.5, "three steps cannot make it sure");
}

/// Checks that the shaders agree with burn on a run's weights, and returns the trace.
fn ask_on_both_backends(folder: &Folder, model: &str, run: &str) -> serde_json::Value {
    let weights = format!("{run}/{model}.safetensors");
    let [cpu, gpu] = ["cpu", "gpu"].map(|backend| {
        let options = ["--model", model, "--weights", &weights, "--backend", backend];
        folder.json(
            &[&["ask", "data/images/scene_000000.png", "Is the big cube red?"], &options[..]]
                .concat(),
        )
    });
    for field in ["/confidence", "/steps/0/capsule_mask", "/steps/1/guidance", "/steps/3/attention"]
    {
        let [cpu, gpu] = [&cpu, &gpu].map(|trace| numbers(trace.pointer(field).unwrap()));
        assert!(cpu.iter().zip(gpu).all(|(cpu, gpu)| (cpu - gpu).abs() < 1e-3), "{run}: {field}");
    }
    gpu
}

#[test]
fn each_ablation_and_size_trains_and_runs_in_the_shaders() {
    let folder = with_data();
    let variant = |model: &str, options: &[&str]| {
        let run = format!("{model}{}", options.concat());
        train(&folder, model, &run, &[&["--steps", "1"], options].concat());
        let file = folder.read(&format!("{run}/{model}.safetensors"));
        let tensors = safetensors::SafeTensors::deserialize(&file).unwrap().names().join(" ");
        (ask_on_both_backends(&folder, model, &run), tensors)
    };
    assert!(!variant("snmn-caps", &["--masked-convolution"]).1.contains("vote_transforms"));
    assert_eq!(variant("snmn-caps", &["--shared-mask"]).1.matches("mask.weight").count(), 1);
    let mask = numbers(
        &variant("mac-caps", &["--hard-mask", "--capsules", "32"]).0["steps"][0]["capsule_mask"],
    );
    assert_eq!((mask.len(), mask.iter().filter(|&&weight| weight == 1.0).count()), (32, 1));
    for (model, steps) in [("mac", 12), ("snmn", 4)] {
        let (trace, _) = variant(model, &["--reasoning-steps", &steps.to_string()]);
        assert_eq!(trace["steps"].as_array().unwrap().len(), steps);
    }
}

#[test]
fn options_that_do_not_fit_the_model_are_refused() {
    let folder = with_data();
    for (options, cause) in [
        (&["mac", "--hard-mask"][..], "mac has no capsules"),
        (&["snmn", "--preset", "paper-t12"], "SNMN with 9"),
        (&["mac-caps", "--capsules", "33"], "2 to 32 capsule types"),
        (&["mac", "--reasoning-steps", "3"], "4 to 12 steps"),
        (&["encoder", "--no-hints"], "none of SNMN's and MAC's options"),
        (&["iep", "--ablation", "c1"], "lg-cosatt and paper-lg-cosatt do"),
    ] {
        folder.fail(&[&["train", "--data", "data", "--out", "run"], options].concat(), cause);
    }
}

#[test]
fn a_later_stage_starts_from_the_given_weights() {
    let folder = with_data();
    folder.write("shipped.safetensors", include_bytes!("../weights/encoder.safetensors"));
    let line = train(&folder, "encoder", "run", &["--steps", "1", "--from", "shipped.safetensors"]);
    assert!(figure(&line, "counts") < 2.0, "{line}");
    let [earlier, later] = ["shipped", "run/encoder"]
        .map(|name| provenance(&folder.read(&format!("{name}.safetensors"))));
    assert_eq!(later["recipe"]["from"]["recipe"], earlier["recipe"]);
}

/// Checks that each loss, after `steps` steps, is under that share of what it began as.
fn assert_learns(model: &str, steps: usize, losses: &[(&str, f32)]) {
    let folder = with_data();
    let up_to = |step: usize| train(&folder, model, "run", &["--stop-at", &step.to_string()]);
    let first = up_to(2);
    // A line gives the means since the last pause.
    up_to(steps);
    let later = up_to(steps + 4);
    for &(loss, share) in losses {
        let [first, later] = [&first, &later].map(|line| figure(line, loss));
        assert!(later < share * first, "{model}, {loss}: {first} -> {later}");
    }
}

#[test]
fn the_encoder_learns_to_count() {
    assert_learns("encoder", 150, &[("counts", 0.8)]);
}

#[test]
fn snmn_learns_answers_and_layouts() {
    assert_learns("snmn-caps", 150, &[("answer", 0.4), ("layout", 0.8)]);
}

#[test]
fn mac_learns_answers_and_gates() {
    assert_learns("mac", 150, &[("answer", 0.4), ("gates", 0.8)]);
}

#[test]
fn lg_nmn_learns_programs_answers_and_selections() {
    assert_learns("program-generator", 40, &[("program", 0.8)]);
    assert_learns("lg-cosatt", 60, &[("answer", 0.7), ("selections", 0.8)]);
}

#[test]
fn each_ablated_engine_trains_and_runs_in_the_shaders() {
    let folder = with_data();
    for ablation in ["C1", "C2", "C3", "C4", "C5"] {
        train(&folder, "lg-cosatt", ablation, &["--steps", "1", "--ablation", ablation]);
        let made = provenance(&folder.read(&format!("{ablation}/lg-cosatt.safetensors")));
        assert_eq!(made["config"]["ablation"], ablation);
        let trace = ask_on_both_backends(&folder, "lg-cosatt", ablation);
        assert_eq!(trace["steps"][0]["guidance"] == json!([]), ablation == "C1");
    }
}

#[test]
fn the_papers_widths_run_in_the_shaders() {
    let folder = with_data();
    for (model, preset) in [("snmn", "t9"), ("snmn-caps", "t9"), ("mac", "t6"), ("mac-caps", "t4")]
    {
        let options = ["--data", "data", "--out", "run", "--stop-at", "0"];
        folder.succeed(
            &[&["train", model, "--preset", &format!("paper-{preset}")], &options[..]].concat(),
        );
        ask_on_both_backends(&folder, model, "run");
    }
}

#[test]
fn reinforce_learns_a_new_wording_from_answers_alone() {
    let folder = with_data();
    folder.write("shipped.safetensors", include_bytes!("../weights/program-generator.safetensors"));
    // Its words suggest counting, and only the answers say that it means all the objects.
    let scenes: serde_json::Value =
        serde_json::from_slice(&folder.read("data/scenes.json")).unwrap();
    let questions = scenes["scenes"].as_array().unwrap().iter().map(|scene| {
        let count = scene["objects"].as_array().unwrap().len();
        json!({"image_filename": scene["image_filename"], "question": "Gleep total?", "answer": count})
    });
    folder.write("answered.json", json!({"questions": Vec::from_iter(questions)}).to_string());
    let reward_at = |step: &str| {
        let reinforce = ["--reinforce", "answered.json", "data/scenes.json"];
        let options =
            [&["--from", "shipped.safetensors", "--stop-at", step], &reinforce[..]].concat();
        figure(&train(&folder, "program-generator", "run", &options), "reward")
    };
    let first = reward_at("5");
    reward_at("60");
    assert!(reward_at("65") > first + 0.1);
}

#[test]
fn a_checkpoint_of_another_run_or_a_damaged_one_is_refused() {
    let folder = with_data();
    let command = ["train", "encoder", "--data", "data", "--out", "run", "--steps", "1"];
    folder.succeed(&command);
    folder.fail(&[&command[..], &["--seed", "2"]].concat(), "made with other options");
    folder.write("run/encoder.checkpoint", &folder.read("run/encoder.checkpoint")[..5000]);
    folder.fail(&command, "damaged");
}

#[cfg(feature = "gpu-training")]
#[test]
fn steps_on_the_gpu_match_the_cpus() {
    let folder = with_data();
    for (model, losses) in [
        ("encoder", ["counts", "anchor", "gradient"]),
        ("snmn-caps", ["answer", "layout", "gradient"]),
        ("mac-caps", ["answer", "gates", "gradient"]),
    ] {
        // Each step is reported alone, and all but the first follow updates made on that device.
        for step in ["1", "2", "3"] {
            let options = |device| ["--rate", "0.03", "--stop-at", step, "--device", device];
            let [cpu, gpu] =
                ["cpu", "gpu"].map(|device| train(&folder, model, device, &options(device)));
            for loss in losses {
                let [cpu, gpu] = [&cpu, &gpu].map(|line| figure(line, loss));
                println!("{model}, step {step}, {loss}: {cpu} on the CPU, {gpu} on the GPU");
                assert!((cpu - gpu).abs() < 2e-3 * cpu.abs());
            }
        }
    }
}
