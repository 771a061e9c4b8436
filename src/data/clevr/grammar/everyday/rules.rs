//! Loads the patterns in `patterns/`.
//!
//! `name:` starts a rule, and each line under it is `pattern => meaning`.
//!
//! - A line that starts with `3×` is three times as likely. Under `name (1):` or `name (2-10):`, a
//!   line is drawn again until it describes that many of the scene's objects.
//! - In a pattern, `{this|that}` is a choice, `[this]` is said half of the time, and `<rule>` is a
//!   phrase of another rule. The meaning calls it `rule`, or `x` if it is written `<rule:x>`.
//! - A meaning lists [`Symbol`]s and phrases. A symbol's argument may be a phrase too:
//!   `query[attribute]`. A line with no meaning means its phrases, in their order.
//! - A line's words express its first symbol, and `*` stands before the most telling one. Without
//!   that, it is the argument's word, or else the first.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use crate::clevr::grammar::pattern::Piece;
use crate::clevr::program::Function;
use crate::clevr::symbols::{SYMBOLS, Symbol};

const TRAINING: [&str; 3] = [
    include_str!("patterns/words.txt"),
    include_str!("patterns/things.txt"),
    include_str!("patterns/questions.txt"),
];

pub static RULES: LazyLock<Rules> = LazyLock::new(|| load(&TRAINING));
pub static UNSEEN_RULES: LazyLock<Rules> =
    LazyLock::new(|| load(&[&TRAINING[..], &[include_str!("patterns/unseen.txt")]].concat()));

pub type Rules = HashMap<&'static str, Rule>;

pub struct Rule {
    pub lines: Vec<Line>,
    /// How likely each line is.
    pub weights: Vec<f32>,
    /// How many objects it must describe.
    pub selects: Option<RangeInclusive<usize>>,
}

pub struct Line {
    pub pattern: Vec<Piece>,
    pub meaning: Option<Vec<Item>>,
}

/// A name and an argument, which may be empty. A bare value or number has only the name.
pub type Spelling = (&'static str, &'static str);

pub enum Item {
    Phrase(&'static str),
    Symbol(Spelling),
}

fn load(files: &[&'static str]) -> Rules {
    let (mut rules, mut name) = (Rules::new(), "");
    let lines = files.iter().flat_map(|file| file.lines()).map(str::trim);
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(header) = line.strip_suffix(':') {
            let (own, range) = header.split_once(" (").unwrap_or((header, ""));
            let ends = Vec::from_iter(range.split(['-', ')']).filter_map(|end| end.parse().ok()));
            let selects = ends.first().zip(ends.last()).map(|(&least, &most)| least..=most);
            name = own;
            rules.insert(name, Rule { lines: Vec::new(), weights: Vec::new(), selects });
            continue;
        }
        let (weight, line) = line.split_once('×').unwrap_or(("1", line));
        let rule = rules.get_mut(name).expect("a line stands under a rule");
        rule.weights.push(weight.parse().expect("a number stands before ×"));
        rule.lines.push(Line::parse(line));
    }
    rules
}

impl Line {
    fn parse(text: &'static str) -> Self {
        let (pattern, meaning) = text.split_once("=>").map_or((text, None), |(a, b)| (a, Some(b)));
        let pattern = Piece::parse(pattern);
        let names = Piece::names(&pattern);
        let item = |text: &'static str| match text.trim_end_matches(']').split_once('[') {
            Some(spelling) => Item::Symbol(spelling),
            None if names.contains(&text) => Item::Phrase(text),
            None => Item::Symbol((text, "")),
        };
        Self { meaning: meaning.map(|text| text.split_whitespace().map(item).collect()), pattern }
    }
}

pub fn symbol(spelling: Spelling) -> Symbol {
    static TABLE: LazyLock<HashMap<Spelling, Symbol>> =
        LazyLock::new(|| SYMBOLS.iter().map(|&symbol| (spelling_of(symbol), symbol)).collect());
    let number = || spelling.0.parse().ok().map(Symbol::Number);
    TABLE
        .get(&spelling)
        .copied()
        .or_else(number)
        .unwrap_or_else(|| panic!("{spelling:?} is no symbol"))
}

fn spelling_of(symbol: Symbol) -> Spelling {
    let argument = match symbol {
        Symbol::Apply(Function::Filter(value)) => return (value.name(), ""),
        Symbol::Apply(function) if function.compares_counts() => return (function.into(), ""),
        Symbol::Apply(function) => {
            return (function.into(), function.argument().pop().unwrap_or(""));
        }
        Symbol::Is(value) => value.name(),
        Symbol::Whether(direction) => direction.name(),
        Symbol::Compare(comparison) => comparison.into(),
        Symbol::Occurs(attribute) => attribute.name(),
        _ => "",
    };
    (symbol.into(), argument)
}
