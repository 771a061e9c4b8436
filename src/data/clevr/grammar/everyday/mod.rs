//! The questions that visitors type, drawn from the files in `patterns/`.

mod fairness;
mod rules;
#[cfg(test)]
mod tests;
mod writer;

use reasonscope_core::input::sentence::MAX_WORDS;
use reasonscope_core::random::Random;

use self::fairness::{is_hard_to_guess, is_sensible};
use self::rules::{RULES, Rules, UNSEEN_RULES};
use self::writer::{Phrase, Writer};
use super::held_out::is_held_out;
use super::pattern::Piece;
use super::queries::Question;
use super::wording::{Wording, is_punctuation};
use crate::clevr::attributes::Attribute;
use crate::clevr::executor::execute;
use crate::clevr::parsed_query::MAX_MODULES;
use crate::clevr::program::{Function, Program};
use crate::clevr::scene::Scene;
use crate::clevr::symbols::{Built, build};

/// The kinds that have wording for tests alone.
#[rustfmt::skip]
pub const TESTED_KINDS: [&str; 13] = [
    "a-or-b", "numbers", "bigger-smaller", "closer-farther", "both-neither", "different-values",
    "part-of-picture", "exceptions", "between-two", "nearest-farthest", "most-least",
    "sums-differences", "absent-things",
];

const QUESTION_TRIES: usize = 16;
/// How often a question has an opening, and how often a closing: "hi", "in this picture".
const FRAME_CHANCE: f32 = 0.12;
/// How often it is terse, and then loses each of these words half of the time.
const TERSE_CHANCE: f32 = 0.15;
const SPARE_WORDS: [&str; 7] = ["the", "a", "is", "are", "of", "that", "do"];

/// A question for training. None if the scene does not lend itself to the pattern that was drawn.
pub fn draw(scene: &Scene, random: &mut Random) -> Option<Question> {
    let kinds = &RULES["kind"];
    let kind = Piece::names(&kinds.lines[random.pick_place(&kinds.weights)].pattern)[0];
    draw_kind(&RULES, kind, true, scene, random)
}

/// One of the [`TESTED_KINDS`], in wording that nothing trains on.
pub fn draw_unseen(kind: &str, scene: &Scene, random: &mut Random) -> Option<Question> {
    draw_kind(&UNSEEN_RULES, kind, false, scene, random)
}

/// Whether the patterns give another meaning to a sentence that the families' grammar wrote. "What
/// colour are the balls?" asks for every colour, and not for the commonest.
pub fn is_superseded(program: &Program, wording: &Wording) -> bool {
    use Function::*;
    let words = Vec::from_iter(wording.words().map(|(word, _)| word));
    let subject =
        program.inputs.first().map_or(Scene, |it| it.inputs.first().unwrap_or(it).function);
    wording.transcript.is_none()
        && match program.function {
            _ if words.contains(&"hidden") => true,
            Commonest(_) => true,
            Exist => words.starts_with(&["is", "the"]),
            Count => program.inputs[0].function == Scene && words.contains(&"shapes"),
            Query(Attribute::Shape) if !words[..2].contains(&"shape") => {
                words[0] == "which" || (matches!(subject, Relate(_)) && !words.contains(&"shape"))
            }
            _ => false,
        }
}

fn draw_kind(
    rules: &'static Rules,
    kind: &str,
    is_varied: bool,
    scene: &Scene,
    random: &mut Random,
) -> Option<Question> {
    // The line and a yes-or-no answer are settled first, so that rejections cannot skew them.
    let mut writer = Writer::new(rules, scene, random);
    let (line, truth) = (writer.pick(kind), writer.random.chance(0.5));
    let frame = |writer: &mut Writer, rule: &str| {
        (is_varied && writer.random.chance(FRAME_CHANCE)).then(|| writer.phrase(rule));
    };
    frame(&mut writer, "opening");
    let start = writer.words.len();
    let (phrase, built, answer) = (0..QUESTION_TRIES).find_map(|_| {
        writer.words.truncate(start);
        let phrase = writer.line(line)?;
        let built = build(&phrase.symbols());
        let (program, outcome) = (&built.program, execute(&built.program, scene)?);
        let is_kept = is_hard_to_guess(program.function, outcome, truth, writer.random)
            && is_sensible(program, scene)
            && !is_held_out(program);
        is_kept.then_some((phrase, built, outcome.answer))
    })?;
    frame(&mut writer, "closing");

    let is_terse = is_varied && writer.random.chance(TERSE_CHANCE);
    let fits = writer.words.len() <= MAX_WORDS && built.sources.len() <= MAX_MODULES;
    let wording = wording(writer, &phrase, &built, is_terse);
    fits.then_some(Question { program: built.program, answer, wording })
}

fn wording(
    Writer { words, random, .. }: Writer,
    phrase: &Phrase,
    built: &Built,
    is_terse: bool,
) -> Wording {
    let nodes = built.program.nodes();
    // A symbol can write several nodes. Its words belong to the relation among them, or else the last.
    let node_of = |id: usize| {
        let place = phrase.marks.iter().position(|mark| mark.id == id)?;
        let written = || (0..nodes.len()).filter(|&node| built.sources[node].contains(&place));
        written()
            .find(|&node| matches!(nodes[node].function, Function::Relate(_)))
            .or(written().next_back())
    };
    let is_key = |at: usize| phrase.marks.iter().any(|mark| mark.key == Some(at));
    let is_lost = |at: &usize| is_terse && SPARE_WORDS.contains(&words[*at].0) && !is_key(*at);
    let kept = Vec::from_iter((0..words.len()).filter(|at| !is_lost(at) || random.chance(0.5)));
    let place_of = |key: usize| {
        kept.iter().filter(|&&at| !is_punctuation(words[at].0)).position(|&at| at == key)
    };
    Wording::of_pattern(
        kept.iter().map(|&at| (words[at].0, words[at].1.and_then(node_of))).collect(),
        phrase.marks.iter().map(|mark| mark.key.and_then(place_of)).zip(phrase.symbols()).collect(),
    )
}
