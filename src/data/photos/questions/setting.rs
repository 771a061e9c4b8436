//! Questions about the photo as a whole that bring their own answers: "Is it indoors or outdoors?"

use super::draft::{Draft, PatternAndAnswer, yes_or_no};
use crate::photos::lexicon::{Kind, spellings};

/// No annotation says where a photo was taken, so these things stand for it.
const INDOORS: [&str; 12] = [
    "floor",
    "ceiling",
    "bed",
    "couch",
    "cabinet",
    "sink",
    "toilet",
    "desk",
    "lamp",
    "shelf",
    "oven",
    "television",
];
const OUTDOORS: [&str; 12] = [
    "sky", "grass", "tree", "road", "street", "field", "snow", "cloud", "building", "sidewalk",
    "car", "mountain",
];
const IT: &str = "{is it|is it|is this|is {this|the} {scene|photo|picture}|was {it|this|the photo|this picture} taken}";

impl Draft<'_> {
    pub fn setting(&mut self) -> Option<PatternAndAnswer> {
        let (pattern, answer) = match self.random.chance(0.6) {
            true => self.indoors_or_outdoors(),
            false => self.place_or_weather(),
        }?;
        Some((self.step(&pattern, Vec::new(), true), answer))
    }

    fn indoors_or_outdoors(&mut self) -> Option<PatternAndAnswer> {
        let words = || self.photo.things.iter().filter_map(|thing| thing.word);
        let [inside, outside] =
            [INDOORS, OUTDOORS].map(|signs| words().any(|it| signs.contains(&&*spellings()[it])));
        let answer = if inside { "indoors" } else { "outdoors" };
        // The two words share a token, so only the choice between them can be learned.
        let choice = "{indoors or outdoors|outdoors or indoors}";
        (inside != outside).then(|| (format!("{IT} {choice}"), answer.to_owned()))
    }

    fn place_or_weather(&mut self) -> Option<PatternAndAnswer> {
        let kind = self.random.pick(&[Kind::Place, Kind::Weather]);
        let of_kind = |words: &mut dyn Iterator<Item = &usize>| {
            Vec::from_iter(words.copied().filter(|&word| Kind::of(word) == kind))
        };
        let things = self.photo.things.iter();
        let own = of_kind(&mut things.flat_map(|it| it.word.iter().chain(&it.attributes)));
        let mut others = of_kind(&mut self.usage.nouns.iter().chain(&self.usage.attributes));
        others.retain(|word| !own.contains(word));
        let [right, wrong] = [self.any(&own)?, self.any(&others)?].map(|word| &spellings()[word]);
        let a = if kind == Kind::Place { "{a|a|an|a photo of a}" } else { "" };
        if self.random.chance(0.5) {
            let choice = format!("{{{right} or {a} {wrong}|{wrong} or {a} {right}}}");
            return Some((format!("is {{it|this}} {a} {choice}"), right.clone()));
        }
        let is_so = self.random.chance(0.5);
        Some((
            format!("is {{it|this}} {a} {}", if is_so { right } else { wrong }),
            yes_or_no(is_so),
        ))
    }
}
