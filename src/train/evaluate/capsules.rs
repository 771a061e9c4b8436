//! What a model's capsule types respond to, and which of them each word asks for.

use anyhow::Result;
use glam::Vec2;
use reasonscope_core::input::sentence::Task;
use reasonscope_core::input::vocabulary::token;
use reasonscope_data::clevr::attributes::{Attribute, Value};
use reasonscope_data::clevr::formats::QuestionRecord;
use reasonscope_engine::EncodedImage;
use reasonscope_models::weights::CapsuleProfile;

use super::candidate::{Candidate, KnownScene};
use super::report::Report;

const FLOOR: &str = "floor";
const RELATIONS: [&str; 4] = ["left", "right", "front", "behind"];

/// None for a model that does no routing.
pub fn profile(
    candidate: Candidate,
    questions: &[QuestionRecord],
) -> Result<Option<CapsuleProfile>> {
    let scenes = candidate.set.scenes()?;
    let names = scenes.iter().map(|scene| (scene.image_filename.as_str(), ()));
    let activations = candidate.take(names, |image, (), report| {
        add_activations(&image.encoded, image.known()?, report);
        Ok(())
    })?;
    let types = (0..).take_while(|kind| activations.has(&measure(FLOOR, *kind))).count();
    if types == 0 {
        return Ok(None);
    }

    let words =
        [&Value::ALL.map(Value::name)[..], &RELATIONS, &Attribute::ALL.map(Attribute::name)]
            .concat();
    let items = questions.iter().map(|question| (question.image_filename.as_str(), question));
    let masks = candidate.take(items, |image, question, report| {
        let attempt =
            candidate.attempt(&image.encoded, (&question.question, Task::Answer), None)?;
        let Some((trace, _)) = attempt else { return Ok(()) };
        for (place, typed) in trace.words.iter().enumerate() {
            let Some(word) = words.iter().find(|word| token(word) == token(typed)) else {
                continue;
            };
            for step in &trace.steps {
                for (kind, weight) in step.capsule_mask.iter().enumerate() {
                    report.add(&measure(word, kind), step.word_attention[place] * weight, 1);
                }
            }
        }
        Ok(())
    })?;

    let row = |report: &Report, name: &str| {
        Vec::from_iter((0..types).map(|kind| report.percent(&measure(name, kind))))
    };
    let rounded = |row: Vec<f64>, whole: f64| {
        row.iter().map(|part| ((1e3 * part / whole).round() / 1e3) as f32).collect()
    };
    let things = Value::ALL.map(Value::name).into_iter().chain([FLOOR]);
    // A mask sums to one, so a row's total is the attention that its word got.
    let mask = |word: &&str| {
        let (row, total) = (row(&masks, word), row(&masks, word).iter().sum());
        (total > 0.0).then(|| ((*word).to_owned(), rounded(row, total)))
    };
    Ok(Some(CapsuleProfile {
        activations: things
            .map(|name| (name.to_owned(), rounded(row(&activations, name), 100.0)))
            .collect(),
        masks: words.iter().filter_map(mask).collect(),
        scenes: scenes.len(),
    }))
}

fn measure(name: &str, kind: usize) -> String {
    format!("{name} {kind}")
}

/// An object stands for the cell under the middle of its box. The floor is every cell that no box touches.
fn add_activations(
    encoded: &EncodedImage,
    KnownScene { scene, boxes }: &KnownScene,
    report: &mut Report,
) {
    let (state, Some(routing)) = (&encoded.state, &encoded.state.routing) else { return };
    let sides = Vec2::new(state.grid.columns as f32, state.grid.rows as f32);
    let place = |pixel: Vec2| {
        (state.framing.share_of(pixel) * sides).clamp(Vec2::ZERO, sides - 1.0).as_uvec2()
    };
    let mut add = |name: &str, cell: usize| {
        for (kind, &activation) in
            routing.at(cell, routing.iterations - 1).activations.iter().enumerate()
        {
            report.add(&measure(name, kind), activation, 1);
        }
    };
    for (object, bounds) in scene.objects.iter().zip(boxes) {
        let [column, row] = place(bounds.middle()).to_array().map(|index| index as usize);
        object.values.iter().for_each(|value| add(value.name(), row * state.grid.columns + column));
    }
    for cell in 0..state.grid.cells() {
        let own =
            glam::uvec2((cell % state.grid.columns) as u32, (cell / state.grid.columns) as u32);
        let mut spans = boxes.iter().map(|bounds| bounds.corners().map(place));
        if !spans.any(|[from, to]| own.cmpge(from).all() && own.cmple(to).all()) {
            add(FLOOR, cell);
        }
    }
}
