//! The names of SNMN's nine modules.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    NoOp,
    Find,
    Transform,
    Filter,
    And,
    Or,
    Scene,
    /// The original's DescribeOne.
    Answer,
    /// The original's DescribeTwo.
    Compare,
}

pub const MODULES: usize = 9;
/// How many modules have a lens of their own.
pub const LENSES: usize = 4;

impl Kind {
    pub const ALL: [Self; MODULES] = [
        Self::NoOp,
        Self::Find,
        Self::Transform,
        Self::Filter,
        Self::And,
        Self::Or,
        Self::Scene,
        Self::Answer,
        Self::Compare,
    ];

    pub fn name(self) -> &'static str {
        ["no-op", "find", "transform", "filter", "and", "or", "scene", "answer", "compare"]
            [self as usize]
    }

    /// Which lens it looks through. Filter shares Find's, and the modules that
    /// read no words have none.
    pub fn lens(self) -> Option<usize> {
        match self {
            Self::Find | Self::Filter => Some(0),
            Self::Transform => Some(1),
            Self::Answer => Some(2),
            Self::Compare => Some(3),
            _ => None,
        }
    }
}

/// How Filter uses its words. The paper's Filter has only the first manner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// Keeps what fits: "red".
    Fitting,
    /// Keeps the one that fits best: "leftmost".
    Best,
    /// Keeps what does not fit: "not red".
    Others,
}

pub const MANNERS: usize = 3;
