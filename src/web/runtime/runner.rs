//! Runs one configuration's models. A run may be dropped at any wait, and loses only unfinished work.

use std::sync::Arc;

use anyhow::Result;
use futures_util::future::join;
use leptos::prelude::*;
use reasonscope_data::clevr::camera::WIDTH;
use reasonscope_data::clevr::parsed_query::TooLong;
use reasonscope_engine::experiment::Misfit;
use reasonscope_engine::{Backend, Runtime};

use crate::runtime::encoder_status::{MissingCopy, NeedsEncoder};
use crate::runtime::image_cache::{Encoding, ImageCache};
use crate::runtime::images::Image;
use crate::runtime::loaded_models::LoadedModels;
use crate::runtime::outcome::Outcome;
use crate::runtime::page::{BackendStatus, Page};
use crate::runtime::photo_reading::PhotoReading;
use crate::runtime::replies;
use crate::state::gallery;
use crate::state::image_source::ImageSource;
use crate::state::run_config::RunConfig;
use crate::state::samples::SAMPLES;

pub struct Runner {
    page: Page,
    /// The CPU stands in while this is set.
    gpu_fault: Option<String>,
    pub loaded: LoadedModels,
    images: Images,
    photo: PhotoReading,
}

/// The image on show, and one that a lesson's figures are about.
#[derive(Default)]
struct Images([Option<(ImageSource, ImageCache)>; 2]);

impl Runner {
    pub fn new(page: Page) -> Self {
        let loaded = LoadedModels::new(page.encoder);
        Self {
            page,
            gpu_fault: None,
            loaded,
            images: Images::default(),
            photo: PhotoReading::default(),
        }
    }

    pub fn restart(&mut self, gpu_fault: Option<String>) {
        self.loaded.stop();
        self.gpu_fault = gpu_fault;
        for (_, cache) in self.images.0.iter_mut().flatten() {
            *cache = ImageCache::new(cache.image.clone());
        }
    }

    /// Goes on with the CPU if the GPU fails.
    pub async fn answer(&mut self, config: &RunConfig) -> Result<Outcome> {
        let backend = self.backend();
        let drawing = self.images.of(&config.source, self.page);
        let (drawn, prepared) = join(drawing, self.loaded.prepare(config, backend)).await;
        drawn.and(prepared)?;

        let is_fault = |error: &anyhow::Error| {
            !(error.is::<Misfit>()
                || error.is::<TooLong>()
                || error.is::<MissingCopy>()
                || error.is::<NeedsEncoder>())
        };
        let mut outcome = self.run_models(config).await;
        if let Err(error) = &outcome
            && is_fault(error)
            && self.backend() == Backend::Gpu
        {
            let is_secure = window().is_secure_context();
            let hint = if is_secure { "" } else { " (WebGPU needs HTTPS or localhost)" };
            self.restart(Some(format!("{error:#}{hint}")));
            outcome = self.run_models(config).await;
        }
        // Weights that do not work are fetched afresh for the next request.
        if outcome.as_ref().is_err_and(is_fault) {
            self.loaded = LoadedModels::new(self.page.encoder);
        }
        outcome
    }

    fn backend(&self) -> Backend {
        let avoids_gpu = self.page.display.read_untracked().avoids_gpu;
        if avoids_gpu || self.gpu_fault.is_some() { Backend::Cpu } else { Backend::Gpu }
    }

    async fn run_models(&mut self, config: &RunConfig) -> Result<Outcome> {
        let (runtime, experiment, status) =
            (self.runtime().await?, &config.experiment, self.page.encoder);
        let cache = self.images.of(&config.source, self.page).await?;
        let mut replies = Vec::new();
        for model in config.running().models() {
            self.loaded.start(&runtime, model).await?;
            let engine = self.loaded.running(model)?;
            let stored = self.loaded.stored_features(&config.source, model);
            let encoding = Encoding { status, photo: &mut self.photo };
            let mut input = cache.input_for(model, engine, stored, encoding).await?;
            replies.push(replies::plain(config, model, input.clone(), &self.loaded).await?);
            if !experiment.is_empty() {
                if !experiment.covers.is_empty() {
                    let covered =
                        cache.covered(&experiment.covers, input.encoded.state.framing).await?;
                    let encoding = Encoding { status, photo: &mut self.photo };
                    input = covered.input_for(model, engine, None, encoding).await?;
                }
                replies.push(replies::experimental(config, engine, input, &replies[0]).await?);
            }
        }
        Ok(Outcome { config: config.clone(), replies: replies.into_iter().map(Arc::new).collect() })
    }

    async fn runtime(&mut self) -> Result<Runtime> {
        let runtime = self.loaded.runtime(self.backend()).await?;
        self.page.backend.set(match runtime.adapter() {
            Some(adapter) => BackendStatus::Gpu { adapter: adapter.to_owned() },
            None => BackendStatus::Cpu { because: self.gpu_fault.clone() },
        });
        Ok(runtime)
    }
}

impl Images {
    /// Draws the image unless it is there already, and shows it if it is the chosen one.
    async fn of(&mut self, source: &ImageSource, page: Page) -> Result<&mut ImageCache> {
        let is_chosen = page.config.read_untracked().source.has_pixels_of(source);
        let place = &mut self.0[usize::from(!is_chosen)];
        if place.as_ref().is_none_or(|(old, _)| !old.has_pixels_of(source)) {
            let image = match source {
                ImageSource::Gallery(index) => Image::draw(&gallery::SCENES[*index], WIDTH).await?,
                ImageSource::Edited(scene) => Image::draw(scene, WIDTH).await?,
                ImageSource::Sample(index) => Image::of_sample(&SAMPLES[*index]).await?,
                ImageSource::Upload(upload, _) => Image::new(Arc::clone(&upload.stored)),
            };
            *place = Some((source.clone(), ImageCache::new(image)));
        }
        let (_, cache) = place.as_mut().expect("it has just been filled");
        if is_chosen
            && page.image.read_untracked().as_ref().is_none_or(|it| it.1.url() != cache.image.url())
        {
            page.image.set(Some((source.clone(), cache.image.clone())));
        }
        Ok(cache)
    }
}
