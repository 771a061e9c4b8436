//! The photo model's answers. The classifier either gives one outright, or says what is wanted:
//! a number, or a kind of word. That is then read off what the last step selects.

use reasonscope_core::math::{largest, softmax, sort_by_number};
use reasonscope_data::photos::lexicon::terms::Term;
use reasonscope_data::photos::lexicon::{Kind, Word, attribute, plural, spellings};

use super::features::PhotoFeatures;
use super::sites::Site;
use super::words::Words;

const PLAIN: [&str; 10] =
    ["yes", "no", "left", "right", "top", "bottom", "front", "behind", "indoors", "outdoors"];
/// The classes are the plain answers, then a number, then the kinds of word.
const NUMBER: usize = PLAIN.len();
const FIRST_KIND: usize = NUMBER + 1;
pub const CLASSES: usize = FIRST_KIND + Kind::ALL.len();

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
/// "Person" fits everyone best, and is seldom the answer to "who". This comes off its logit.
const VAGUENESS: f32 = 1.5;
/// From a logistic regression on the training photos. A classifier with more freedom learns them by heart.
const COLOR_WORD_WEIGHT: f32 = 1.9;
const COLOR_PIXEL_WEIGHT: f32 = 0.5;
const MOST_COUNTED: usize = 30;
/// Sites with less attention, and kinds that are less likely, are not worth naming.
const NEGLIGIBLE: f32 = 0.02;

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

pub struct AnswerDecoder<'a> {
    pub sites: &'a [Site],
    pub photo: &'a PhotoFeatures,
    pub words: &'a Words,
    /// `[sites]`: how surely the last step selects each.
    pub selection: &'a [f32],
}

/// An answer as it is spelled, with a score or a probability.
type Scored = (String, f32);

impl AnswerDecoder<'_> {
    /// Answers with their probabilities, the likeliest first. `classes` is `[CLASSES]` probabilities.
    pub fn answers(&self, classes: &[f32], text: &[String], terms: &[Term]) -> Vec<Scored> {
        let is_plain = classes[..PLAIN.len()].iter().sum::<f32>() > 0.5;
        let mut answers = match options(text, terms).or_else(|| scale(text)).filter(|_| !is_plain) {
            Some(options) => shares(
                options.into_iter().map(|(spelling, word)| (spelling, self.fit(word))).collect(),
                1.0,
            ),
            None => {
                let plain =
                    PLAIN.iter().zip(classes).map(|(answer, chance)| (answer.to_string(), *chance));
                let numbers =
                    (0..).zip(counts(self.selection)).map(|(count, chance): (usize, _)| {
                        (count.to_string(), chance * classes[NUMBER])
                    });
                let plain = plain.chain(numbers);
                let kinds = Kind::ALL
                    .iter()
                    .zip(&classes[FIRST_KIND..])
                    .filter(|(_, chance)| **chance > NEGLIGIBLE);
                plain
                    .chain(
                        kinds.flat_map(|(&kind, &chance)| {
                            shares(self.names(kind, text, terms), chance)
                        }),
                    )
                    .collect()
            }
        };
        sort_by_number(&mut answers, |(_, score)| -score);
        answers
    }

    fn names(&self, kind: Kind, text: &[String], terms: &[Term]) -> Vec<Scored> {
        // "What animals are these?", but not "What are the men holding?"
        let verb = text
            .iter()
            .position(|word| word == "are" || word == "is")
            .filter(|&verb| text[verb] == "are");
        let asks_for_many = verb.is_some_and(|verb| {
            terms[..verb].iter().any(|term| term.is_thing())
                || matches!(terms.get(verb + 2), Some(Term::Group(_)))
        });
        let spelled = |word: Word| {
            if asks_for_many && kind.has_boxes() {
                plural(&spellings()[word])
            } else {
                spellings()[word].clone()
            }
        };
        let prior = |word: Word| match spellings()[word].as_str() {
            "person" => self.words.prior(word) - VAGUENESS,
            // The everyday colours all start level.
            _ if kind == Kind::Color => self.words.prior(word).min(0.0),
            _ => self.words.prior(word),
        };
        // An answer does not repeat the question.
        let fresh = kind.words().filter(|&word| !terms.contains(&Term::Word(word)));
        fresh.map(|word| (spelled(word), self.fit(word) + prior(word))).collect()
    }

    /// The word's mean logit at the selected sites.
    fn fit(&self, word: Word) -> f32 {
        let fit = |site: &Site| {
            let logit = site.fit(word, self.photo, self.words);
            match Kind::of(word) {
                Kind::Color => {
                    COLOR_WORD_WEIGHT * logit
                        + COLOR_PIXEL_WEIGHT * (site.share_colored(word) + 0.02).ln()
                }
                _ => logit,
            }
        };
        let least = NEGLIGIBLE * largest(self.selection).1;
        let attended =
            || self.sites.iter().zip(self.selection).filter(|(_, selected)| **selected >= least);
        attended().map(|(site, selected)| selected * fit(site)).sum::<f32>()
            / attended().map(|(_, selected)| selected).sum::<f32>()
    }
}

/// The chance of each number of things from 0, if every site counts or not by itself.
fn counts(selection: &[f32]) -> Vec<f32> {
    let mut chances = vec![0.0; MOST_COUNTED + 1];
    chances[0] = 1.0;
    for selected in selection {
        for count in (0..=MOST_COUNTED).rev() {
            let one_fewer = count.checked_sub(1).map_or(0.0, |fewer| chances[fewer]);
            chances[count] += selected.min(1.0) * (one_fewer - chances[count]);
        }
    }
    chances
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

/// A softmax of the scores, that sums to `total`.
fn shares(scored: Vec<Scored>, total: f32) -> Vec<Scored> {
    let (answers, scores): (Vec<_>, Vec<_>) = scored.into_iter().unzip();
    answers.into_iter().zip(softmax(&scores, 1.0).into_iter().map(|share| total * share)).collect()
}

#[cfg(test)]
mod tests {
    use reasonscope_data::photos::lexicon::terms::parse;

    use super::*;

    #[test]
    fn sure_sites_are_counted_and_a_doubtful_one_splits_the_chances() {
        let chances = counts(&[1.0, 0.0, 1.0, 0.4]);
        assert!(
            chances[2] > 0.2 && chances[3] > 0.2 && (chances[2] + chances[3] - 1.0).abs() < 1e-5,
            "{chances:?}"
        );
    }

    #[test]
    fn a_question_may_bring_its_own_answers() {
        let offered = |text| {
            let (sentence, terms) = parse(text).unwrap();
            let offered = options(&sentence.words, &terms).or_else(|| scale(&sentence.words));
            Vec::from_iter(offered.into_iter().flatten().map(|(spelling, _)| spelling))
        };
        assert_eq!(offered("Is this a hot dog or a teddy bear?"), ["hot dog", "teddy bear"]);
        assert_eq!(offered("Is the bench wooden or metal?"), ["wooden", "metal"]);
        assert_eq!(offered("How tall is the tree?"), ["tall", "short"]);
        assert!(offered("What is under the tall tree?").is_empty());
    }
}
