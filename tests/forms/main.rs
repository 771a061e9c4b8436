//! Images and sentences as people bring them get the same answer as clean ones, or a warning.

#[path = "../common/mod.rs"]
pub mod common;
mod images;
mod sentences;

use std::collections::BTreeMap;
use std::path::Path;

use common::{Folder, GALLERY};
use image::{DynamicImage, ImageFormat, Rgb, RgbImage};
use images::encoded;
use pollster::block_on;
use rayon::prelude::*;
use reasonscope::{Backend, Engine, Picture, Sight, Trace};

const CUBE_QUESTION: &str = "What color is the cube to the right of the red cylinder?";

struct Model(Engine);

impl Model {
    fn new() -> Self {
        Self(block_on(Engine::new("snmn-caps", Backend::Cpu)).unwrap())
    }

    fn see(&self, file: &[u8]) -> Sight {
        block_on(self.0.see(&Picture::decode(file).unwrap())).unwrap()
    }

    fn ask(&self, sight: &Sight, question: &str) -> Trace {
        block_on(self.0.ask(sight, question)).unwrap()
    }
}

fn gallery_image() -> RgbImage {
    let folder = Folder::new();
    folder.succeed(&["render", GALLERY, "--out", "."]);
    image::open(folder.path("gallery_1.png")).unwrap().into_rgb8()
}

fn warnings(trace: &Trace) -> Vec<&str> {
    trace.warnings.iter().map(|warning| warning.kind.as_str()).collect()
}

#[test]
fn every_image_form_gives_the_answer_and_a_box_in_its_own_pixels() {
    let model = Model::new();
    for form in images::forms(&gallery_image(), &[1, 2, 3, 4, 5, 6, 7, 8]) {
        let trace = model.ask(&model.see(&form.file), CUBE_QUESTION);
        assert_eq!((&trace.answer[..], warnings(&trace)), ("yellow", vec![]), "{}", form.name);
        let ([x, y, width, height], [left, top, across, down]) = (trace.boxes[0].0, form.scene);
        let middle = [(x + width / 2 - left) * 480 / across, (y + height / 2 - top) * 320 / down];
        assert!(
            middle[0].abs_diff(410) < 8 && middle[1].abs_diff(164) < 8,
            "{}: {middle:?}",
            form.name
        );
    }
}

#[test]
fn fifty_megapixels_give_the_same_answer() {
    let (model, image) = (Model::new(), gallery_image());
    let huge = RgbImage::from_fn(480 * 18, 320 * 18, |x, y| image[(x / 18, y / 18)]);
    let trace = model.ask(&model.see(&encoded(huge, ImageFormat::Bmp)), CUBE_QUESTION);
    assert_eq!((&trace.answer[..], trace.frame), ("yellow", [0, 0, 8640, 5760]));
}

#[test]
fn images_from_outside_the_world_are_flagged() {
    let (model, scene) = (Model::new(), DynamicImage::from(gallery_image()));
    let drawing = |ground: u8| {
        let is_disc = |x: u32, y: u32| x.abs_diff(200).pow(2) + y.abs_diff(150).pow(2) < 1600;
        RgbImage::from_fn(480, 320, |x, y| {
            Rgb(if is_disc(x, y) { [180, 40, 40] } else { [ground; 3] })
        })
        .into()
    };
    let noise = RgbImage::from_fn(60, 40, |x, y| {
        Rgb([0, 1, 2].map(|c| fastrand::Rng::with_seed((x * 999 + y * 3 + c).into()).u8(..)))
    });
    for (image, kind) in [
        (drawing(255), "unfamiliar-image"),
        (drawing(120), "unfamiliar-image"),
        (RgbImage::from_pixel(480, 320, Rgb([120; 3])).into(), "unfamiliar-image"),
        (RgbImage::new(1, 1).into(), "unfamiliar-image"),
        (noise.into(), "unfamiliar-image"),
        (scene.to_luma8().into(), "no-color"),
        (scene.thumbnail(90, 60), "small-image"),
    ] {
        let image: DynamicImage = image;
        let trace =
            model.ask(&model.see(&encoded(image, ImageFormat::Png)), "How many things are there?");
        assert!(warnings(&trace).contains(&kind), "{kind}: {:?}", warnings(&trace));
    }
}

#[test]
fn files_that_cannot_be_read_are_named_with_a_way_out() {
    let (folder, image) = (Folder::new(), gallery_image());
    let jpeg = encoded(image.clone(), ImageFormat::Jpeg);
    let mut bomb = encoded(image, ImageFormat::Bmp);
    bomb[18..26].copy_from_slice(&[20_000_u32.to_le_bytes(); 2].concat());
    for (contents, cause) in [
        (
            &b"\0\0\0\x18ftypheic\0\0\0\0mif1heic\0\0\0\0"[..],
            "HEIC photo, which cannot be read; export it as JPEG",
        ),
        (b"II*\0\x08\0\0\0\0\0\0\0\0\0\0\0", "TIF file cannot be read; save it as PNG"),
        (b"%PDF-1.7\n", "PDF file"),
        (&jpeg[..jpeg.len() * 2 / 3], "cut short"),
        (&bomb, "limits are 64 megapixels"),
    ] {
        folder.write("photo.JPG", contents);
        folder.fail(&["ask", "photo.JPG", "Is there a cube?", "--backend", "cpu"], cause);
    }
    // It takes no room, and reading it would take a terabyte.
    std::fs::File::create(folder.path("endless")).unwrap().set_len(1 << 40).unwrap();
    folder.fail(&["ask", "endless", "Is there a cube?", "--backend", "cpu"], "over 300 MB");
    folder.fail(&["render", "endless", "--out", "."], "over 1000 MB");
}

