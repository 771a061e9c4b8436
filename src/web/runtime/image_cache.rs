//! An image, with what each encoder and each model has computed from it so far.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use anyhow::Result;
use leptos::prelude::*;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::input::crop::Crop;
use reasonscope_core::input::framing::Framing;
use reasonscope_engine::{EncodedImage, Engine};
use reasonscope_models::architecture::EncoderArchitecture;
use reasonscope_models::download::Download;
use reasonscope_models::registry::default_model;
use reasonscope_models::stored_features;
use reasonscope_models::weights::Weights;

use crate::runtime::encoder_status::EncoderStatus;
use crate::runtime::images::Image;
use crate::runtime::jobs::Job;
use crate::runtime::photo_reading::PhotoReading;
use crate::runtime::worker;
use crate::state::models::Model;
use crate::state::own_models::encoder_key;
use crate::state::stored_image::StoredImage;

pub struct ImageCache {
    pub image: Image,
    /// By the encoder's name, and [`encoder_key`].
    features: HashMap<(Option<&'static str>, String), FeatureMap>,
    prepared: HashMap<Model, EncodedImage>,
    covered: Option<Box<(Vec<Bounds>, ImageCache)>>,
}

/// An image, and what one model has made of it.
#[derive(Clone)]
pub struct ModelInput {
    pub image: Image,
    pub encoded: EncodedImage,
}

/// What a slow encoder needs.
pub struct Encoding<'a> {
    pub status: EncoderStatus,
    pub photo: &'a mut PhotoReading,
}

impl ImageCache {
    pub fn new(image: Image) -> Self {
        Self { image, features: HashMap::new(), prepared: HashMap::new(), covered: None }
    }

    /// `stored` is a sample photo's features.
    pub async fn input_for(
        &mut self,
        model: Model,
        engine: &Engine,
        stored: Option<&Weights>,
        encoding: Encoding<'_>,
    ) -> Result<ModelInput> {
        if let Entry::Vacant(unprepared) = self.prepared.entry(model) {
            let features = match self.features.entry((engine.encoder().name(), encoder_key(model)))
            {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => {
                    let crops = crops(&self.image.stored, model.encoder).await?;
                    unknown.insert(match stored {
                        Some(file) => stored_features::load(file, &crops[0])?,
                        None => encode(model, engine, &crops, encoding).await?,
                    })
                }
            };
            unprepared.insert(engine.prepare(features).await?);
        }
        Ok(ModelInput { image: self.image.clone(), encoded: self.prepared[&model].clone() })
    }

    /// The same image with parts covered. The last one is kept, since a photo takes long to encode.
    pub async fn covered(&mut self, covers: &[Bounds], framing: Framing) -> Result<&mut Self> {
        self.covered.take_if(|covered| covered.0 != covers);
        Ok(match &mut self.covered {
            Some(covered) => &mut covered.1,
            none => {
                let cache = Self::new(self.image.covered(covers, framing).await?);
                &mut none.insert(Box::new((covers.into(), cache))).1
            }
        })
    }
}

pub async fn crops(image: &StoredImage, encoder: &EncoderArchitecture) -> Result<Vec<Crop>> {
    if encoder.name == default_model().encoder.name {
        return Ok(image.crops.clone());
    }
    let job = Job::Crop { encoder: encoder.name.to_owned(), png: image.png.clone().into() };
    let mut crops: Vec<Crop> = worker::run(&job, None).await?;
    // The PNG may be smaller than the picture, in whose pixels boxes are given.
    crops.iter_mut().for_each(|crop| crop.framing = crop.framing.resized(image.size()));
    Ok(crops)
}

/// Only an encoder that is downloaded takes long enough to show its progress.
async fn encode(
    model: Model,
    engine: &Engine,
    crops: &[Crop],
    Encoding { status, photo }: Encoding<'_>,
) -> Result<FeatureMap> {
    let network = engine.encoder().network();
    match model.encoder.download {
        None => network.encode(crops, &|_| ()).await,
        Some(Download { quantized: Some(_), .. }) => {
            photo.features(&crops[0], engine.adapter().is_some(), status).await
        }
        Some(_) => {
            let report = |share| status.work.set(Some(("Reading the image", share)));
            let features = network.encode(crops, &report).await;
            status.work.set(None);
            features
        }
    }
}
