//! Snaps a map of selected cells to the objects that the encoder found.

use super::objects::FoundObject;

/// What the model's own answer says about how many objects it rests on.
#[derive(Clone, Copy)]
pub enum Quota {
    Any,
    AtLeastOne,
    Exactly(usize),
}

/// The objects whose cells are more selected than not, within the quota, strongest first.
pub fn snap_to_objects<'a>(
    selection: &[f32],
    objects: &'a [FoundObject],
    quota: Quota,
) -> Vec<&'a FoundObject> {
    let mut ranked: Vec<_> = objects.iter().collect();
    ranked.sort_by(|a, b| selection[b.cell].total_cmp(&selection[a.cell]));
    let selected = ranked.partition_point(|object| selection[object.cell] > 0.5);
    ranked.truncate(match quota {
        Quota::Any => selected,
        Quota::AtLeastOne => selected.max(1),
        Quota::Exactly(count) => count,
    });
    ranked
}
