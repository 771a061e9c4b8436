//! What the program generator should do with a made-up sentence: which word to attend to at each
//! step, and which symbol to name.

use std::sync::LazyLock;

use reasonscope_core::input::vocabulary::{Token, token};
use reasonscope_core::random::Random;
use reasonscope_data::clevr::program::{Function, Program};
use reasonscope_data::clevr::syllabus::Syllabus;
use reasonscope_data::clevr::symbols::Symbol;

use super::likelihood::Parsed;
use super::parse::Choice;
use crate::lg_nmn::training::utterances::Utterance;
use crate::training::word_dropout::with_word_dropout;

pub fn transcribe(utterance: &Utterance, syllabus: Syllabus, random: &mut Random) -> Parsed {
    let words: Vec<_> = utterance.wording.words().collect();
    let mut transcriber =
        Transcriber { nodes: utterance.program.nodes(), words: &words, steps: Vec::new() };
    match &utterance.wording.transcript {
        Some(steps) => transcriber.steps.clone_from(steps),
        None => transcriber.write(&utterance.program),
    }

    // Word dropout moves the words, and spares those that a step attends to.
    let is_attended =
        |place: &usize| transcriber.steps.iter().any(|(word, _)| word == &Some(*place));
    let tagged =
        words.iter().enumerate().map(|(place, word)| (word.0, Some(place).filter(is_attended)));
    let (tokens, places): (Vec<_>, Vec<_>) =
        with_word_dropout(tagged, syllabus.tokens(), Option::is_none, random).into_iter().unzip();
    let mut word = 0;
    let choices = transcriber.steps.iter().map(|&(place, symbol)| {
        // `scene` has no word. It stays on the last one.
        word = places.iter().position(|moved| place.is_some() && *moved == place).unwrap_or(word);
        Choice::new(word, symbol)
    });
    Parsed { task: utterance.task(), choices: choices.collect(), tokens }
}

struct Transcriber<'a> {
    nodes: Vec<&'a Program>,
    words: &'a [(&'static str, Option<usize>)],
    steps: Vec<(Option<usize>, Symbol)>,
}

impl Transcriber<'_> {
    fn write(&mut self, root: &Program) {
        let symbol = match root.function {
            function if !function.answers() => return self.describe(root),
            Function::All(value) if root.inputs[0].function == Function::Unique => {
                Symbol::Is(value)
            }
            Function::Commonest(_) if root.inputs[0].function == Function::Union => {
                Symbol::WhichOfTwo
            }
            function => Symbol::Apply(function),
        };
        self.steps.push((self.key_word(root), symbol));
        root.inputs.iter().for_each(|input| self.describe(input));
    }

    fn describe(&mut self, mut node: &Program) {
        use Function::*;
        let (start, mut nearest) = (self.steps.len(), None);
        loop {
            match node.function {
                Unique | Count | Query(_) => {}
                Nearest => nearest = Some(node),
                Ordinal(rank, side) => {
                    let places = self.places_of(node);
                    let symbols = match self.words[places[0]].0 {
                        "last" => [Symbol::Last, Symbol::From(side.opposite())],
                        _ => [Symbol::Rank(rank), Symbol::From(side)],
                    };
                    self.steps.extend(places.into_iter().map(Some).zip(symbols));
                }
                Filter(_) | Exclude(_) | Visible(_) | Extreme(_) => {
                    self.steps.push((self.key_word(node), Symbol::Apply(node.function)));
                }
                _ => break,
            }
            node = &node.inputs[node.inputs.len() - 1];
        }
        self.steps[start..].sort_by_key(|(word, _)| *word);
        let source = nearest.unwrap_or(node);
        self.steps.push((self.key_word(source), Symbol::Apply(source.function)));
        let operands = if nearest.is_some() { &source.inputs[..1] } else { &source.inputs };
        operands.iter().for_each(|operand| self.describe(operand));
    }

    fn places_of(&self, node: &Program) -> Vec<usize> {
        let index = self.nodes.iter().position(|other| std::ptr::eq(*other, node));
        (0..self.words.len()).filter(|&place| self.words[place].1 == index).collect()
    }

    /// Of a node's words: its argument, else a telling one, else the first that is not mere glue.
    fn key_word(&self, node: &Program) -> Option<usize> {
        static TELLING: LazyLock<[Token; 6]> =
            LazyLock::new(|| ["made", "big", "same", "greater", "more", "as"].map(token));
        static GLUE: LazyLock<[Token; 5]> =
            LazyLock::new(|| ["the", "to", "on", "in", "very"].map(token));
        let argument: Vec<Token> = node.function.argument().into_iter().map(token).collect();
        self.places_of(node).into_iter().min_by_key(|&place| {
            let word = token(self.words[place].0);
            (!argument.contains(&word), !TELLING.contains(&word), GLUE.contains(&word))
        })
    }
}

#[cfg(test)]
mod tests {
    use reasonscope_core::input::vocabulary::{UNKNOWN, is_filler};
    use reasonscope_data::clevr::executor::{execute, select};
    use reasonscope_data::clevr::sampler::sample_scene;

    use super::*;
    use crate::lg_nmn::generator::parse::Parse;
    use reasonscope_data::clevr::symbols::{SYMBOLS, build};

    #[test]
    fn a_transcript_fills_its_slots_and_builds_a_program_that_means_the_same() {
        let mut random = Random::new(4, 0);
        for scene in (1..=10).map(|count| sample_scene(count, &mut random)).collect::<Vec<_>>() {
            for _ in 0..600 {
                let utterance = Utterance::draw(&scene, Syllabus::Everyday, &mut random);
                let (text, program) = (utterance.wording.text(), &utterance.program);
                assert!(
                    utterance
                        .wording
                        .words()
                        .all(|(word, _)| token(word) != UNKNOWN || is_filler(word)),
                    "{text}"
                );
                assert!(!reasonscope_data::clevr::grammar::is_held_out(program), "{text}");
                let Parsed { task, choices, .. } =
                    transcribe(&utterance, Syllabus::Everyday, &mut random);
                let mut parse = Parse::new(task);
                choices.iter().for_each(|&choice| parse.choose(choice));
                assert_eq!(parse.slot(), None, "{text}");
                let built =
                    build(&Vec::from_iter(choices.iter().map(|c| SYMBOLS[c.symbol]))).program;
                assert_eq!(execute(&built, &scene), execute(program, &scene), "{text}");
                assert_eq!(select(&built, &scene), select(program, &scene), "{text}");
            }
        }
    }
}
