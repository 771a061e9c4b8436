//! What must hold for any input. Most tests here damage a valid input, since random bytes would
//! seldom get past a file's header. The seed is fixed, so a failure repeats.

use std::cell::Cell;
use std::io::Cursor;

use image::imageops::{FilterType, crop_imm, replace, resize};
use image::{ImageFormat, Rgb, RgbImage};
use pollster::block_on;
use proptest::collection::vec;
use proptest::prelude::{Just, Strategy, any, prop_oneof};
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::boxes::threshold::Thresholding;
use reasonscope_core::input::framing::Framing;
use reasonscope_core::input::picture::Picture;
use reasonscope_core::input::sentence::{MAX_WORDS, Sentence, Task};
use reasonscope_core::random::Random;
use reasonscope_data::clevr::executor::execute;
use reasonscope_data::clevr::formats::{QuestionFile, QuestionRecord, program_records};
use reasonscope_data::clevr::grammar::{Family, Question};
use reasonscope_data::clevr::parsed_query::TooLong;
use reasonscope_data::clevr::render::{render, sketch};
use reasonscope_data::clevr::sampler::sample_scene;
use reasonscope_data::clevr::scene::Scene;
use reasonscope_data::clevr::scene_code;
use reasonscope_engine::{Backend, Engine};
use reasonscope_models::weights::{Provenance, Weights};

use crate::lessons::format::Lesson;
use crate::state::link::Query;
use crate::state::scenes_file::{self, Scenes};

/// Fragments that parsers tend to trip over.
#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "", " ", "'", "n't", "İ", "\u{301}", "🎲", "\n## ", "{", "%", "&q=", "-1", "0", "4294967295",
    "1e39", "null",
];
/// Half of all damage falls within this many bytes of the start, where headers are.
const HEADER_BYTES: usize = 200;

/// `property` fails by panicking. proptest then shrinks the input, and prints it.
fn for_all<S: Strategy>(cases: u32, inputs: S, property: impl Fn(S::Value)) {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let rng = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    let test = |input| {
        property(input);
        Ok(())
    };
    TestRunner::new_with_rng(config, rng).run(&inputs, test).unwrap();
}

