//! Photos in the page: the encoder's download, and its use.

mod offer;
mod pieces;
mod probe;

use std::sync::Arc;

use anyhow::Result;
use leptos::prelude::*;

pub use self::offer::{KeptEncoder, PhotoOffer};
use super::images::Image;
use super::jobs::Job;
use super::workshop;
use crate::engine::Sight;
use crate::engine::photo::PhotoMind;
use crate::input::square::Square;
use crate::models::photo::tower::PhotoEncoding;
use crate::models::weights::Weights;

/// What a photo is waiting for.
#[derive(Clone, Copy, Default)]
pub struct PhotoWait {
    /// Whether the set-up cannot be answered without the encoder.
    pub needs_encoder: RwSignal<bool>,
    /// What is going on, and the share that is done.
    work: RwSignal<Option<(&'static str, f32)>>,
    /// How many of the encoder's pieces are on this device, once that has been looked up.
    kept: RwSignal<usize>,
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

/// `stored` is a sample's encoding.
pub async fn see(
    mind: &PhotoMind,
    image: &Image,
    stored: Option<&Weights>,
    wait: PhotoWait,
) -> Result<Sight> {
    let square: Square = workshop::run(&Job::Square(image.print.png.clone().into()), None).await?;
    let encoding = match stored {
        Some(weights) => PhotoEncoding::load(weights),
        None => {
            let encoding = encode(mind, &square, wait).await;
            wait.work.set(None);
            encoding
        }
    };
    mind.take_in(Arc::new(encoding?), &square, image.print.size()).await
}

async fn encode(mind: &PhotoMind, square: &Square, wait: PhotoWait) -> Result<PhotoEncoding> {
    let report = |work: &'static str| move |share| wait.work.set(Some((work, share)));
    mind.open_eye(async || pieces::read_all(report("Loading the photo encoder")).await).await?;
    wait.needs_encoder.set(false);
    mind.encode(square, report("Reading the photo")).await
}
