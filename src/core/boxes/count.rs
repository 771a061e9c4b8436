//! How many boxes an answer calls for.

use crate::math::sort_by_number;

/// What the model's own answer says about how many objects it rests on.
#[derive(Clone, Copy)]
pub enum BoxCount {
    Any,
    AtLeastOne,
    Exactly(usize),
}

impl BoxCount {
    /// Of things that are each selected so surely: those that are more selected than not, within the
    /// count, strongest first.
    pub fn take<T>(self, selected: impl Iterator<Item = (T, f32)>) -> Vec<T> {
        let mut ranked = Vec::from_iter(selected);
        sort_by_number(&mut ranked, |(_, selected)| -selected);
        let surely = ranked.partition_point(|(_, selected)| *selected > 0.5);
        let count = match self {
            Self::Any => surely,
            Self::AtLeastOne => surely.max(1),
            Self::Exactly(count) => count,
        };
        ranked.into_iter().take(count).map(|(thing, _)| thing).collect()
    }
}
