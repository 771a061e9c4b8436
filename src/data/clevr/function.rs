//! The functions that programs are made of.

use std::collections::HashMap;
use std::mem::discriminant;
use std::sync::LazyLock;

use reasonscope_core::wording::NUMBER_WORDS;
use strum::{IntoStaticStr, VariantArray};

use super::attributes::{Attribute, Value};
use super::report::Report;
use super::scene::Direction;
use super::syllabus::Syllabus;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Function {
    Scene,
    Filter(Value),
    Unique,
    Relate(Direction),
    Same(Attribute),
    Union,
    Intersect,
    Count,
    Exist,
    Query(Attribute),
    Equal(Attribute),
    EqualInteger,
    LessThan,
    GreaterThan,

    // CLEVR-Ref+'s two.
    /// The n-th member, from 1, counting from a side of the image: "the second from the left".
    Ordinal(u8, Direction),
    Visible(Visibility),

    // The rest are ours, for what people ask and CLEVR's templates do not.
    /// The members that lack a value: "not red".
    Exclude(Value),
    /// The member farthest in a direction: "the leftmost".
    Extreme(Direction),
    /// Given an object and a set, the member closest to that object: "the cube next to it".
    Nearest,
    /// Whether every member of a set has a value.
    All(Value),
    /// Whether all members of a set agree in an attribute.
    Alike(Attribute),
    /// The value of an attribute that most members of a set have.
    Commonest(Attribute),

    // The everyday syllabus adds these ways to pick objects…
    /// The members in one half of the picture.
    Part(Direction),
    /// The members that are what no scene holds, such as "orange": none.
    Absent,
    /// The members that another object partly hides.
    Hidden,
    /// The members of the first set that are not in the second.
    Except,
    Relation(Relation),
    /// The objects between the two members of a set.
    Between,
    /// Given two objects and a set, the member that is most nearly between them.
    Midway,
    Farthest,
    Superlative(Superlative),

    // … and these ways to answer.
    /// "Are there at least three?"
    CountIs(Comparison, u8),
    /// How many values of an attribute a set has.
    Kinds(Attribute),
    /// Whether no two members agree in an attribute.
    Distinct(Attribute),
    /// Whether some two do.
    Repeats(Attribute),
    /// Of the values that a set has, the one that the fewest members have.
    Rarest(Attribute),
    /// As `Commonest`, but a tie is "the same number".
    Majority(Attribute),
    /// The value that so many members have.
    Occurring(Attribute, u8),
    /// Whether more than half of a set have a value.
    Mostly(Value),
    /// Whether an object is in this half of the picture, or in the opposite one.
    Side(Direction),
    /// This direction's word if its set has a member, and otherwise the opposite.
    Choose(Direction),
    Report(Report),
    Sum,
    Difference,
    /// Whether two answers are both "yes".
    Both,
    /// Whether the first of two sizes is the larger, the smaller or the same.
    Sizes,
}

/// How objects can stand to an anchor, besides CLEVR's directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Relation {
    Larger,
    Smaller,
    Beside,
    Touching,
    Hiding,
    #[strum(serialize = "hidden")]
    HiddenBy,
    /// In the same half of the picture, left or right.
    #[strum(serialize = "side")]
    SameSide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Superlative {
    Largest,
    Smallest,
    Middle,
}

/// Each goes by its telling word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Comparison {
    Exactly,
    #[strum(serialize = "least")]
    AtLeast,
    #[strum(serialize = "most")]
    AtMost,
    #[strum(serialize = "more")]
    MoreThan,
    #[strum(serialize = "fewer")]
    FewerThan,
}

impl Comparison {
    pub fn holds(self, count: usize, number: usize) -> bool {
        match self {
            Self::Exactly => count == number,
            Self::AtLeast => count >= number,
            Self::AtMost => count <= number,
            Self::MoreThan => count > number,
            Self::FewerThan => count < number,
        }
    }

