//! The list in words.txt: each word, its kind, and how a name is looked up.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use strum::VariantArray;

use super::plurals::singulars;

/// A word's place in words.txt, from 0.
pub type Word = usize;

/// The eleven basic colour words of English.
pub const BASIC_COLORS: [&str; 11] = [
    "white", "black", "gray", "brown", "red", "orange", "yellow", "green", "blue", "purple", "pink",
];

/// In the order of words.txt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Kind {
    Person,
    Animal,
    Vehicle,
    Furniture,
    Clothing,
    Food,
    Fruit,
    Vegetable,
    Drink,
    Device,
    Appliance,
    Tableware,
    Container,
    Equipment,
    Toy,
    Instrument,
    Tool,
    Plant,
    Part,
    Structure,
    Fixture,
    Nature,
    Thing,
    Place,
    Weather,
    Color,
    Material,
    Activity,
    Quality,
}

impl Kind {
    pub const ALL: &[Self] = Self::VARIANTS;
    /// How many kinds have a box. They come first.
    pub const BOXED: usize = Self::Place as usize;
    /// Those and places. The rest are attributes.
    pub const NOUNS: usize = Self::BOXED + 1;

    /// The words that stand for any member of the kind.
    pub fn group_words(self) -> impl Iterator<Item = &'static str> {
        let words = match self {
            Self::Person => "who, someone, somebody, anyone, anybody, he, she, him, human",
            Self::Animal => "animal, pet, creature",
            Self::Vehicle => "vehicle, watercraft",
            Self::Furniture => "furniture, piece of furniture, item of furniture",
            Self::Clothing => {
                "clothing, clothing item, item of clothing, article of clothing, piece of clothing, clothes, garment, accessory"
            }
            Self::Food => "food, fast food, baked good, dessert",
            Self::Fruit => "fruit",
            Self::Vegetable => "vegetable, veggie",
            Self::Drink => "drink, beverage",
            Self::Device => "device, gadget",
            Self::Appliance => "appliance",
            Self::Tableware => "tableware, cooking utensil",
            Self::Container => "container",
            Self::Equipment => "equipment",
            Self::Toy => "toy",
            Self::Instrument => "instrument, musical instrument",
            Self::Tool => "tool",
            Self::Plant => "plant",
            Self::Part => "body part",
            Self::Structure => "structure",
            _ => "",
        };
        words.split(", ").filter(|word| !word.is_empty())
    }

    pub fn has_boxes(self) -> bool {
        (self as usize) < Self::BOXED
    }

    pub fn is_attribute(self) -> bool {
        self as usize >= Self::NOUNS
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
    use super::super::plurals::plural;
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
