//! What training asks its front end for, so that it reads no files itself.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, bail};
use half::f16;
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::input::picture::Picture;
use reasonscope_data::clevr::formats::QuestionRecord;
use reasonscope_data::clevr::scene::Scene;
use reasonscope_data::photos::Entry;

use crate::download::{Download, Tensors};
use crate::weights::Weights;

/// Works out one image's features, given the image's index.
pub type Encode<'a, Number = f32> = &'a (dyn Fn(usize) -> Result<Vec<Number>> + Sync);

const ONLY_SCENES: &str = "this needs the command line";

/// A recipe asks only for what it needs. The first four are enough for a coached model.
pub trait TrainingData: Sync {
    /// Weights that stay frozen, such as the encoder's.
    fn weights(&self, name: &str) -> Result<Weights>;

    /// The scenes, and a record of how they were made.
    fn scenes(&self) -> Result<(Vec<Scene>, serde_json::Value)>;

    fn picture(&self, scene: usize) -> Result<Picture>;

    /// `[scenes, length]`, from `encode` or from an earlier run with the same scenes, encoder and seed.
    fn scene_features(&self, encoder: &Weights, length: usize, encode: Encode) -> Result<Vec<f32>>;

    /// The questions that came with the scenes, each with the index of its scene.
    fn questions(&self) -> Result<Vec<(usize, QuestionRecord)>> {
        Ok(Vec::new())
    }

    /// For REINFORCE: questions that have answers and no programs.
    fn answered_questions(&self) -> Result<Vec<(Scene, QuestionRecord)>> {
        Ok(Vec::new())
    }

    /// As `scene_features`, for a downloaded encoder. Its features are large, so they are kept at half
    /// precision, and runs with any seed share them.
    fn half_features(
        &self,
        _encoder: &Download,
        _length: usize,
        _: Encode<f16>,
    ) -> Result<Vec<f16>> {
        bail!(ONLY_SCENES)
    }

    fn downloaded(&self, _: &'static Download) -> Result<Tensors> {
        bail!(ONLY_SCENES)
    }

    fn photos(&self, _split: &str) -> Result<Vec<Entry>> {
        bail!(ONLY_SCENES)
    }

    fn photo_features(&self, _photo: &Path) -> Result<FeatureMap> {
        bail!(ONLY_SCENES)
    }

    /// The values of such features again, by the checksum of their crop.
    fn stored_photo_features(&self, _checksum: u32) -> Result<Vec<f32>> {
        bail!(ONLY_SCENES)
    }

    /// The whole of a published checkpoint, and its tokeniser's vocabulary.
    fn published_checkpoint(&self) -> Result<(Tensors, HashMap<String, usize>)> {
        bail!(ONLY_SCENES)
    }

    /// Announces a long job. What it returns is called as each of its parts is done.
    fn progress(&self, _task: &'static str, _parts: usize) -> Box<dyn Fn() + Sync> {
        Box::new(|| ())
    }
}
