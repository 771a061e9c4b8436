//! Divides a data set that has no split of its own into training and validation photos.

/// A photo whose id is a multiple of this is held out, as `val`. Those are `test` and `tune` in turn.
const HELD_OUT_EVERY: u64 = 4;

pub fn belongs_to(split: &str, id: &str) -> bool {
    let number = id.parse().unwrap_or_else(|_| u64::from(crc32fast::hash(id.as_bytes())));
    match number % (2 * HELD_OUT_EVERY) {
        0 => ["val", "test"].contains(&split),
        HELD_OUT_EVERY => ["val", "tune"].contains(&split),
        _ => split == "train",
    }
}
