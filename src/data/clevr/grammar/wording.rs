//! A sentence whose words know which node of its program they express.

use reasonscope_core::random::Random;

use super::nouns::Writer;
use crate::clevr::program::Program;
use crate::clevr::symbols::Symbol;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Clevr,
    RefPlus,
    Casual,
}

pub struct Wording {
    /// The words and punctuation, each with its node as an index into [`Program::nodes`].
    pieces: Vec<(&'static str, Option<usize>)>,
    is_question: bool,
    /// For a sentence from a pattern: the symbols that write its program, each with the place of
    /// its most telling word.
    pub transcript: Option<Vec<(Option<usize>, Symbol)>>,
}

impl Wording {
    pub(super) fn of(program: &Program, style: Style, random: &mut Random) -> Self {
        let (casual, ref_plus) = (style == Style::Casual, style == Style::RefPlus);
        let mut writer = Writer { random, casual, ref_plus, introduced: None, words: Vec::new() };
        let is_question = program.function.answers();
        if is_question {
            writer.question(program)
        } else {
            writer.expression(program)
        }
        let nodes = program.nodes();
        let index_of = |node: &Program| nodes.iter().position(|other| std::ptr::eq(*other, node));
        let pieces = writer.words.into_iter().map(|(word, node)| (word, node.and_then(index_of)));
        Self { pieces: pieces.collect(), is_question, transcript: None }
    }

    pub(super) fn of_pattern(
        pieces: Vec<(&'static str, Option<usize>)>,
        transcript: Vec<(Option<usize>, Symbol)>,
    ) -> Self {
        Self { pieces, is_question: true, transcript: Some(transcript) }
    }

    /// The words as the tokeniser would split them, with their nodes.
    pub fn words(&self) -> impl Iterator<Item = (&'static str, Option<usize>)> {
        self.pieces.iter().copied().filter(|(piece, _)| !is_punctuation(piece))
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for (piece, _) in &self.pieces {
            if text.ends_with(" a") && piece.starts_with(['a', 'e', 'i', 'o']) && *piece != "one" {
                text.push('n');
            }
            text.push_str(if text.is_empty() || is_punctuation(piece) { "" } else { " " });
            text.push_str(piece);
        }
        text[..1].make_ascii_uppercase();
        text + if self.is_question { "?" } else { "" }
    }
}

pub(super) fn is_punctuation(piece: &str) -> bool {
    matches!(piece, ";" | "," | "(s)")
}
