//! Questions about how many there are of a thing, or of a thing's parts.

use super::descriptions::{Description, Noun, Side, is_distinct};
use super::draft::{Draft, IN_THE_PHOTO, PatternAndAnswer, yes_or_no};
use crate::photos::annotations::Thing;
use crate::photos::lexicon::{Kind, plural, spellings};

const MOST_COUNTED: usize = 10;

impl Draft<'_> {
    pub fn count(&mut self) -> Option<PatternAndAnswer> {
        let photo = self.photo;
        // Scene graphs list all the large animals and vehicles, if nothing else.
        let is_listed = |word| {
            let is_large =
                matches!(Kind::of(word), Kind::Animal | Kind::Vehicle) && photo.complete.is_empty();
            photo.can_count(word)
                || (is_large
                    && photo.instances(word).iter().all(|&thing| !photo.things[thing].is_plural()))
        };
        let word = match self.random.chance(0.05) {
            true => self.usage.absent_noun(photo, self.random)?,
            false => {
                photo.things[self.any_thing(|thing| thing.word.is_some_and(is_listed))?].word?
            }
        };
        let mut description = Description::bare(Noun::Word(word));
        description.side =
            self.random.chance(0.1).then(|| self.random.pick(&[Side::Left, Side::Right]));
        if let Some(&thing) = photo.instances(word).first().filter(|_| self.random.chance(0.2)) {
            description.link = self.link_of(thing, 0.5).filter(|link| !link.is_reversed);
            description.attribute = self.any(&photo.things[thing].attributes).map(|it| (it, true));
        }
        let count = description.things(photo).len();
        let text = self.phrase(&description, 0, (false, true))?.text;
        let pattern = format!(
            "{{how many {text} {{are there|are there|are|do you see|can you see|are visible|are shown|}}|how many {text} are there|what is the number of {text}|count the {text}}} {{{IN_THE_PHOTO}||}}"
        );
        (count <= MOST_COUNTED).then(|| (pattern, count.to_string()))
    }

    /// "How many eyes does the cat have?", "Does the bus have a door?"
    pub fn parts(&mut self) -> Option<PatternAndAnswer> {
        let photo = self.photo;
        let is_part = |thing: &Thing| thing.word.is_some_and(|word| Kind::of(word) == Kind::Part);
        let part = &photo.things[self.any_thing(|thing| is_part(thing) && !thing.is_plural())?];
        let (owner, it) =
            self.the_one(0, None, |thing| is_distinct(thing) && part.lies_in(thing))?;
        let is_count = self.random.chance(0.7);
        let word = match !is_count && self.random.chance(0.5) {
            true => self.usage.absent_noun(photo, self.random)?,
            false => part.word?,
        };
        let mut own = photo.instances(word);
        own.retain(|&part| photo.things[part].lies_in(&photo.things[owner]));
        let (count, noun) = (own.len(), &spellings()[word]);
        if is_count {
            let parts = self.step(&plural(noun), own, false);
            let pattern = format!(
                "how many {parts} {{does {it} have|does {it} have|has {it}|are [there] on {it}}}"
            );
            return Some((pattern, count.to_string()));
        }
        let part = self.step(&format!("{{a|a|any|}} {noun}"), own, false);
        Some((format!("{{does {it} have|has {it}}} {part}"), yes_or_no(count > 0)))
    }
}
