//! Draws noun phrases: "the red cup on the left", "a dog behind the fence".

use super::descriptions::{Description, Link, Noun, Relation, Side, is_distinct};
use super::draft::{Draft, IN_THE_PHOTO};
use crate::photos::annotations::Thing;
use crate::photos::lexicon::{Kind, Word, plural, spellings};

/// A noun phrase with no article, whose steps have been added.
pub struct Phrase {
    pub text: String,
    pub is_plural: bool,
}

impl Draft<'_> {
    /// A link that holds for `thing`.
    pub fn link_of(&mut self, thing: usize, named_share: f32) -> Option<Link> {
        let things = &self.photo.things;
        if !self.random.chance(named_share) {
            let (side, landmark) = (
                self.random.pick_weighted(&[
                    (Side::Left, 6.0),
                    (Side::Right, 6.0),
                    (Side::Top, 1.0),
                    (Side::Bottom, 1.0),
                ]),
                self.any_thing(is_distinct)?,
            );
            let links = [side, side.opposite()].map(|side| Link {
                relation: Relation::Beside(side),
                landmark,
                is_reversed: false,
            });
            return links.into_iter().find(|link| link.holds(self.photo, thing));
        }
        let link = |name: &String, landmark, is_reversed| Link {
            relation: Relation::Named(name.clone()),
            landmark,
            is_reversed,
        };
        let own = things[thing].relations.iter().map(|(name, object)| link(name, *object, false));
        let others = things.iter().enumerate().flat_map(|(subject, other)| {
            other
                .relations
                .iter()
                .filter(|(_, object)| *object == thing)
                .map(move |(name, _)| link(name, subject, true))
        });
        self.any(&Vec::from_iter(own.chain(others)))
    }

    /// Something true of `thing`, which may be true of others. It has up to `links` links, and leaves
    /// out attributes of the kind `hidden`.
    pub fn describe(
        &mut self,
        thing: usize,
        links: usize,
        hidden: Option<Kind>,
    ) -> Option<Description> {
        let own = &self.photo.things[thing];
        let (word, kind) = (own.word?, Kind::of(own.word?));
        let mut description = Description::bare(match self.random.chance(0.1) {
            true if kind == Kind::Person => Noun::Word(kind.words().start),
            true if kind.group_words().count() > 0 => Noun::Group(kind),
            _ => Noun::Word(word),
        });
        if self.random.chance(0.25) {
            let shown = own.attributes.iter().filter(|&&word| Some(Kind::of(word)) != hidden);
            description.attribute = self.any(&Vec::from_iter(shown.map(|&word| (word, true))));
        }
        if links > 0 && self.random.chance(0.25) {
            description.link = self.link_of(thing, 0.6);
        } else if self.random.chance(0.1) {
            let sides = [
                Side::Left,
                Side::Right,
                Side::Left,
                Side::Right,
                Side::Top,
                Side::Bottom,
                Side::Middle,
            ];
            description.side =
                self.any(&Vec::from_iter(sides.into_iter().filter(|side| side.has(own.area))));
        }
        Some(description)
    }

    /// "The …", which fits `thing` alone.
    pub fn the(&mut self, thing: usize, links: usize, hidden: Option<Kind>) -> Option<String> {
        let photo = self.photo;
        if let Some(short) = self.random.chance(0.15).then(|| self.shortly(thing, links)).flatten()
        {
            return Some(short);
        }
        let description = (0..3)
            .filter_map(|_| self.describe(thing, links, hidden))
            .find(|description| description.things(photo) == [thing])?;
        let Phrase { text, .. } =
            self.phrase(&description, links, (true, photo.things[thing].is_plural()))?;
        Some(format!(
            "{} {text}",
            self.random.pick_weighted(&[("the", 12.0), ("this", 1.0), ("that", 1.0)])
        ))
    }

    /// "She", for the only person. "The cat eye", as "the cat's eye" is read, for the only such part or garment.
    fn shortly(&mut self, thing: usize, links: usize) -> Option<String> {
        let (photo, own) = (self.photo, &self.photo.things[thing]);
        let is_only = |noun| Description::bare(noun).things(photo) == [thing];
        if is_only(Noun::Group(Kind::Person)) {
            return Some(self.step("{he|she|him}", vec![thing], true));
        }
        let word = own.word.filter(|&it| matches!(Kind::of(it), Kind::Part | Kind::Clothing))?;
        let owner = self.any_thing(|other| {
            matches!(other.word.map(Kind::of), Some(Kind::Person | Kind::Animal))
                && own.lies_in(other)
        });
        let owner = self.the(owner.filter(|_| links > 0 && is_only(Noun::Word(word)))?, 0, None)?;
        let name = self.step(&spellings()[word], vec![thing], true);
        Some(format!("{{{owner} {name}|the {name} of {owner}}}"))
    }

    /// "The …" for any thing that suits, with its place.
    pub fn the_one(
        &mut self,
        links: usize,
        hidden: Option<Kind>,
        suits: impl Fn(&Thing) -> bool,
    ) -> Option<(usize, String)> {
        let thing = self.any_thing(suits)?;
        Some((thing, self.the(thing, links, hidden)?))
    }

    /// What follows the noun: "on the table", "that the man is wearing". It adds the landmark's steps.
    pub fn link_phrase(&mut self, link: &Link, links: usize) -> Option<String> {
        let (landmark, relation) =
            (self.the(link.landmark, links.saturating_sub(1), None)?, link.relation.phrase());
        Some(match link.is_reversed {
            true => format!("[that] {landmark} {{is|is|are}} {relation}"),
            false => format!("{{that is|that are|which is|||||}} {relation} {landmark}"),
        })
    }

    pub fn phrase(
        &mut self,
        description: &Description,
        links: usize,
        (is_definite, is_plural): (bool, bool),
    ) -> Option<Phrase> {
        let noun = match description.noun {
            Noun::Word(word) => spellings()[word].clone(),
            Noun::Group(Kind::Person) => "person".to_owned(),
            Noun::Group(kind) => self.any(&Vec::from_iter(kind.group_words()))?.to_owned(),
            Noun::Anything => self.random.pick(&["thing", "object"]).to_owned(),
        };
        let noun = if is_plural { plural(&noun) } else { noun };
        let mut text = match description.attribute.map(|(word, has)| (&spellings()[word], has)) {
            None => noun,
            Some((attribute, true)) if self.random.chance(0.8) => format!("{attribute} {noun}"),
            Some((attribute, true)) => format!("{noun} that {{is|are|looks}} {attribute}"),
            Some((attribute, false)) => format!("{noun} that {{is|are}} not {attribute}"),
        };
        if let Some(side) = description.side {
            text = match side {
                Side::Left | Side::Right if is_definite && self.random.chance(0.3) => {
                    format!("{{{0}|{0}most}} {text}", side.name())
                }
                _ => format!("{text} {}", side.phrase()),
            };
        }
        if let Some(link) = &description.link {
            text = format!("{text} {}", self.link_phrase(link, links)?);
        }
        Some(Phrase {
            text: self.step(&text, description.things(self.photo), is_definite),
            is_plural,
        })
    }

    /// "A …" or "any …s". Half of them fit nothing, and most of those only just miss.
    pub fn some(&mut self, links: usize) -> Option<(Phrase, bool)> {
        let thing = self.any_thing(is_distinct)?;
        let is_plain = self.random.chance(0.4);
        let mut description = if is_plain {
            Description::bare(Noun::Word(self.photo.things[thing].word?))
        } else {
            self.describe(thing, links, None)?
        };
        if links > 0 && !is_plain && self.random.chance(0.3) {
            description.link = self.link_of(thing, 0.3);
        }
        if self.random.chance(0.5) {
            self.spoil(&mut description, thing)?;
        } else if let Some((word, _)) = description.attribute.filter(|_| self.random.chance(0.2)) {
            description.attribute = Some((self.other_attribute_than(word, thing)?, false));
        }
        let (exists, is_plural) =
            (!description.things(self.photo).is_empty(), self.random.chance(0.35));
        Some((self.phrase(&description, links, (false, is_plural))?, exists))
    }

    /// Changes one part of a description of `thing`.
    fn spoil(&mut self, description: &mut Description, thing: usize) -> Option<()> {
        let keeps_noun = self.random.chance(0.55);
        match description {
            Description { link: Some(Link { relation: Relation::Beside(side), .. }), .. }
            | Description { side: Some(side), .. }
                if keeps_noun =>
            {
                *side = side.opposite()
            }
            Description { attribute: Some((_, has)), .. }
                if keeps_noun && self.random.chance(0.2) =>
            {
                *has = false
            }
            Description { attribute: Some((word, _)), .. } if keeps_noun => {
                *word = self.other_attribute_than(*word, thing)?
            }
            _ => description.noun = Noun::Word(self.usage.absent_noun(self.photo, self.random)?),
        }
        Some(())
    }

    /// Of the same kind, and not one that `thing` has.
    pub fn other_attribute_than(&mut self, word: Word, thing: usize) -> Option<Word> {
        let (usage, own) = (self.usage, &self.photo.things[thing].attributes);
        (0..200)
            .filter_map(|_| self.any(&usage.attributes))
            .find(|other| Kind::of(*other) == Kind::of(word) && !own.contains(other))
    }

    /// "Is there a …", and the like.
    pub fn asked_for(&mut self, Phrase { text, is_plural }: &Phrase) -> String {
        let ending = format!("{{{IN_THE_PHOTO}|{IN_THE_PHOTO}|there|here|visible||||}}");
        match is_plural {
            true => format!(
                "{{are there|are there|do you see|can you see}} {{any|any|some||}} {text} {ending}"
            ),
            false => format!(
                "{{{{is there|is there|is there|do you see|can you see|is this|does {{the|this}} {{photo|picture|image}} {{show|have|contain}}}} {{a|a|an|any}} {text} {ending}|is there {{a|an}} {text}}}"
            ),
        }
    }
}
