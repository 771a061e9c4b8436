//! What an answer may be. The classifier either gives one outright, or says what is wanted: a number, or a
//! kind of word. A question may also bring its own answers.

use reasonscope_data::photos::lexicon::terms::Term;
use reasonscope_data::photos::lexicon::{Kind, Word, attribute, plural, spellings};

pub const PLAIN: [&str; 10] =
    ["yes", "no", "left", "right", "top", "bottom", "front", "behind", "indoors", "outdoors"];
pub const NO: usize = 1;
pub const SIDES: std::ops::Range<usize> = 2..6;
/// The classes are the plain answers, then a number, then the kinds of word.
pub const NUMBER: usize = PLAIN.len();
pub const FIRST_KIND: usize = NUMBER + 1;
pub const CLASSES: usize = FIRST_KIND + Kind::ALL.len();
pub const MOST_COUNTED: usize = 30;

/// What "how big" and the like choose between.
const SCALES: [(&[&str], &[&str]); 10] = [
    (&["size", "big", "large"], &["large", "small"]),
    (&["height", "tall"], &["tall", "short"]),
    (&["length", "long"], &["long", "short"]),
    (&["old"], &["young", "old"]),
    (&["wide", "width"], &["wide", "narrow"]),
    (&["thick"], &["thick", "thin"]),
    (&["hard"], &["hard", "soft"]),
    (&["clean"], &["clean", "dirty"]),
    (&["shape"], &["round", "square", "rectangular", "triangular"]),
    (&["pattern"], &["striped", "checkered", "floral", "dotted"]),
];

/// The class that leads to an answer, if any does.
#[cfg(feature = "train")]
pub fn class_of(answer: &str, is_about_a_thing: bool) -> Option<usize> {
    use reasonscope_data::photos::lexicon;

    if answer.parse::<usize>().is_ok() {
        return Some(NUMBER);
    }
    let word = if is_about_a_thing {
        lexicon::thing(answer).or(attribute(answer))
    } else {
        attribute(answer).or(lexicon::thing(answer))
    };
    PLAIN
        .iter()
        .position(|plain| *plain == answer)
        .or(word.map(|word| FIRST_KIND + Kind::of(word) as usize))
}

/// The answers that a question offers, each as it is spelled.
pub fn offered(text: &[String], terms: &[Term]) -> Option<Vec<(String, Word)>> {
    options(text, terms).or_else(|| scale(text))
}

/// The words on either side of "or", as they were typed.
fn options(text: &[String], terms: &[Term]) -> Option<Vec<(String, Word)>> {
    let or = text.iter().position(|word| word == "or")?;
    let places = [
        (0..or).rfind(|&at| terms[at].word().is_some())?,
        (or..terms.len()).find(|&at| terms[at].word().is_some())?,
    ];
    let option = |at: usize| {
        let differs = |other: &usize| terms[*other] != terms[at];
        let run = (0..at).rfind(differs).map_or(0, |before| before + 1)
            ..(at..terms.len()).find(differs).unwrap_or(terms.len());
        Some((text[run].join(" "), terms[at].word()?))
    };
    places
        .into_iter()
        .map(option)
        .collect::<Option<_>>()
        .filter(|_| terms[places[0]] != terms[places[1]])
}

fn scale(text: &[String]) -> Option<Vec<(String, Word)>> {
    let asks = |word: &&str| {
        let is_noun = attribute(word).is_none();
        text.windows(2).any(|pair| pair[1] == *word && (is_noun || pair[0] == "how"))
    };
    let (_, options) = SCALES.iter().find(|(asking, _)| asking.iter().any(asks))?;
    options.iter().map(|option| Some((option.to_string(), attribute(option)?))).collect()
}

/// "What animals are these?", but not "What are the men holding?"
pub fn asks_for_many(text: &[String], terms: &[Term]) -> bool {
    let verb = text.iter().position(|word| word == "are" || word == "is");
    verb.filter(|&verb| text[verb] == "are").is_some_and(|verb| {
        terms[..verb].iter().any(|term| term.is_thing())
            || matches!(terms.get(verb + 2), Some(Term::Group(_)))
    })
}

pub fn spelled(word: Word, is_plural: bool) -> String {
    let spelling = &spellings()[word];
    if is_plural && Kind::of(word).has_boxes() { plural(spelling) } else { spelling.clone() }
}

#[cfg(test)]
mod tests {
    use reasonscope_data::photos::lexicon::terms::parse;

    use super::*;

    #[test]
    fn a_question_may_bring_its_own_answers() {
        let offered = |text| {
            let (sentence, terms) = parse(text).unwrap();
            let offered = offered(&sentence.words, &terms);
            Vec::from_iter(offered.into_iter().flatten().map(|(spelling, _)| spelling))
        };
        assert_eq!(offered("Is this a hot dog or a teddy bear?"), ["hot dog", "teddy bear"]);
        assert_eq!(offered("Is the bench wooden or metal?"), ["wooden", "metal"]);
        assert_eq!(offered("How tall is the tree?"), ["tall", "short"]);
        assert!(offered("What is under the tall tree?").is_empty());
    }
}