    fn phrase(self) -> &'static str {
        ["exactly", "at least", "at most", "more than", "fewer than"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Visibility {
    Fully,
    Partially,
}

impl Visibility {
    pub const ALL: [Self; 2] = [Self::Fully, Self::Partially];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

pub const RANKS: [&str; 9] =
    ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"];

impl Function {
    /// Weights depend on this order.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::of_clevr().chain(Self::of_everyday())
    }

    /// The first that has it.
    pub fn syllabus(self) -> Syllabus {
        if self.within(Syllabus::Clevr) == self { Syllabus::Clevr } else { Syllabus::Everyday }
    }

    /// Itself, or the most similar function that a syllabus has. That takes as many inputs.
    pub fn within(self, syllabus: Syllabus) -> Self {
        use Function::*;
        match self {
            _ if !syllabus.is_clevr() => self,
            Part(side) => Extreme(side),
            Absent => Filter(Value::Brown),
            Hidden => Visible(Visibility::Partially),
            Except => Intersect,
            Relation(_) | Between => Relate(Direction::Behind),
            Midway | Farthest => Nearest,
            Superlative(_) => Extreme(Direction::Front),
            CountIs(..) | Choose(_) => Exist,
            Kinds(_) => Count,
            Distinct(of) | Repeats(of) => Alike(of),
            Rarest(of) | Majority(of) | Occurring(of, _) => Commonest(of),
            Mostly(value) => All(value),
            Report(super::report::Report::Values(of)) => Query(of),
            Report(_) | Side(_) => Query(Attribute::Shape),
            Sum | Difference | Both => GreaterThan,
            Sizes => Equal(Attribute::Size),
            _ => self,
        }
    }

    pub(super) fn of_clevr() -> impl Iterator<Item = Self> {
        use Function::*;
        let ranked = |way| (1..=RANKS.len() as u8).map(move |rank| Ordinal(rank, way));
        [
            Scene,
            Unique,
            Union,
            Intersect,
            Nearest,
            Count,
            Exist,
            EqualInteger,
            LessThan,
            GreaterThan,
        ]
        .into_iter()
        .chain([Filter, Exclude, All].into_iter().flat_map(|of| Value::ALL.map(of)))
        .chain([Relate, Extreme].into_iter().flat_map(|of| Direction::ALL.map(of)))
        .chain(
            [Same, Query, Equal, Alike, Commonest]
                .into_iter()
                .flat_map(|of| Attribute::ALL.map(of)),
        )
        .chain(Direction::ALL.into_iter().flat_map(ranked))
        .chain(Visibility::ALL.map(Visible))
    }

    pub(super) fn of_everyday() -> impl Iterator<Item = Self> {
        use Direction::{Behind, Front, Left};
        let numbers = || 0..NUMBER_WORDS.len() as u8;
        let plain = [Self::Absent, Self::Hidden, Self::Except, Self::Between, Self::Midway];
        let by_attribute =
            [Self::Kinds, Self::Distinct, Self::Repeats, Self::Rarest, Self::Majority];
        let mut all = Vec::from(plain);
        all.extend([Self::Farthest, Self::Sum, Self::Difference, Self::Both, Self::Sizes]);
        all.extend(Direction::ALL.map(Self::Part));
        all.extend(Relation::VARIANTS.iter().map(|&it| Self::Relation(it)));
        all.extend(Superlative::VARIANTS.iter().map(|&it| Self::Superlative(it)));
        all.extend(by_attribute.into_iter().flat_map(|of| Attribute::ALL.map(of)));
        all.extend(Value::ALL.map(Self::Mostly));
        all.extend([Left, Front].map(Self::Side));
        all.extend([Left, Front, Behind].map(Self::Choose));
        all.extend(Report::ALL.map(Self::Report));
        for &comparison in Comparison::VARIANTS {
            all.extend(numbers().map(|number| Self::CountIs(comparison, number)));
        }
        for attribute in Attribute::ALL {
            all.extend(numbers().map(|times| Self::Occurring(attribute, times)));
        }
        all.into_iter()
    }

    pub fn arity(self) -> usize {
        use Function::*;
        match self {
            Scene => 0,
            Union | Intersect | Except | Nearest | Farthest | Midway => 2,
            _ if self.joins_answers() => 2,
            _ => 1,
        }
    }

    /// Whether it gives an answer, and not objects.
    pub fn answers(self) -> bool {
        use Function::*;
        self.joins_answers()
            || matches!(self, Count | Exist | Query(_) | All(_) | Alike(_) | Commonest(_))
            || matches!(self, CountIs(..) | Kinds(_) | Distinct(_) | Repeats(_) | Rarest(_))
            || matches!(self, Majority(_) | Occurring(..) | Mostly(_) | Side(_) | Choose(_))
            || matches!(self, Report(_))
    }

    /// Whether its two inputs are answers themselves.
    pub fn joins_answers(self) -> bool {
        use Function::*;
        self.compares_counts() || matches!(self, Equal(_) | Sum | Difference | Both | Sizes)
    }

    /// Whether it narrows a set down to one member.
    pub fn picks_one(self) -> bool {
        use Function::*;
        matches!(self, Ordinal(..) | Extreme(_) | Nearest | Farthest | Midway | Superlative(_))
    }

    /// Whether it keeps the members that fit a word, whatever else is in the set.
    pub fn describes(self) -> bool {
        matches!(self, Self::Filter(_) | Self::Part(_) | Self::Absent | Self::Hidden)
    }

    pub fn compares_counts(self) -> bool {
        matches!(self, Self::EqualInteger | Self::LessThan | Self::GreaterThan)
    }

    /// Whether the two are one operation, whatever their arguments.
    pub fn has_operation_of(self, other: Self) -> bool {
        discriminant(&self) == discriminant(&other)
            || (self.compares_counts() && other.compares_counts())
    }

    /// Whether the two are one operation, with arguments of the same sort.
    pub fn is_akin_to(self, other: Self) -> bool {
        use Function::*;
        match (self, other) {
            (Filter(a), Filter(b)) | (Exclude(a), Exclude(b)) | (All(a), All(b)) => {
                a.attribute() == b.attribute()
            }
            (Mostly(a), Mostly(b)) => a.attribute() == b.attribute(),
            (CountIs(a, m), CountIs(b, n)) => a == b || m == n,
            (Occurring(a, m), Occurring(b, n)) => a == b || m == n,
            // Its direction is that of the relation under it.
            (Choose(_), _) => self == other,
            _ => self.has_operation_of(other),
        }
    }

    /// Its argument in plain words: "red", or "second" and "left".
    pub fn argument(self) -> Vec<&'static str> {
        use Function::*;
        match self {
            Filter(value) | Exclude(value) | All(value) | Mostly(value) => vec![value.name()],
            Relate(way) | Extreme(way) | Part(way) | Side(way) | Choose(way) => vec![way.name()],
            Kinds(of) | Distinct(of) | Repeats(of) | Rarest(of) | Majority(of) => vec![of.name()],
            Relation(relation) => vec![relation.into()],
            Superlative(superlative) => vec![superlative.into()],
            Report(report) => vec![report.name()],
            CountIs(comparison, number) => {
                vec![comparison.into(), NUMBER_WORDS[usize::from(number)]]
            }
            Occurring(of, times) => vec![of.name(), NUMBER_WORDS[usize::from(times)]],
            Same(of) | Query(of) | Equal(of) | Alike(of) | Commonest(of) => vec![of.name()],
            Ordinal(rank, direction) => vec![RANKS[usize::from(rank) - 1], direction.name()],
            Visible(visibility) => vec![visibility.name()],
            EqualInteger => vec!["equal"],
            LessThan => vec!["fewer"],
            GreaterThan => vec!["more"],
            Scene | Unique | Union | Intersect | Nearest | Count | Exist => Vec::new(),
            Absent | Hidden | Except | Between | Midway | Farthest => Vec::new(),
            Sum | Difference | Both | Sizes => Vec::new(),
        }
    }

    /// "Red", or "second from left".
    pub fn argument_text(self) -> String {
        match self {
            Self::CountIs(comparison, number) => format!("{} {number}", comparison.phrase()),
            Self::Occurring(of, times) => format!("{} × {times}", of.name()),
            _ => self.argument().join(" from "),
        }
    }

    /// The name and arguments that stand for this function in a file.
    pub fn spelling(self) -> (String, Vec<String>) {
        let operation: &str = self.into();
        let of_attribute = |of: Attribute| format!("{operation}_{}", of.name());
        match self {
            Self::Filter(value) | Self::Exclude(value) | Self::All(value) => {
                (of_attribute(value.attribute()), vec![value.name().into()])
            }
            Self::Same(of) | Self::Query(of) | Self::Equal(of) => (of_attribute(of), Vec::new()),
            Self::Alike(of) | Self::Commonest(of) => (of_attribute(of), Vec::new()),
            _ if self.compares_counts() => (operation.into(), Vec::new()),
            Self::Ordinal(rank, direction) => {
                // CLEVR-Ref+ spells it so.
                let rank = RANKS[usize::from(rank) - 1].replace("ninth", "nineth");
                let side = format!("from {}", direction.name());
                ("filter_ordinal".into(), vec![format!("the {rank} one of the"), side])
            }
            Self::Visible(how) => {
                ("filter_visible".into(), vec![format!("{} visible", how.name())])
            }
            _ => (operation.into(), self.argument().into_iter().map(String::from).collect()),
        }
    }

    /// The inverse of [`Self::spelling`].
    pub fn from_spelling(name: &str, arguments: &[String]) -> Option<Self> {
        static SPELLINGS: LazyLock<HashMap<(String, Vec<String>), Function>> =
            LazyLock::new(|| Function::all().map(|f| (f.spelling(), f)).collect());
        SPELLINGS.get(&(name.to_owned(), arguments.to_vec())).copied()
    }
}
