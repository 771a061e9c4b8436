//! Questions about what there is and where: those with a yes, a no or a side for an answer.

use super::descriptions::{Description, Link, Noun, Relation, Side, is_distinct};
use super::draft::{Draft, IN_THE_PHOTO, PatternAndAnswer, yes_or_no};
use super::phrases::Phrase;
use crate::photos::lexicon::spellings;

const IS: &str = "{is|is|is|are}";
const OF_THE_PHOTO: &str = "[of the {photo|picture|image}]";

impl Draft<'_> {
    pub fn exist(&mut self) -> Option<PatternAndAnswer> {
        let (phrase, exists) = self.some(2)?;
        Some((self.asked_for(&phrase), yes_or_no(exists)))
    }

    /// "Is there a white train or truck?"
    fn either_with_attribute(&mut self) -> Option<PatternAndAnswer> {
        let thing = self.any_thing(|thing| is_distinct(thing) && !thing.attributes.is_empty())?;
        let own = &self.photo.things[thing];
        let (mut nouns, mut attribute) = ([own.word?; 2], self.any(&own.attributes)?);
        let place = self.random.below(2);
        nouns[place] = self.usage.absent_noun(self.photo, self.random)?;
        match self.random.below(4) {
            0 => attribute = self.other_attribute_than(attribute, thing)?,
            1 => nouns[1 - place] = self.usage.absent_noun(self.photo, self.random)?,
            _ => {}
        }
        let [one, other] = nouns.map(|noun| {
            let bare = Description::bare(Noun::Word(noun));
            let description = Description { attribute: Some((attribute, true)), ..bare };
            self.step(&spellings()[noun], description.things(self.photo), false)
        });
        let things = Vec::from_iter(self.steps.iter().flat_map(|step| step.things.clone()));
        let (answer, or) = (yes_or_no(!things.is_empty()), self.step("or", things, false));
        let attribute = spellings()[attribute].replace(' ', "#0#1 ") + "#0#1";
        let pattern = format!(
            "{{is there|are there|do you see}} [either] {{a|any|}} \
            {{{attribute} {one} {or} {other}|{one} {or} {other} [{IN_THE_PHOTO}] that {{is|are}} {attribute}}} [{IN_THE_PHOTO}]"
        );
        Some((pattern, answer))
    }

    pub fn either(&mut self) -> Option<PatternAndAnswer> {
        if self.random.chance(0.35) {
            return self.either_with_attribute();
        }
        let (is_both, is_plural, is_so) =
            (self.random.chance(0.3), self.random.chance(0.5), self.random.chance(0.5));
        let present = match (is_both, is_so) {
            (true, true) => [true; 2],
            (false, false) => [false; 2],
            _ => self.random.pick(&[
                [true, false],
                [false, true],
                [true, false],
                [false, true],
                [is_so; 2],
            ]),
        };
        let mut phrases = Vec::new();
        for is_present in present {
            let noun = match is_present {
                true => self.any_thing(is_distinct).and_then(|thing| self.photo.things[thing].word),
                false => self.usage.absent_noun(self.photo, self.random),
            };
            phrases.push(
                self.phrase(&Description::bare(Noun::Word(noun?)), 0, (false, is_plural))?.text,
            );
        }
        let things = self.steps.iter().flat_map(|step| step.things.clone()).collect();
        let joint = self.step(if is_both { "and" } else { "or" }, things, false);
        let opening = if is_both { "[both]" } else { "[either]" };
        let (start, article) = if is_plural {
            ("{are there|do you see}", "[any]")
        } else {
            ("{is there|are there|do you see}", "{a|a|an|any}")
        };
        let pattern = format!(
            "{start} {opening} {article} {} {joint} [{article}] {} {{{IN_THE_PHOTO}|there|}}",
            phrases[0], phrases[1]
        );
        Some((pattern, yes_or_no(is_so)))
    }

    /// A thing that is clearly on one side: its place, that side, and its words.
    fn the_one_on_a_side(&mut self) -> Option<(usize, Side, String)> {
        let axis = self.random.pick(&[Side::Left, Side::Left, Side::Top]);
        let thing = self.any_thing(is_distinct)?;
        let side = [axis, axis.opposite()]
            .into_iter()
            .find(|side| side.has(self.photo.things[thing].area))?;
        let text = self.the(thing, 0, None)?;
        (!text.contains(side.name())).then_some((thing, side, text))
    }

    /// "Where is the cat?" Its side stands for an answer that the read-out puts into words.
    fn place(&mut self) -> Option<PatternAndAnswer> {
        let (thing, it) = self.the_one(1, None, |_| true)?;
        let side =
            if self.photo.things[thing].area.middle().x < 0.5 { Side::Left } else { Side::Right };
        Some((format!("where {{{IS}|{IS}|can you see}} {it}"), side.name().to_owned()))
    }

    pub fn side(&mut self) -> Option<PatternAndAnswer> {
        if self.random.chance(0.25) {
            return self.place();
        }
        let (_, side, it) = self.the_one_on_a_side()?;
        let [one, other] =
            self.random.pick(&[[side, side.opposite()], [side.opposite(), side]]).map(Side::name);
        let choice = format!(
            "{IS} {it} {{on|in|at}} the {one} [side|part] or {{on the|in the|the|}} {other} [side|part] {OF_THE_PHOTO}"
        );
        let pattern = match side {
            Side::Left | Side::Right => format!(
                "{{{choice}|{choice}|{{on|in|}} {{which|which|what}} {{side|side|part|half}} {OF_THE_PHOTO} {IS} {it} [on|in] {{[the] {one} or [the] {other}||}}|\
                {{which|what}} side {OF_THE_PHOTO} {IS} {it} on|where {{{IN_THE_PHOTO} {IS} {it}|{IS} {it} {IN_THE_PHOTO}|{IS} {it} [on the] {one} or {other}}}}}"
            ),
            _ => format!(
                "{{{choice}|{choice}|in which part {OF_THE_PHOTO} {IS} {it} the {one} or the {other}}}"
            ),
        };
        Some((pattern, side.name().to_owned()))
    }

    pub fn verify_side(&mut self) -> Option<PatternAndAnswer> {
        let ((thing, side, it), is_so) = (self.the_one_on_a_side()?, self.random.chance(0.5));
        let place = self.check(&if is_so { side } else { side.opposite() }.phrase(), thing, is_so);
        Some((format!("{IS} {it} {place}"), yes_or_no(is_so)))
    }

    /// A thing, and a link of which it is the subject.
    fn pair(&mut self, named_share: f32) -> Option<(usize, Link)> {
        let thing = self.any_thing(is_distinct)?;
        Some((thing, self.link_of(thing, named_share).filter(|link| !link.is_reversed)?))
    }

    pub fn relative_side(&mut self) -> Option<PatternAndAnswer> {
        let (thing, link) = self.pair(0.15)?;
        let (landmark, it) = (self.the(link.landmark, 1, None)?, self.the(thing, 0, None)?);
        let (pattern, answer) = match &link.relation {
            Relation::Beside(side @ (Side::Left | Side::Right)) => {
                let [one, other] =
                    self.random.pick(&[["left", "right"], ["left", "right"], ["right", "left"]]);
                let pattern = format!(
                    "{{{IS} {it} {{to the|to the|on the|}} {one} [of] or {{to the|on the|the|||}} {other} [side] of {landmark}|{IS} {it} to the {one} or [to the] {other} of {landmark}|\
                    {IS} {it} {one} or {other} of {landmark}|{{on|}} which side of {landmark} {IS} {it} [on]}}"
                );
                (pattern, side.name())
            }
            Relation::Named(name) if name == "behind" || name == "in front of" => (
                format!("{IS} {it} {{in front of or behind|behind or in front of}} {landmark}"),
                if name == "behind" { "behind" } else { "front" },
            ),
            _ => return None,
        };
        Some((pattern, answer.to_owned()))
    }

    pub fn verify_relation(&mut self) -> Option<PatternAndAnswer> {
        let is_so = self.random.chance(0.5);
        if self.random.chance(0.3) {
            return self.verify_relation_to_some(is_so);
        }
        let (thing, link) = self.pair(0.3)?;
        let (it, landmark) = (self.the(thing, 0, None)?, self.the(link.landmark, 1, None)?);
        let relation = if is_so { link.relation } else { opposite(&link.relation)? };
        let relation = self.check(&relation.phrase(), thing, is_so);
        Some((format!("{IS} {it} {relation} {landmark}"), yes_or_no(is_so)))
    }

    /// "Is the man wearing a hat?"
    fn verify_relation_to_some(&mut self, is_so: bool) -> Option<PatternAndAnswer> {
        let subject = self.any_thing(is_distinct)?;
        let Link { mut relation, landmark, .. } =
            self.link_of(subject, 0.65).filter(|link| !link.is_reversed)?;
        let mut noun = self.photo.things[landmark].word?;
        match opposite(&relation).filter(|_| self.random.chance(0.3)) {
            _ if is_so => {}
            Some(other) => relation = other,
            None => noun = self.usage.absent_noun(self.photo, self.random)?,
        }
        let (it, verb) = (self.the(subject, 1, None)?, relation.phrase());
        let description = Description {
            link: Some(Link { relation, landmark: subject, is_reversed: true }),
            ..Description::bare(Noun::Word(noun))
        };
        let things = description.things(self.photo);
        let (answer, noun) = (yes_or_no(!things.is_empty()), &spellings()[noun]);
        let rest = self.step(&format!("{verb} {{a|a|an|}} {noun}"), things, false);
        Some((format!("{{{IS}|{IS}|{IS}|does}} {it} {rest}"), answer))
    }

    pub fn refer(&mut self) -> Option<PatternAndAnswer> {
        let (Phrase { text, is_plural }, _) =
            self.some(2).filter(|(_, exists)| *exists || self.random.chance(0.4))?;
        let article = if is_plural { "{the|the|all the|all|}" } else { "{the|the|the|the|a|}" };
        Some((format!("{{find|point to|show me|locate|||||||}} {article} {text}"), String::new()))
    }
}

fn opposite(relation: &Relation) -> Option<Relation> {
    let pairs = [
        ["on", "below"],
        ["on top of", "under"],
        ["above", "below"],
        ["behind", "in front of"],
        ["in", "behind"],
        ["sitting on", "in front of"],
    ];
    match relation {
        Relation::Beside(side) => Some(Relation::Beside(side.opposite())),
        Relation::Named(name) => {
            let other =
                |pair: &[&'static str; 2]| Some(pair[1 - pair.iter().position(|own| own == name)?]);
            pairs.iter().find_map(other).map(|other| Relation::Named(other.to_owned()))
        }
    }
}