#[test]
fn sentences_are_corrected_or_flagged() {
    let model = Model::new();
    let sight = model.see(&encoded(gallery_image(), ImageFormat::Png));
    for (text, answer, kinds) in [
        ("hi, please tell me: what’s teh colour of teh right-most box??", Some("yellow"), &[][..]),
        ("What color is the cylnder?", Some("red"), &["corrected-word"]),
        ("How many black things are there?", Some("0"), &[]),
        ("How many edible things are there?", None, &["unknown-word"]),
        ("What color is the cube?", None, &["not-one-object"]),
        ("Who is this?", None, &["unknown-word"]),
        ("What is this?", Some("three spheres, two cubes and a cylinder"), &[]),
        ("Where is the cylinder?", Some("at the back right"), &[]),
        ("What color is the second cube from the left?", None, &["unfamiliar-question"]),
        ("How many cubes are there? What color is the cylinder?", None, &["several-questions"]),
    ] {
        let trace = model.ask(&sight, text);
        let mut warnings = warnings(&trace);
        warnings.retain(|kind| *kind != "low-confidence");
        assert_eq!(warnings, kinds, "{text}");
        assert!(answer.is_none_or(|answer| answer == trace.answer), "{text}");
    }
    let trace = model.ask(&sight, "Is teh giraffe red?");
    assert_eq!((trace.corrections[0].word, &trace.corrections[0].typed[..]), (1, "teh"));
    assert_eq!((&trace.words[1][..], &trace.unknown_words[..]), ("the", &[2][..]));
}

/// Every tenth file of a folder in the check set, or with `REASONSCOPE_THOROUGH` every file.
fn check_set_files(folder: &str) -> Vec<(String, Vec<u8>)> {
    let folder = Path::new(&std::env::var("REASONSCOPE_CHECK_SET").unwrap()).join(folder);
    let mut names =
        Vec::from_iter(folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name()));
    names.sort();
    let stride = if std::env::var_os("REASONSCOPE_THOROUGH").is_some() { 1 } else { 10 };
    let read = |name: std::ffi::OsString| {
        (name.display().to_string(), std::fs::read(folder.join(name)).unwrap())
    };
    names.into_iter().step_by(stride).map(read).collect()
}

#[test]
#[ignore = "needs the check set"]
fn forms_agree_with_clean_input_on_original_images() {
    let path = std::env::var("REASONSCOPE_CHECK_SET").unwrap() + "/clevr/questions.json";
    let file: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let model = Model::new();
    let try_image = |(index, (name, png)): (usize, (String, Vec<u8>))| {
        let own =
            file["questions"].as_array().unwrap().iter().filter(|q| q["image_filename"] == name);
        let (clean, random) = (model.see(&png), &mut fastrand::Rng::with_seed(index as u64));
        let forms = images::forms(
            &image::load_from_memory(&png).unwrap().into_rgb8(),
            &[index as u8 % 8 + 1],
        );
        let sights =
            Vec::from_iter(forms.into_iter().map(|form| (form.name, model.see(&form.file))));
        let mut results = Vec::new();
        for question in own.map(|record| record["question"].as_str().unwrap()) {
            let expected = model.ask(&clean, question);
            for (form, sight) in &sights {
                results.push((
                    (93, form.clone()),
                    model.ask(sight, question).answer == expected.answer,
                ));
            }
            for (form, text) in sentences::forms(question, random) {
                results.push((
                    (98, form.to_owned()),
                    model.ask(&clean, &text).answer == expected.answer,
                ));
            }
        }
        results
    };
    let results: Vec<_> = check_set_files("clevr/images")
        .into_par_iter()
        .enumerate()
        .flat_map_iter(try_image)
        .collect();
    let mut by_form: BTreeMap<_, Vec<bool>> = BTreeMap::new();
    results.into_iter().for_each(|(form, agrees)| by_form.entry(form).or_default().push(agrees));
    let short = Vec::from_iter(
        by_form
            .into_iter()
            .filter(|((floor, form), agreements)| {
                let percent = 100.0 * agreements.iter().filter(|agrees| **agrees).count() as f64
                    / agreements.len() as f64;
                println!("{form:<28} {percent:.1}% of {}", agreements.len());
                percent < f64::from(*floor)
            })
            .map(|(form, _)| form),
    );
    assert_eq!(short, []);
}

#[test]
#[ignore = "needs the check set"]
fn photographs_are_unfamiliar_and_original_images_are_not() {
    let model = Model::new();
    let share_flagged = |folders: &[&str]| {
        let files = Vec::from_iter(folders.iter().flat_map(|folder| check_set_files(folder)));
        let is_flagged = |file: &[u8]| {
            warnings(&model.ask(&model.see(file), "How many things?")).contains(&"unfamiliar-image")
        };
        let flagged = files.par_iter().filter(|(_, file)| is_flagged(file)).count();
        println!("{folders:?}: {flagged} of {} are unfamiliar", files.len());
        flagged as f64 / files.len() as f64
    };
    assert!(share_flagged(&["photos/gqa/images", "photos/coco/images"]) >= 0.95);
    assert!(share_flagged(&["clevr/images"]) <= 0.02);
}
