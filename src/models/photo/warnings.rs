//! Reasons to doubt an answer about a photo. None of them changes the answer.

use reasonscope_core::input::sentence::Task;
use reasonscope_core::trace::{Trace, Warning};
use reasonscope_data::photos::lexicon::{Kind, attribute};

use super::conclusion::{ActingStep, Conclusion};
use crate::warnings::{about_corrections, about_unknown_word, unique, unsure};

const OUT_OF_SCOPE: &str = "The model cannot answer this. It finds everyday things, counts and names them, \
    and says where they are, what color they have and what they are made of.";
const READING: &str =
    "say says said written write writes read reads spell spelled time brand logo title price";
const KNOWLEDGE: &str = "why when whose breed species country language year age cost costs worth weigh \
    weighs calories famous healthy healthier edible safe dangerous feel feels feeling mood taste tastes";
/// Besides the lexicon's activities, these are actions.
const ACTIONS: &str = "doing eating eat eats playing play watching looking pulling feeding";

/// What the question needs and the model lacks, if anything.
fn beyond_it(trace: &Trace, conclusion: &Conclusion) -> Option<&'static str> {
    let Conclusion { text, terms, .. } = conclusion;
    let has = |words| conclusion.has(words);
    let has_phrase = |phrase: [&str; 2]| text.windows(2).any(|pair| pair == phrase);
    let is_activity = |word| Kind::of(word) == Kind::Activity;
    // In "Is the sleeping cat black?", the action only helps to find the cat.
    let checks = |step: &ActingStep| {
        let is_state = |word| is_activity(word) || Kind::of(word) == Kind::Quality;
        let is_search = step.reads.iter().any(|term| term.is_thing());
        !is_search && step.reads.iter().filter_map(|term| term.word()).any(is_state)
    };
    let is_about_action = match trace.answer.as_str() {
        "yes" | "no" => has(ACTIONS) || conclusion.steps.last().is_some_and(checks),
        answer => attribute(answer).is_some_and(is_activity),
    };
    let names_something = terms.iter().any(|term| term.is_thing() || term.word().is_some())
        || has("what which where weather describe indoors outdoors");
    let asks_identity = text.len() == 3 && has_phrase(["who", "is"]) && has("this that it he she");

    if has(READING) {
        Some("The model cannot read, or tell the time.")
    } else if has(KNOWLEDGE)
        || asks_identity
        || has_phrase(["how", "much"])
        || has_phrase(["how", "old"])
        || has("name") && has("his her s")
    {
        Some(
            "This needs knowledge. The model sees only what kinds of thing there are, and recognises no one.",
        )
    } else if is_about_action {
        Some(
            "The model cannot see actions, moods or states. It guesses them from what things there are.",
        )
    } else {
        (!names_something).then_some(OUT_OF_SCOPE)
    }
}

/// From a finished trace. An answer is doubted if its confidence is under `sure`.
pub fn about(trace: &Trace, conclusion: &Conclusion, sure: f32) -> Vec<Warning> {
    let lack = beyond_it(trace, conclusion);
    let mut warnings = Vec::from_iter(lack.map(|lack| Warning::new("unfamiliar-question", lack)));
    warnings.extend(trace.unknown_words.iter().map(|&word| about_unknown_word(&trace.words[word])));
    warnings.extend(about_corrections(trace));

    // The model picks the best fit for "the zebra", however poor that is.
    let takes_for_granted = trace.task == Task::Answer
        && !["no", "0"].contains(&&*trace.answer)
        && !conclusion.has("or");
    let mut start = 0;
    for run in conclusion.terms.chunk_by(|a, b| a == b) {
        let typed = trace.words[start..start + run.len()].join(" ");
        start += run.len();
        let is_sought = |step: &ActingStep| step.superlative < 0.5 && step.reads.contains(&run[0]);
        let thing = run[0].word().filter(|_| !conclusion.steps.iter().any(is_sought));
        let thing = thing.filter(|&word| Kind::of(word).has_boxes());
        if takes_for_granted && thing.is_some_and(|word| !conclusion.photo.has(word)) {
            warnings.push(Warning::new(
                "not-one-object",
                format!(
                    "The model finds no “{typed}” here, so the answer is about something else."
                ),
            ));
        }
    }
    match trace.task {
        Task::Refer => warnings.extend(
            trace
                .boxes
                .is_empty()
                .then(|| Warning::new("no-match", "Nothing in the photo matches the expression.")),
        ),
        _ => warnings.extend((trace.confidence < sure).then(unsure)),
    }
    unique(warnings)
}
