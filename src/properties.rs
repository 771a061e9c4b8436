//! What must hold for any input. Each test damages good input at random, from a fixed seed.

use std::io::Cursor;

use fastrand::Rng;
use image::imageops::{FilterType, crop_imm, replace, resize};
use image::{ImageFormat, Rgb, RgbImage};
use pollster::block_on;

use crate::classroom::lesson::Lesson;
use crate::classroom::link::Query;
use crate::classroom::scene_code;
use crate::classroom::scenes_file::{self, Scenes};
use crate::engine::{Backend, Engine, TooLong};
use crate::grounding::threshold::Thresholding;
use crate::input::framing::Framing;
use crate::input::picture::Picture;
use crate::input::sentence::{MAX_WORDS, Sentence, Task};
use crate::models::layers::Initializer;
use crate::models::weights::{Provenance, Weights};
use crate::world::bounds::Bounds;
use crate::world::clevr::{QuestionFile, QuestionRecord, program_records};
use crate::world::executor::execute;
use crate::world::grammar::{Family, Question};
use crate::world::random::Random;
use crate::world::render::{render, sketch};
use crate::world::sampler::sample_scene;
use crate::world::scene::Scene;

const SPLINTERS: [&str; 16] = [
    "",
    " ",
    "'",
    "n't",
    "İ",
    "\u{301}",
    "🎲",
    "\n## ",
    "{",
    "%",
    "&q=",
    "-1",
    "0",
    "4294967295",
    "1e39",
    "null",
];

fn damaged(good: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = good.to_vec();
    for _ in 0..random.usize(1..4) {
        // Headers are short, and matter most.
        let reach = if random.bool() { bytes.len().min(200) } else { bytes.len() };
        let at = random.usize(..=reach);
        let stretch = at..bytes.len().min(at + random.usize(..4));
        match random.u8(..10) {
            0 => bytes.truncate(at),
            1..4 => random.fill(&mut bytes[stretch]),
            4..6 => bytes[stretch]
                .iter_mut()
                .filter(|b| b.is_ascii_digit())
                .for_each(|b| *b = random.digit(10) as u8),
            _ => drop(bytes.splice(stretch, random.choice(SPLINTERS).unwrap().bytes())),
        }
    }
    bytes
}

/// Tries `read` on damaged copies. It returns whether it took one, and some but not all must be taken.
fn survives(good: &[u8], copies: usize, read: impl Fn(&[u8]) -> bool) {
    let random = &mut Rng::with_seed(good.len() as u64);
    assert!(read(good));
    let taken = (0..copies).filter(|_| read(&damaged(good, random))).count();
    assert!((1..copies).contains(&taken), "{taken} of {copies}");
}

fn text_survives(good: &str, copies: usize, read: impl Fn(&str) -> bool) {
    survives(good.as_bytes(), copies, |bytes| read(&String::from_utf8_lossy(bytes)));
}

fn scene(seed: u64) -> Scene {
    sample_scene(seed as usize % 8 + 3, &mut Random::new(seed, 0))
}

#[test]
fn any_text_gives_plain_words_or_an_error() {
    text_survives("What’s teh left-most redcube that isn't a cylnder?", 3000, |text| {
        Task::of(text);
        let Ok(Sentence { words, corrections }) = Sentence::parse(text) else { return false };
        assert!((1..=MAX_WORDS).contains(&words.len()), "{text:?}");
        assert!(
            words.iter().all(|word| !word.is_empty() && !word.contains(char::is_whitespace)),
            "{text:?}"
        );
        assert!(
            corrections.iter().all(|correction| words[correction.word] != correction.typed),
            "{text:?}"
        );
        true
    });
}

#[test]
fn any_image_file_gives_the_encoders_input_or_an_error() {
    use ImageFormat::*;
    for format in [Png, Jpeg, WebP, Gif, Bmp] {
        let mut file = Cursor::new(Vec::new());
        render(&scene(1), 48).write_to(&mut file, format).unwrap();
        survives(file.get_ref(), 250, |bytes| {
            let Ok(picture) = Picture::decode(bytes) else { return false };
            Framing::candidates(&picture)
                .into_iter()
                .all(|way| way.cut_out(&picture).dimensions() == (240, 160))
        });
    }
}

