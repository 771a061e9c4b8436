//! One question, in the forms that people type it in.

use fastrand::Rng;

fn reworded(question: &str, swaps: &[(&str, &str)]) -> String {
    let swap = |piece: &str| {
        let word = piece.trim_end_matches([' ', '?', ';']);
        let found = swaps.iter().find(|(from, _)| from.eq_ignore_ascii_case(word));
        found.map_or(piece.to_owned(), |(_, to)| piece.replace(word, to))
    };
    question.split_inclusive(' ').map(swap).collect()
}

/// Makes one slip, anywhere in one word of four letters or more.
fn mistyped(question: &str, random: &mut Rng, slip: fn(&mut Vec<u8>, usize, &mut Rng)) -> String {
    let mut words = Vec::from_iter(question.split([' ', '?', ';']).map(Vec::from));
    let long = Vec::from_iter(words.iter_mut().filter(|word| word.len() >= 4));
    if let Some(word) = random.choice(long) {
        slip(word, random.usize(..word.len()), random);
    }
    String::from_utf8(words.join(&b' ')).unwrap()
}

fn swap_letters(word: &mut Vec<u8>, at: usize, _: &mut Rng) {
    let letter = word.remove(at);
    word.insert(at.abs_diff(1), letter);
}

pub fn forms(question: &str, random: &mut Rng) -> Vec<(&'static str, String)> {
    let contracted = question
        .replace("hat is ", "hat’s ")
        .replace("here is ", "here's ")
        .replace("hat are ", "hat’re ");
    let synonyms = [
        ("cube", "box"),
        ("cubes", "boxes"),
        ("yellow", "gold"),
        ("gray", "silver"),
        ("small", "little"),
        ("large", "huge"),
        ("object", "item"),
    ];
    vec![
        ("upper case", question.to_uppercase()),
        ("odd spacing", format!("\t {}\n", question.replace(' ', " \u{a0} "))),
        ("no punctuation", question.to_lowercase().replace(['?', ';'], "")),
        ("curly quotes", format!("“{question}?!”")),
        ("contractions", contracted),
        ("two sentences", question.replace("; w", ". W").replace("; ", ". ")),
        ("British", reworded(question, &[("color", "colour"), ("gray", "grey")])),
        ("synonyms", reworded(question, &synonyms)),
        ("a letter left out", mistyped(question, random, |word, at, _| drop(word.drain(at..=at)))),
        ("a letter doubled", mistyped(question, random, |word, at, _| word.insert(at, word[at]))),
        ("two letters swapped", mistyped(question, random, swap_letters)),
        (
            "a wrong letter",
            mistyped(question, random, |word, at, random| word[at] = random.lowercase() as u8),
        ),
    ]
}