#[derive(Clone, Debug)]
enum Change {
    Truncate,
    Overwrite(Vec<u8>),
    /// Only digits are overwritten, so that a text file stays well formed.
    OverwriteDigits(Vec<u8>),
    /// Replaces this many bytes.
    Splice(usize, &'static str),
}

/// One to three changes, each with its place and whether that is in the header.
#[derive(Clone, Debug)]
struct Damage(Vec<(Index, bool, Change)>);

fn damage() -> impl Strategy<Value = Damage> {
    let change = prop_oneof![
        1 => Just(Change::Truncate),
        3 => vec(any::<u8>(), 1..4).prop_map(Change::Overwrite),
        2 => vec(b'0'..=b'9', 1..4).prop_map(Change::OverwriteDigits),
        4 => (0..4_usize, select(AWKWARD)).prop_map(|(count, text)| Change::Splice(count, text)),
    ];
    vec((any::<Index>(), any::<bool>(), change), 1..4).prop_map(Damage)
}

impl Damage {
    fn done_to(&self, valid: &[u8]) -> Vec<u8> {
        let mut bytes = valid.to_vec();
        for (place, is_in_header, change) in &self.0 {
            let reach = if *is_in_header { bytes.len().min(HEADER_BYTES) } else { bytes.len() };
            let at = place.index(reach + 1);
            match change {
                Change::Truncate => bytes.truncate(at),
                Change::Overwrite(new) => {
                    bytes[at..].iter_mut().zip(new).for_each(|(old, new)| *old = *new)
                }
                Change::OverwriteDigits(new) => (bytes[at..].iter_mut().zip(new))
                    .filter(|(old, _)| old.is_ascii_digit())
                    .for_each(|(old, new)| *old = *new),
                Change::Splice(count, text) => {
                    drop(bytes.splice(at..bytes.len().min(at + count), text.bytes()))
                }
            }
        }
        bytes
    }
}

/// Tries `read` on damaged copies. It returns whether it accepted one, and it must accept some but
/// not all: otherwise the damage tests nothing.
fn survives(valid: &[u8], copies: u32, read: impl Fn(&[u8]) -> bool) {
    assert!(read(valid));
    let accepted = Cell::new(0);
    for_all(copies, damage(), |damage| {
        accepted.set(accepted.get() + u32::from(read(&damage.done_to(valid))));
    });
    assert!((1..copies).contains(&accepted.get()), "{} of {copies}", accepted.get());
}

fn text_survives(valid: &str, copies: u32, read: impl Fn(&str) -> bool) {
    survives(valid.as_bytes(), copies, |bytes| read(&String::from_utf8_lossy(bytes)));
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
    let table = Weights::of_table("test", vec![0.5; 12], 3, Provenance::default());
    survives(&table.to_bytes().unwrap(), 2000, |bytes| {
        Weights::from_bytes(bytes).and_then(|weights| weights.table("test")).is_ok()
    });
    text_survives(include_str!("../../../public/lessons/programs.md"), 1000, |text| {
        Lesson::parse(text).is_ok()
    });
}

#[test]
fn any_link_gives_an_error_or_a_state_that_its_own_link_restores() {
    let rest = "q=Is+it+red%3F&model=iep&off=3&cover=1.2.30.40&drop=2&force=2.410.162&edit=2.blue&g=1&guide=red+cubes&step=4\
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
        id: None,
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
    for_all(1000, 0..1_000_000_u64, |seed| {
        let scene = scene(seed);
        let written = record(&Question::draw(&scene, &Family::MIX, &mut Random::new(seed, 1)));
        let read: QuestionRecord =
            serde_json::from_value(serde_json::to_value(written).unwrap()).unwrap();
        let outcome = execute(&read.program().unwrap().unwrap(), &scene).unwrap();
        assert_eq!(outcome.answer.to_string(), read.answer, "{}", read.question);
        assert_eq!(Sentence::parse(&read.question).unwrap().corrections, []);
    });
}

/// How a scene is cropped, stretched and set off-centre on a plain ground, down to a single pixel.
#[derive(Clone, Debug)]
struct Distortion {
    crop_corner: (u32, u32),
    stretched_size: (u32, u32),
    ground_size: (u32, u32),
    ground_level: u8,
    offset: (i64, i64),
}

fn distortion() -> impl Strategy<Value = Distortion> {
    let side = || prop_oneof![1 => 1..4_u32, 5 => 40..500_u32];
    let (corner, offset) = ((0..40_u32, 0..30_u32), (-20..40_i64, -20..40_i64));
    (corner, (side(), side()), (side(), side()), any::<u8>(), offset).prop_map(
        |(crop_corner, stretched_size, ground_size, ground_level, offset)| Distortion {
            crop_corner,
            stretched_size,
            ground_size,
            ground_level,
            offset,
        },
    )
}

impl Distortion {
    fn picture_of(&self, scene: &Scene) -> Picture {
        let ((left, top), (across, down)) = (self.crop_corner, self.stretched_size);
        let part = crop_imm(&render(scene, 150), left, top, 130, 90).to_image();
        let ((width, height), (x, y)) = (self.ground_size, self.offset);
        let mut ground = RgbImage::from_pixel(width, height, Rgb([self.ground_level; 3]));
        replace(&mut ground, &resize(&part, across, down, FilterType::Triangle), x, y);
        Picture(ground)
    }
}

#[test]
fn attention_sums_to_one_and_boxes_stay_inside_the_image() {
    let engines = ["snmn-caps", "mac", "lg-cosatt"]
        .map(|model| block_on(Engine::new(model, Backend::Cpu)).unwrap());
    let inputs = (0..engines.len(), 0..1_000_000_u64, distortion(), damage());
    for_all(48, inputs, |(model, seed, distortion, damage)| {
        let (engine, scene) = (&engines[model], scene(seed));
        let picture = distortion.picture_of(&scene);
        let encoded = block_on(engine.see(&picture)).unwrap();
        let text = Question::draw(&scene, &Family::MIX, &mut Random::new(seed, 1)).wording.text();
        let text =
            String::from_utf8_lossy(&damage.done_to(text.as_bytes())).into_owned() + " thing";
        let snapped = match block_on(engine.ask(&encoded, &text)) {
            Err(error) if error.is::<TooLong>() => return,
            trace => trace.unwrap(),
        };
        let mut thresholded = snapped.clone();
        Thresholding { alpha: 1.0, threshold: 0.2 }
            .redraw_boxes(&mut thresholded, encoded.state.framing);

        for step in &snapped.steps {
            assert_eq!(step.word_attention.len(), snapped.words.len());
            for weights in [&step.word_attention, &step.attention.concat()] {
                assert!((weights.iter().sum::<f32>() - 1.0).abs() < 1e-3, "{text}");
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
    });
}