#[test]
fn any_scenes_questions_weights_or_lesson_file_opens_or_gives_an_error() {
    text_survives(&scenes_file::write(&scene(2)), 2000, |text| {
        Scenes::read(text).and_then(|scenes| scenes.first()).map(|scene| sketch(&scene, 6)).is_ok()
    });
    let (scene, random) = (scene(3), &mut Random::new(3, 0));
    let questions =
        Vec::from_iter((0..3).map(|_| record(&Question::draw(&scene, &Family::MIX, random))));
    let file = serde_json::to_string(&QuestionFile { info: ().into(), questions }).unwrap();
    text_survives(&file, 3000, |text| {
        let run = |record: &QuestionRecord| {
            record.program().map(|program| program.map(|p| execute(&p, &scene))).is_ok()
        };
        serde_json::from_str::<QuestionFile>(text).is_ok_and(|file| file.questions.iter().all(run))
    });
    let layer = || Initializer::new(1, &burn::prelude::Device::flex()).linear(4, 3, 1.0);
    survives(&Weights::of(&layer(), Provenance::default()).to_bytes().unwrap(), 2000, |bytes| {
        Weights::from_bytes(bytes).and_then(|weights| weights.load_into(layer())).is_ok()
    });
    text_survives(include_str!("../public/lessons/programs.md"), 1000, |text| {
        Lesson::parse(text).is_ok()
    });
}

#[test]
fn any_link_gives_an_error_or_a_state_that_its_own_link_restores() {
    let rest = "q=Is+it+red%3F&model=iep&off=3&cover=1.2.30.40&drop=2&force=2.410.162&edit=2.blue&step=4\
        &alpha=7.5&lesson=capsules&page=3&mode=embed&hide=models";
    for scene in ["2".to_owned(), format!("made.{}", scene_code::encode(&scene(4)))] {
        text_survives(&format!("scene={scene}&{rest}"), 2000, |query| {
            let Ok(link) = Query::new(query).link(None) else { return false };
            assert!(Query::new(&link.query()).link(None).unwrap() == link, "{query}");
            true
        });
    }
}

fn record(question: &Question) -> QuestionRecord {
    QuestionRecord {
        question_index: None,
        image_index: 0,
        image_filename: String::new(),
        question: question.wording.text(),
        answer: question.answer.to_string(),
        program: program_records(&question.program),
        template_filename: None,
    }
}

#[test]
fn generated_programs_execute_to_their_stated_answers_after_a_trip_through_a_file() {
    for seed in 0..1000 {
        let scene = scene(seed);
        let written = record(&Question::draw(&scene, &Family::MIX, &mut Random::new(seed, 1)));
        let read: QuestionRecord =
            serde_json::from_value(serde_json::to_value(written).unwrap()).unwrap();
        let outcome = execute(&read.program().unwrap().unwrap(), &scene).unwrap();
        assert_eq!(outcome.answer.to_string(), read.answer, "{}", read.question);
        assert_eq!(Sentence::parse(&read.question).unwrap().corrections, []);
    }
}

/// A scene that is cropped, stretched and set off-centre on a plain ground, down to a single pixel.
fn mistreated(scene: &Scene, random: &mut Rng) -> Picture {
    let mut side = || [random.u32(1..4), random.u32(40..500)][random.usize(..6).min(1)];
    let [width, height, across, down] = [(); 4].map(|()| side());
    let part =
        crop_imm(&render(scene, 150), random.u32(..40), random.u32(..30), 130, 90).to_image();
    let mut canvas = RgbImage::from_pixel(width, height, Rgb([random.u8(..); 3]));
    replace(
        &mut canvas,
        &resize(&part, across, down, FilterType::Triangle),
        random.i64(-20..40),
        random.i64(-20..40),
    );
    Picture(canvas)
}

#[test]
fn attention_sums_to_one_and_boxes_stay_inside_the_image() {
    let random = &mut Rng::with_seed(6);
    for model in ["snmn-caps", "mac", "lg-cosatt"] {
        let engine = block_on(Engine::new(model, Backend::Cpu)).unwrap();
        for _ in 0..16 {
            let scene = scene(random.u64(..1000));
            let picture = mistreated(&scene, random);
            let sight = block_on(engine.see(&picture)).unwrap();
            let text = Question::draw(&scene, &Family::MIX, &mut Random::new(random.u64(..), 0))
                .wording
                .text();
            let text =
                String::from_utf8_lossy(&damaged(text.as_bytes(), random)).into_owned() + " thing";
            let snapped = match block_on(engine.ask(&sight, &text)) {
                Err(error) if error.is::<TooLong>() => continue,
                trace => trace.unwrap(),
            };
            let mut thresholded = snapped.clone();
            Thresholding { alpha: 1.0, threshold: 0.2 }
                .redraw_boxes(&mut thresholded, sight.view.framing);

            for step in &snapped.steps {
                assert_eq!(step.word_attention.len(), snapped.words.len());
                for weights in [&step.word_attention, &step.attention.concat()] {
                    assert!((weights.iter().sum::<f32>() - 1.0).abs() < 1e-3, "{model}: {text}");
                }
            }
            let of_steps = [&snapped, &thresholded]
                .into_iter()
                .flat_map(|trace| &trace.steps)
                .flat_map(|step| &step.boxes);
            let [columns, rows] = picture.size();
            for &Bounds([x, y, width, height]) in of_steps.chain(&snapped.objects) {
                assert!(width > 0 && height > 0 && x + width <= columns && y + height <= rows);
            }
        }
    }
}
