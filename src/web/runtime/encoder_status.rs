//! How far an encoder that must be downloaded has come.

use leptos::prelude::*;

#[derive(Clone, Copy, Default)]
pub struct EncoderStatus {
    /// Whether the question cannot be answered without it.
    pub is_needed: RwSignal<bool>,
    /// What it is doing, and the share of that which is done.
    pub work: RwSignal<Option<(&'static str, f32)>>,
    /// The share of a photo that has been read, which goes on whatever the page shows.
    pub reading: RwSignal<Option<f32>>,
    /// The share of its pieces that are on this device, and their megabytes, once that has been looked up.
    pub kept: RwSignal<(f32, f32)>,
}

/// The encoder is not all on this device, and the visitor must agree to fetch it.
#[derive(Debug)]
pub struct NeedsEncoder;

impl std::fmt::Display for NeedsEncoder {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("the photo model needs its encoder")
    }
}

impl std::error::Error for NeedsEncoder {}

/// The site's own copy of an encoder cannot be had. It holds the encoder's title.
#[derive(Debug)]
pub struct MissingCopy(pub &'static str);

impl std::fmt::Display for MissingCopy {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "the coached models work, but those as published need {}, which this site lacks if it was built where \
             huggingface.co was out of reach. It cannot be loaded",
            self.0
        )
    }
}
