//! Weights that `train` wrote, loaded through the library and the command line.

pub mod common;

use common::Folder;
use pollster::block_on;
use reasonscope::{Backend, Checkpoint, Engine, Picture};

const IMAGE: &str = "data/images/scene_000000.png";

/// One step of each run, with these arguments.
fn trained(runs: &[&[&str]]) -> Folder {
    let folder = Folder::new();
    folder.succeed(&["generate", "--out", "data", "--scenes", "3", "--width", "288"]);
    for run in runs {
        folder.succeed(
            &[&["train", "--data", "data", "--out", "run", "--steps", "1"], *run].concat(),
        );
    }
    folder
}

fn checkpoint(folder: &Folder, name: &str) -> Checkpoint {
    let file = format!("run/{name}.safetensors");
    Checkpoint::from_bytes(&file, &folder.read(&file)).unwrap()
}

fn load(checkpoints: &[Checkpoint]) -> anyhow::Result<Engine> {
    block_on(Engine::from_checkpoints(checkpoints, Backend::Cpu))
}

#[test]
fn two_checkpoints_of_one_architecture_answer_side_by_side() {
    let folder = trained(&[&["snmn-caps", "--capsules", "4"]]);
    let checkpoints =
        [Checkpoint::built_in("snmn-caps").unwrap(), checkpoint(&folder, "snmn-caps")];
    let engines = checkpoints.map(|checkpoint| load(&[checkpoint]).unwrap());
    let picture = Picture::decode(&folder.read(IMAGE)).unwrap();
    let images = engines.each_ref().map(|engine| block_on(engine.see(&picture)).unwrap());

    let ask = |engine: usize, image: usize| {
        block_on(engines[engine].ask(&images[image], "How many cubes?"))
    };
    let [shipped, untrained] = [0, 1].map(|own| ask(own, own).unwrap());
    assert!(shipped.confidence > 0.9 && untrained.confidence < 0.5);
    assert_eq!(
        ask(0, 1).unwrap_err().to_string(),
        "another checkpoint of snmn-caps saw this image"
    );
}

#[test]
fn a_checkpoint_says_what_it_is_and_what_supervised_it() {
    let folder = trained(&[&["mac-caps", "--capsules", "4", "--no-hints"]]);
    let own = checkpoint(&folder, "mac-caps");
    assert_eq!(own.architecture(), "mac-caps");
    assert!(own.configuration().contains(r#""types":4"#), "{}", own.configuration());
    assert_eq!(own.encoder().unwrap(), "encoder (seed 1, 10000 steps)");
    assert_eq!(own.supervision(), ["answers"]);
    let stored = common::provenance(&folder.read("run/mac-caps.safetensors"));
    assert_eq!(stored["supervision"], serde_json::json!(["answers"]));

    let built_in = |name| Checkpoint::built_in(name).unwrap();
    assert!(built_in("mac-caps").supervision().contains(&"each step's gates".to_owned()));
    assert_eq!(built_in("photo").encoder().unwrap(), "owl-vit-8-bit");
    assert_eq!(built_in("encoder").encoder(), None);
}

#[test]
fn a_model_reads_only_the_encoder_that_it_was_trained_on() {
    let folder =
        trained(&[&["encoder", "--seed", "9"], &["snmn", "--encoder", "run/encoder.safetensors"]]);
    let [encoder, model] = ["encoder", "snmn"].map(|name| checkpoint(&folder, name));
    assert!(load(&[model.clone(), encoder.clone()]).is_ok());

    let refusal = load(&[model]).err().unwrap().to_string();
    for named in [
        "run/snmn.safetensors",
        "encoder (seed 9, 1 steps)",
        "the built-in encoder (seed 1, 10000 steps)",
    ] {
        assert!(refusal.contains(named), "{refusal}");
    }
    assert!(load(&[encoder]).err().unwrap().to_string().contains("exactly one"));

    let own_encoder = ["--weights", "run/encoder.safetensors", "--backend", "cpu"];
    for model in ["snmn-caps", "iep"] {
        let ask = ["ask", IMAGE, "Is it red?", "--model", model];
        folder.fail(&[&ask[..], &own_encoder].concat(), "and not run/encoder.safetensors");
    }
    // An encoder can still be measured alone, before any model has been trained on it.
    let eval = ["eval", "--scenes", "data/scenes.json", "--images", "data/images"];
    let report = folder.json(&[&eval[..], &own_encoder].concat());
    assert_eq!(common::percent(&report, "every count right"), 0.0);
}
