//! The photo model's open vocabulary: everyday things and attributes, each of one kind.

pub mod terms;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

/// A word's place in words.txt, from 0.
pub type Word = usize;

macro_rules! kinds {
    ($($kind:ident $groups:literal,)*) => {
        /// In the order of words.txt.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind { $($kind),* }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// The words that stand for any member of the kind.
            pub fn group_words(self) -> impl Iterator<Item = &'static str> {
                [$($groups),*][self as usize].split(", ").filter(|word| !word.is_empty())
            }
        }
    };
}

kinds! {
    Person "who, someone, somebody, anyone, anybody, he, she, him, human",
    Animal "animal, pet, creature",
    Vehicle "vehicle, watercraft",
    Furniture "furniture, piece of furniture, item of furniture",
    Clothing "clothing, clothing item, item of clothing, article of clothing, piece of clothing, clothes, garment, accessory",
    Food "food, fast food, baked good, dessert",
    Fruit "fruit",
    Vegetable "vegetable, veggie",
    Drink "drink, beverage",
    Device "device, gadget",
    Appliance "appliance",
    Tableware "tableware, cooking utensil",
    Container "container",
    Equipment "equipment",
    Toy "toy",
    Instrument "instrument, musical instrument",
    Tool "tool",
    Plant "plant",
    Part "body part",
    Structure "structure",
    Fixture "",
    Nature "",
    Thing "",
    Place "",
    Weather "",
    Color "",
    Material "",
    Activity "",
    Quality "",
}

impl Kind {
    /// How many kinds have a box. They come first.
    pub const BOXED: usize = Self::Place as usize;

    pub fn has_boxes(self) -> bool {
        (self as usize) < Self::BOXED
    }

    pub fn is_attribute(self) -> bool {
        self as usize > Self::Place as usize
    }

    pub fn words(self) -> Range<Word> {
        LEXICON.starts[self as usize]..LEXICON.starts[self as usize + 1]
    }

    pub fn of(word: Word) -> Self {
        Self::ALL[LEXICON.starts.partition_point(|start| *start <= word) - 1]
    }
}

struct Lexicon {
    spellings: Vec<String>,
    /// Where each kind starts, and then the end.
    starts: Vec<Word>,
    /// The word as a thing, and as an attribute.
    senses: HashMap<String, [Option<Word>; 2]>,
}

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let mut lexicon = Lexicon { spellings: Vec::new(), starts: Vec::new(), senses: HashMap::new() };
    for (kind, section) in Kind::ALL.iter().zip(include_str!("words.txt").split('[').skip(1)) {
        lexicon.starts.push(lexicon.spellings.len());
        for spelling in section.split_whitespace().skip(1).map(|word| word.replace('_', " ")) {
            let senses = lexicon.senses.entry(spelling.clone()).or_default();
            senses[usize::from(kind.is_attribute())] = Some(lexicon.spellings.len());
            lexicon.spellings.push(spelling);
        }
    }
    lexicon.starts.push(lexicon.spellings.len());
    lexicon
});

pub fn spellings() -> &'static [String] {
    &LEXICON.spellings
}

const IRREGULAR: [(&str, &str); 11] = [
    ("person", "people"),
    ("child", "children"),
    ("man", "men"),
    ("foot", "feet"),
    ("tooth", "teeth"),
    ("mouse", "mice"),
    ("goose", "geese"),
    ("sheep", "sheep"),
    ("fish", "fish"),
    ("deer", "deer"),
    ("cactus", "cacti"),
];
/// The singular's ending and the plural's. The first that fits makes a plural.
const ENDINGS: [(&str, &str); 14] = [
    ("ss", "sses"),
    ("us", "uses"),
    ("s", "s"),
    ("x", "xes"),
    ("ch", "ches"),
    ("sh", "shes"),
    ("ato", "atoes"),
    ("ife", "ives"),
    ("af", "aves"),
    ("lf", "lves"),
    ("ey", "eys"),
    ("oy", "oys"),
    ("y", "ies"),
    ("", "s"),
];

pub fn plural(singular: &str) -> String {
    let rules = [("ay", "ays"), ("uy", "uys")].iter().chain(&IRREGULAR).chain(&ENDINGS);
    let mut plurals =
        rules.filter_map(|(one, many)| Some(singular.strip_suffix(one)?.to_owned() + many));
    plurals.next().unwrap_or_default()
}

/// The text itself, and then all that it might be the plural of.
pub fn singulars(text: &str) -> impl Iterator<Item = String> {
    let rules = IRREGULAR.iter().chain(ENDINGS.iter().rev()).chain(&[("o", "oes"), ("rf", "rves")]);
    [text.to_owned()]
        .into_iter()
        .chain(rules.filter_map(|(one, many)| Some(text.strip_suffix(many)?.to_owned() + one)))
}

/// The thing that a name means, in the singular or the plural.
pub fn thing(name: &str) -> Option<Word> {
    singulars(&name.replace('-', " ")).find_map(|singular| LEXICON.senses.get(&singular)?[0])
}

pub fn attribute(name: &str) -> Option<Word> {
    let usual = match name {
        "grey" => "gray",
        "wooden" => "wood",
        "golden" => "gold",
        "blonde" => "blond",
        "laying" => "lying",
        other => other,
    };
    LEXICON.senses.get(&usual.replace('-', " "))?[1]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_list_has_its_kinds_in_order_and_over_three_thousand_words() {
        let headings = include_str!("words.txt").lines().filter(|line| line.starts_with('['));
        assert!(headings.eq(Kind::ALL.iter().map(|kind| format!("[{kind:?}]").to_lowercase())));
        assert!(LEXICON.senses.len() > 3000);
    }

    #[test]
    fn plurals_go_both_ways() {
        for (one, many) in [
            ("woman", "women"),
            ("bus", "buses"),
            ("knife", "knives"),
            ("cherry", "cherries"),
            ("hot dog", "hot dogs"),
            ("horse", "horses"),
            ("tray", "trays"),
        ] {
            assert_eq!(plural(one), many);
            assert_eq!(spellings()[thing(many).unwrap()], one);
        }
        assert_ne!(thing("glasses"), thing("glass"));
    }
}
