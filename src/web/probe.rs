//! The stages of the page's own engine, one at a time, for bench/browser.bench.js to time. The page
//! never calls this, and it is not a stable interface.

use anyhow::{Error, Result};
use js_sys::Float32Array;
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::networks::Networks;
use crate::classroom::gallery;
use crate::engine::{Backend, CutOut, Engine, Sight};
use crate::grounding::spread::{SpreadGrid, spread};
use crate::input::framing::encoder_input;
use crate::input::picture::Picture;
use crate::input::sentence::Sentence;
use crate::input::vocabulary::Token;
use crate::models::config::Model;
use crate::models::reasoner::Activations;
use crate::world::camera::WIDTH;
use crate::world::render::render;

/// A model that has seen the gallery's first scene.
#[wasm_bindgen]
pub struct Probe {
    networks: Networks,
    model: Model,
    picture: Picture,
    pixels: Vec<f32>,
    grid: SpreadGrid,
    sight: Sight,
}

pub type Arrays = Result<Vec<Float32Array>, String>;

#[wasm_bindgen]
impl Probe {
    pub async fn open(model: &str, on_gpu: bool) -> Result<Probe, String> {
        Self::start(model, if on_gpu { Backend::Gpu } else { Backend::Cpu }).await.map_err(worded)
    }

    /// From decoded pixels to all that the model makes of an image.
    pub async fn image(&self) -> Result<(), String> {
        self.engine()?.see(&self.picture).await.map(drop).map_err(worded)
    }

    /// From text to a trace.
    pub async fn question(&self, text: &str) -> Result<(), String> {
        self.engine()?.ask(&self.sight, text).await.map(drop).map_err(worded)
    }

    /// What the three networks below are given, as JSON.
    pub fn inputs(&self, questions: Vec<String>) -> Result<String, String> {
        let tokens: Result<Vec<_>, _> = questions.iter().map(|text| self.tokens(text)).collect();
        let (SpreadGrid { features, shares }, cells) = (&self.grid, &self.sight.seen.cells);
        let inputs = json!({ "pixels": self.pixels, "features": features, "shares": shares, "cells": cells, "tokens": tokens? });
        Ok(inputs.to_string())
    }

    pub async fn encoder(&self) -> Arrays {
        let encoding = self.engine()?.eye.encode(&self.pixels).await.map_err(worded)?;
        arrays([encoding.grid, encoding.mask])
    }

    pub async fn capsules(&self) -> Arrays {
        let mind = self.engine()?.stepwise().ok_or("it has no stem")?;
        let seen = mind.stem(&self.grid.features).await.map_err(worded)?;
        arrays([seen.cells, seen.routing])
    }

    pub async fn reasoner(&self, text: &str) -> Arrays {
        let mind = self.engine()?.stepwise().ok_or("it writes programs")?;
        let Activations { choices, word_attention, capsule_masks, maps, answer_logits } =
            mind.reason(&self.sight, &self.tokens(text)?, None).await.map_err(worded)?;
        arrays([choices, word_attention, capsule_masks, maps, answer_logits])
    }
}

impl Probe {
    async fn start(model: &str, backend: Backend) -> Result<Self> {
        let (model, mut networks) = (Model::from_name(model)?, Networks::default());
        networks.fetch(model.files()).await?;
        let eye = networks.eye(backend).await?;
        networks.start(&eye, model).await?;
        let picture = Picture(render(&gallery::SCENES[0], WIDTH));
        let sight = networks.running(model)?.see(&picture).await?;
        Ok(Self {
            pixels: encoder_input(&CutOut::candidates(&picture)[0].levels),
            grid: spread(&sight.view.grid, &sight.view.objects),
            networks,
            model,
            picture,
            sight,
        })
    }

    fn engine(&self) -> Result<&Engine, String> {
        self.networks.running(self.model).map_err(worded)
    }

    fn tokens(&self, text: &str) -> Result<Vec<Token>, String> {
        Ok(Sentence::parse(text).map_err(worded)?.tokens(crate::input::vocabulary::QUESTION_TOKENS))
    }
}

pub fn worded(error: Error) -> String {
    format!("{error:#}")
}

pub fn arrays<const N: usize>(lists: [Vec<f32>; N]) -> Arrays {
    Ok(lists.iter().map(|list| Float32Array::from(&list[..])).collect())
}
