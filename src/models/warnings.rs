//! Reasons to doubt an answer that lie in the sentence. None of them changes the answer.

use reasonscope_core::input::sentence::Task;
use reasonscope_core::input::vocabulary::{is_filler, is_small_word, token};
use reasonscope_core::trace::{Trace, Warning};
use reasonscope_data::clevr::attributes::{Attribute, Value};
use reasonscope_data::clevr::reading;
use reasonscope_data::clevr::syllabus::Syllabus;

/// The kind of warning that a question is of none of CLEVR's nine families.
pub const OUTSIDE_CLEVR: &str = "outside-clevr";
const SURE_ANSWER: f32 = 0.8;

/// From a finished trace, whose warnings are not looked at.
pub fn about_sentence(trace: &Trace, syllabus: Syllabus) -> Vec<Warning> {
    let unknown =
        trace.unknown_words.iter().map(|&word| &trace.words[word]).filter(|word| !is_filler(word));
    let unknown = unknown.map(|word| about_unknown_word(word));
    let unsure = (trace.confidence < SURE_ANSWER).then(unsure);
    unique(
        (untaught(trace, syllabus).or_else(|| out_of_scope(trace, syllabus)))
            .into_iter()
            .chain(unknown)
            .chain(about_corrections(trace))
            .chain(unsure),
    )
}

pub fn about_unknown_word(word: &str) -> Warning {
    Warning::new(
        "unknown-word",
        format!("The model does not know “{word}”, and answered without it."),
    )
}

pub fn about_corrections(trace: &Trace) -> impl Iterator<Item = Warning> {
    let corrected = trace.corrections.chunk_by(|a, b| a.typed == b.typed && a.word + 1 == b.word);
    corrected.filter_map(|parts| {
        let meant = Vec::from_iter(parts.iter().map(|part| trace.words[part.word].as_str()));
        let message = format!("The model read “{}” as “{}”.", parts[0].typed, meant.join(" "));
        (!meant.iter().all(|word| is_small_word(word)))
            .then(|| Warning::new("corrected-word", message))
    })
}

pub fn unsure() -> Warning {
    Warning::new("low-confidence", "The model is unsure of this answer.")
}

pub fn unique(all: impl IntoIterator<Item = Warning>) -> Vec<Warning> {
    let mut warnings = Vec::new();
    for warning in all {
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    warnings
}

/// The checker's parse decides only whether to warn.
fn untaught(trace: &Trace, syllabus: Syllabus) -> Option<Warning> {
    reading::untaught(&trace.words.join(" "), trace.task, syllabus).map(never_taught)
}

pub fn never_taught(topic: &str) -> Warning {
    Warning::new("unfamiliar-question", format!("The model was never taught {topic}."))
}

/// A model always picks one of its answers, even if the sentence asks for none of them.
fn out_of_scope(trace: &Trace, syllabus: Syllabus) -> Option<Warning> {
    let words = &trace.words;
    if words.iter().filter(|word| ["what", "how"].contains(&word.as_str())).count() > 1 {
        return Some(Warning::new(
            "several-questions",
            "This reads like several questions. Ask one at a time.",
        ));
    }
    let has = |spellings: &[&str]| trace.has_word(spellings);
    let is_everyday = !syllabus.is_clevr();
    let names_something = has(&Value::ALL.map(Value::name))
        || has(&["larger", "largest", "smaller", "smallest", "shapes"])
        || (is_everyday && has(&["colors", "sizes", "materials", "cone", "orange", "wood"]))
        || (is_everyday
            && has(&[
                "picture", "see", "here", "this", "there", "middle", "left", "right", "front",
                "back", "closest", "farthest",
            ]))
        || has(&["thing", "anything", "everything", "one", "color", "shape", "size", "material"]);
    let opens_with =
        |spellings: &[&str]| spellings.iter().any(|word| token(word) == token(&words[0]));
    let asks_for_it = match Value::from_name(&trace.answer).map(Value::attribute) {
        _ if trace.task == Task::Refer => true,
        Some(_) if has(&["or"]) && (is_everyday || has(&[&trace.answer])) => true,
        Some(_) if opens_with(&["is", "are", "do"]) && !has(&["what", "which", "how"]) => false,
        Some(Attribute::Size) => has(&["size", "sizes", "how"]),
        Some(Attribute::Color) => has(&["color", "colors"]),
        Some(Attribute::Material) => has(&["material", "materials", "made"]),
        // "What is the red thing?"
        Some(Attribute::Shape) => {
            has(&["shape", "shapes"]) || (has(&["what", "which"]) && !opens_with_attribute(words))
        }
        None if ["yes", "no"].contains(&trace.answer.as_str()) => {
            !opens_with(&["what", "which", "how", "where"])
                && (is_everyday || has(&["is", "are", "do", "have", "any", "there", "can"]))
        }
        None if trace.answer.parse::<usize>().is_ok() => {
            has(&["many", "number"])
                || (is_everyday && has(&["plus", "minus", "sum", "difference", "total", "take"]))
        }
        None => has(&[
            "what",
            "which",
            "where",
            "describe",
            "or",
            "colors",
            "sizes",
            "materials",
            "and",
        ]),
    };
    let message = "The model cannot answer this. It counts cubes, spheres and cylinders, compares them, \
        and gives their color, size, material or shape.";
    (!names_something || !asks_for_it).then(|| Warning::new("unfamiliar-question", message))
}

/// "What color …", "What is the size …"
fn opens_with_attribute(words: &[String]) -> bool {
    let attributes = Attribute::ALL.map(|attribute| token(attribute.name()));
    words.iter().take(4).any(|word| attributes.contains(&token(word)))
}
