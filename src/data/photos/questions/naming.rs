//! Questions whose answer is a name: "What is on the table?", "Who is wearing the hat?"

use super::descriptions::{Description, Link, Noun, Relation, Side, is_distinct, only_attribute};
use super::draft::{Draft, IN_THE_PHOTO, PatternAndAnswer};
use crate::photos::lexicon::{Kind, spellings};

impl Draft<'_> {
    pub fn name(&mut self) -> Option<PatternAndAnswer> {
        let thing = self.any_thing(is_distinct)?;
        let own = &self.photo.things[thing];
        let kind = Kind::of(own.word?);
        let link = self.random.chance(0.75).then(|| self.link_of(thing, 0.8));
        let link = link.map_or(Some(None), |link| link.map(Some))?;
        let is_named_link = matches!(link, Some(Link { relation: Relation::Named(_), .. }));
        let is_grouped = kind.group_words().count() > 0
            && (kind == Kind::Person || !is_named_link || self.random.chance(0.4));
        let noun = if is_grouped { Noun::Group(kind) } else { Noun::Anything };
        let attribute = self
            .any(&own.attributes)
            .filter(|_| link.is_none() && self.random.chance(0.6))
            .map(|word| (word, true));
        let side = [Side::Left, Side::Right]
            .into_iter()
            .find(|side| side.has(own.area))
            .filter(|_| link.is_none() && attribute.is_none() && self.random.chance(0.4));
        let description = Description { attribute, link, side, ..Description::bare(noun) };
        let things = description.things(self.photo);
        let names = Vec::from_iter(things.iter().map(|&other| self.photo.things[other].word));
        // One in three of the things that fit is enough. GQA's own questions are no more exact.
        if 3 * names.iter().filter(|name| **name == own.word).count() < names.len() {
            return None;
        }

        let group = match noun {
            Noun::Group(Kind::Person) | Noun::Anything => None,
            _ => self.any(&Vec::from_iter(kind.group_words())),
        };
        let what = match group {
            Some(group) => format!("{{what|which}} {{kind of|type of||}} {group}"),
            None if is_grouped => "who".to_owned(),
            None => "what".to_owned(),
        };
        let landmark = match &description.link {
            Some(link) => Some((self.the(link.landmark, 1, None)?, link.relation.phrase(), link)),
            None => None,
        };
        self.step("", things, true);
        let (what, named) = (self.key_words(&what), self.mark(group.unwrap_or("{thing|object}")));
        let called = |rest: &str| match group {
            Some(_) => format!(
                "|what {{is|is|are}} the {named} {rest} [called]|{{what is the name of the {named} {rest}|how is the {named} {rest} called}}"
            ),
            None => String::new(),
        };
        let pattern = match (landmark, attribute) {
            (Some((landmark, relation, link)), _) if link.is_reversed => {
                let relation = self.mark(&relation);
                let own = format!("{what} {{is|is|is|are|does}} {landmark} {relation}");
                format!(
                    "{{{own}|{own}|{own}|{landmark} is {relation} {what}{}}}",
                    called(&format!("[that] {landmark} is {relation}"))
                )
            }
            (Some((landmark, relation, _)), _) => {
                let rest = format!("{} {landmark}", self.mark(&relation));
                format!(
                    "{{{what} {{is|is|are|do you think is}} {rest}|{what} [is] {rest}{}}}",
                    called(&format!("[that is] {rest}"))
                )
            }
            (None, Some((word, _))) => {
                let attribute = self.mark(&spellings()[word]);
                let made = if Kind::of(word) == Kind::Material { "[made of]" } else { "" };
                format!(
                    "{{{what} {{is|is|are}} {made} {attribute}|what {{is|are|is the name of}} the {attribute} {named} [called]}}"
                )
            }
            (None, None) => match side.map(|side| self.mark(&side.phrase())) {
                Some(side) => format!("{{{what} {{is|is|are}} {side}{}}}", called(&side)),
                None => format!(
                    "{{{what} {{is|is|are}} {{it|this|that|shown|pictured|there|{IN_THE_PHOTO}}}{}}}",
                    called(&format!("[{IN_THE_PHOTO}]"))
                ),
            },
        };
        self.with_options(pattern, thing)
    }

    /// "Which furniture has the same color as the floor?"
    pub fn same_as(&mut self) -> Option<PatternAndAnswer> {
        let (kind, name) =
            self.random.pick(&[(Kind::Color, "color"), (Kind::Material, "material")]);
        let (landmark, it) =
            self.the_one(1, Some(kind), |it| only_attribute(it, kind).is_some())?;
        let other = &self.photo.things[landmark];
        let thing = self.any_thing(|thing| {
            only_attribute(thing, kind) == only_attribute(other, kind) && thing.word != other.word
        })?;
        let word = self.photo.things[thing].word?;
        let group = self.any(&Vec::from_iter(Kind::of(word).group_words()));
        let group = group.filter(|_| !matches!(Kind::of(word), Kind::Person | Kind::Part))?;
        let group = self.step(group, vec![thing], true);
        let rest =
            format!("{{is|has|is made of}} the {} as {it}", self.mark(&format!("same {name}")));
        let pattern = format!(
            "{{{{what|which}} [kind of] {group} {rest}|what is the [name of the] {group} that {rest} [called]}}"
        );
        Some((pattern, spellings()[word].clone()))
    }

    /// Marks "who", or the group, and not the words around it.
    fn key_words(&mut self, pattern: &str) -> String {
        match pattern.rsplit_once('}') {
            Some((opening, group)) => format!("{opening}}} {}", self.mark(group)),
            None => self.mark(pattern),
        }
    }

    /// Now and then: "…, a cat or a dog?"
    fn with_options(&mut self, pattern: String, thing: usize) -> Option<PatternAndAnswer> {
        let word = self.photo.things[thing].word?;
        let answer = spellings()[word].clone();
        if !self.random.chance(0.12) {
            return Some((pattern, answer));
        }
        let usage = self.usage;
        let other = (0..200)
            .filter_map(|_| self.any(&usage.nouns))
            .find(|&other| Kind::of(other) == Kind::of(word) && other != word)?;
        let is_bare = self.steps.len() == 1 && self.random.chance(0.6);
        let [right, wrong] =
            [word, other].map(|word| self.mark(&format!("{{a|a|an|the}} {}", spellings()[word])));
        let start = if is_bare { "is {this|that|it}" } else { &pattern };
        Some((format!("{start} {{{right} or {wrong}|{wrong} or {right}}}"), answer))
    }

    /// About the photo as a whole, or about its main thing.
    pub fn scene(&mut self) -> Option<PatternAndAnswer> {
        let things = &self.photo.things;
        let of_kind = |kind| {
            Vec::from_iter(
                things
                    .iter()
                    .flat_map(|thing| thing.word.iter().chain(&thing.attributes))
                    .copied()
                    .filter(|&word| Kind::of(word) == kind),
            )
        };
        let (pattern, word) = match self.random.below(4) {
            0 => ("{how|what} is the weather [like]", self.any(&of_kind(Kind::Weather))?),
            1 => {
                let main = (0..things.len()).filter(|&thing| {
                    is_distinct(&things[thing]) && Side::Middle.has(things[thing].area)
                });
                let main =
                    main.max_by(|&a, &b| things[a].area.size().total_cmp(&things[b].area.size()))?;
                let pattern = self.step(
                    &format!("what {{is this|is that|is it|do you see|is {IN_THE_PHOTO}}}"),
                    vec![main],
                    true,
                );
                return Some((pattern, spellings()[things[main].word?].clone()));
            }
            _ => (
                "{{which|what} {place|location} is {it|this|pictured|shown}|where {is this|was this photo taken}}",
                self.any(&of_kind(Kind::Place))?,
            ),
        };
        Some((self.step(pattern, Vec::new(), true), spellings()[word].clone()))
    }
}
