//! The part of a picture that the encoder reads, at the encoder's size.

use serde::{Deserialize, Serialize};

use crate::grounding::familiarity::Patches;
use crate::input::framing::Framing;
use crate::input::picture::Picture;

#[derive(Clone, Serialize, Deserialize)]
pub struct CutOut {
    pub framing: Framing,
    /// `[INPUT_HEIGHT, INPUT_WIDTH, 3]`
    #[serde(with = "serde_bytes")]
    pub levels: Vec<u8>,
}

impl CutOut {
    /// One for each way to frame the picture that loses nothing but floor. There is always one.
    pub fn candidates(picture: &Picture) -> Vec<Self> {
        let cut =
            |&framing: &Framing| Self { framing, levels: framing.cut_out(picture).into_raw() };
        let framings = Framing::candidates(picture);
        let whole = cut(&framings[0]);
        let patches = Patches::of(&whole.levels);
        let others =
            framings[1..].iter().filter(|&&other| patches.loses_only_floor(framings[0], other));
        [whole].into_iter().chain(others.map(cut)).collect()
    }
}
