//! A sentence as a user types it -> the words and tokens that the models read.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::spelling::{Correction, corrected};
use super::vocabulary::{TOKENS, Token, token, token_among};

/// CLEVR's longest question has 43 words.
pub const MAX_WORDS: usize = 64;
const MAX_CHARACTERS: usize = 2000;

const APOSTROPHES: [char; 7] = ['’', '‘', '`', '´', 'ʼ', '′', '＇'];
/// Soft hyphens and zero-width marks come along with pasted text.
const INVISIBLE: [char; 5] = ['\u{ad}', '\u{200c}', '\u{200d}', '\u{2060}', '\u{feff}'];

/// Some systems type an accent as a character of its own. It must not split its word.
const ACCENTS: std::ops::RangeInclusive<char> = '\u{300}'..='\u{36f}';

/// What a sentence asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Task {
    /// An answer: "What color is the cube?"
    Answer,
    /// The objects that it describes: "the second metal thing from the left".
    Refer,
}

impl Task {
    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        match self {
            Self::Answer => "answer",
            Self::Refer => "refer",
        }
    }

    #[doc(hidden)]
    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Answer, Self::Refer].into_iter().find(|task| task.name() == name)
    }

    /// Tells a question from a referring expression, by its question words and its question mark.
    pub fn of(text: &str) -> Self {
        let Ok(sentence) = Sentence::parse(text) else { return Self::Answer };
        let tokens = sentence.tokens(TOKENS);
        let has = |place: usize, words: &[&str]| {
            words.iter().any(|word| tokens.get(place) == Some(&token(word)))
        };
        let asks = (0..tokens.len()).any(|place| {
            // "The cube which is red" does not ask, and "the color of the cube" does.
            let starts_clause = place > 0 && has(place + 1, &["is", "are", "has"]);
            let names_attribute = has(place, &["color", "size", "material", "shape"])
                || has(place, &["colors", "sizes", "materials"]);
            has(place, &["how", "count"])
                || (place < 3 && has(place, &["describe", "sum", "difference"]))
                || (has(place, &["what", "which"]) && !starts_clause)
                || (place < 2 && names_attribute && has(place + 1, &["of"]))
        });
        let points = (0..3).any(|place| has(place, &["find", "where", "point"]));
        let sounds_asked = text.contains(['?', '？'])
            || has(0, &["is", "are", "do", "can", "there", "more", "fewer"]);
        if asks || (sounds_asked && !points) { Self::Answer } else { Self::Refer }
    }
}

/// A sentence as the models read it.
#[derive(Clone, Debug)]
pub struct Sentence {
    /// In lower case, with contractions spelled out, typos repaired, and without punctuation.
    pub words: Vec<String>,
    /// The words that were typed otherwise.
    pub corrections: Vec<Correction>,
}

impl Sentence {
    /// It is an error if the text has no words, or more than 64.
    pub fn parse(text: &str) -> Result<Self> {
        let (words, corrections) = corrected(&typed_words(text)?);
        ensure!(words.len() <= MAX_WORDS, too_long(MAX_WORDS, "words"));
        Ok(Self { words, corrections })
    }

    /// One token a word, for a model that knows the first `known` tokens.
    #[doc(hidden)]
    pub fn tokens(&self, known: usize) -> Vec<Token> {
        self.words.iter().map(|word| token_among(word, known)).collect()
    }
}

fn too_long(limit: usize, unit: &str) -> String {
    format!("the question is too long: the limit is {limit} {unit}")
}

/// A sentence's words, before typos are repaired.
pub fn typed_words(text: &str) -> Result<Vec<String>> {
    ensure!(text.chars().nth(MAX_CHARACTERS).is_none(), too_long(MAX_CHARACTERS, "characters"));
    let text = text.to_lowercase().replace(APOSTROPHES, "'").replace(INVISIBLE, "");
    let text = text.replace("(s)", "").replace('&', " and ");
    let pieces = text.split(|c: char| !c.is_alphanumeric() && c != '\'' && !ACCENTS.contains(&c));
    let words = pieces.flat_map(|piece| spell_out(piece.trim_matches('\'')));
    let typed = Vec::from_iter(words.filter(|word| !word.is_empty()).map(String::from));
    ensure!(!typed.is_empty(), "the question is empty: it has no words in it");
    ensure!(typed.len() <= MAX_WORDS, too_long(MAX_WORDS, "words"));
    Ok(typed)
}

/// One typed word as up to two plain ones.
fn spell_out(word: &str) -> [&str; 2] {
    if let Some(verb) = word.strip_suffix("n't") {
        return [if verb == "ca" { "can" } else { verb }, "not"];
    }
    match word.split_once('\'') {
        Some((
            subject @ ("what" | "there" | "that" | "it" | "which" | "where" | "who" | "here"),
            "s",
        )) => [subject, "is"],
        Some((subject, "re")) => [subject, "are"],
        Some((subject, "ve")) => [subject, "have"],
        Some((owner, "s")) => [owner, ""],
        _ => match word {
            "whats" | "theres" | "thats" | "wheres" => [&word[..word.len() - 1], "is"],
            "isnt" | "arent" | "doesnt" | "dont" => [&word[..word.len() - 2], "not"],
            "infront" => ["in", "front"],
            "nonmetallic" => ["non", "metallic"],
            _ => [word, ""],
        },
    }
}

#[cfg(test)]
mod tests {
    use super::super::vocabulary::{QUESTION_TOKENS, UNKNOWN};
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
    fn questions_are_told_from_expressions() {
        for question in [
            "how many cubes",
            "color of the big ball",
            "Is the cube red",
            "the ball has what color",
            "The two cubes are the same size?",
            "There is a cube; what is it made of",
            "Describe the scene",
            "more cubes than balls",
        ] {
            assert_eq!(Task::of(question), Task::Answer, "{question}");
        }
        for expression in [
            "The second one of the metal thing(s) from left",
            "red cubes.",
            "the cylinder which is blue",
            "Where is the ball?",
            "Can you find the cube?",
        ] {
            assert_eq!(Task::of(expression), Task::Refer, "{expression}");
        }
    }

    #[test]
    fn empty_and_endless_questions_are_refused() {
        let complaint = |text: &str| Sentence::parse(text).err().unwrap().to_string();
        assert!(complaint(" ?! '' ").contains("no words"));
        assert!(complaint(&"cube ".repeat(MAX_WORDS + 1)).contains("limit is 64"));
        assert_eq!(tokens(&"cube ".repeat(MAX_WORDS)).len(), MAX_WORDS);
    }
}
