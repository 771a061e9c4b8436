//! What a model says of its own insides, so that the page can draw any model with no code for it.

pub mod diagram;
pub mod worked;

/// Where a value comes from. Its pictures and its symbols share a colour.
#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Hue {
    Image,
    Words,
    /// From the two together.
    Both,
    /// From training.
    Learned,
}
