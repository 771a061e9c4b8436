//! A sentence as a user types it -> the words and tokens that the models read.

use anyhow::{Result, ensure};

use super::vocabulary::{Token, UNKNOWN, token};

/// CLEVR's longest question has 43 words.
pub const MAX_WORDS: usize = 64;

/// Some systems type an accent as a character of its own. It must not split its word.
const ACCENTS: std::ops::RangeInclusive<char> = '\u{300}'..='\u{36f}';

pub struct Sentence {
    /// In lower case, with contractions spelled out and without punctuation.
    pub words: Vec<String>,
}

impl Sentence {
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.to_lowercase().replace(['’', '‘', '`', '´'], "'").replace("(s)", "");
        let pieces =
            text.split(|c: char| !c.is_alphanumeric() && c != '\'' && !ACCENTS.contains(&c));
        let words = pieces.flat_map(|piece| spell_out(piece.trim_matches('\'')));
        let words: Vec<String> =
            words.filter(|word| !word.is_empty()).take(MAX_WORDS + 1).map(String::from).collect();
        ensure!(!words.is_empty(), "the question is empty: it has no words in it");
        ensure!(
            words.len() <= MAX_WORDS,
            "the question is too long: the limit is {MAX_WORDS} words"
        );
        Ok(Self { words })
    }

    /// One token a word, for a model that knows the first `known` tokens.
    pub fn tokens(&self, known: usize) -> Vec<Token> {
        let tokens = self.words.iter().map(|word| token(word));
        tokens.map(|token| if token < known { token } else { UNKNOWN }).collect()
    }
}

/// One typed word as up to two plain ones.
fn spell_out(word: &str) -> [&str; 2] {
    if let Some(verb) = word.strip_suffix("n't") {
        return [if verb == "ca" { "can" } else { verb }, "not"];
    }
    match word.split_once('\'') {
        Some((subject @ ("what" | "there" | "that" | "it"), "s")) => [subject, "is"],
        Some((subject, "re")) => [subject, "are"],
        Some((owner, "s")) => [owner, ""],
        _ => match word {
            "whats" => ["what", "is"],
            "isnt" => ["is", "not"],
            "arent" => ["are", "not"],
            "infront" => ["in", "front"],
            "nonmetallic" => ["non", "metallic"],
            _ => [word, ""],
        },
    }
}

#[cfg(test)]
mod tests {
    use super::super::vocabulary::QUESTION_TOKENS;
    use super::*;

    fn tokens(text: &str) -> Vec<Token> {
        Sentence::parse(text).unwrap().tokens(QUESTION_TOKENS)
    }

    #[test]
    fn typing_habits_do_not_change_the_tokens() {
        let clean = tokens("There is a gray cube that is not metal; what is its color?");
        assert!(!clean.contains(&UNKNOWN));
        for typed in [
            "there is a gray cube that is not metal what is its color",
            "  THERE IS A GRAY  CUBE\tTHAT IS NOT METAL.\u{a0}WHAT IS ITS COLOR ??",
            "“There’s a grey box that isn’t shiny. What's its colour?”",
        ] {
            assert_eq!(tokens(typed), clean, "{typed}");
        }
    }

    #[test]
    fn words_that_a_model_never_learned_are_unknown() {
        assert_eq!(tokens("second giraffe(s) 立方体 sphe\u{300}re"), [UNKNOWN; 4]);
    }

    #[test]
    fn empty_and_endless_questions_are_refused() {
        let complaint = |text: &str| Sentence::parse(text).err().unwrap().to_string();
        assert!(complaint(" ?! '' ").contains("no words"));
        assert!(complaint(&"cube ".repeat(MAX_WORDS + 1)).contains("limit is 64"));
        assert_eq!(tokens(&"cube ".repeat(MAX_WORDS)).len(), MAX_WORDS);
    }
}
