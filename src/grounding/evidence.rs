//! Snaps a map of selected cells to the objects that the encoder found.

use super::objects::FoundObject;

/// What the model's own answer says about how many objects it rests on.
#[derive(Clone, Copy)]
pub enum Quota {
    Any,
    AtLeastOne,
    Exactly(usize),
}

impl Quota {
    /// Of things that are each selected so surely: those that are more selected than not, within the
    /// quota, strongest first.
    pub fn take<T>(self, selected: impl Iterator<Item = (T, f32)>) -> Vec<T> {
        let mut ranked = Vec::from_iter(selected);
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let surely = ranked.partition_point(|(_, selected)| *selected > 0.5);
        let count = match self {
            Self::Any => surely,
            Self::AtLeastOne => surely.max(1),
            Self::Exactly(count) => count,
        };
        ranked.into_iter().take(count).map(|(thing, _)| thing).collect()
    }
}

pub fn snap_to_objects<'a>(
    selection: &[f32],
    objects: &'a [FoundObject],
    quota: Quota,
) -> Vec<&'a FoundObject> {
    quota.take(objects.iter().map(|object| (object, selection[object.cell])))
}
