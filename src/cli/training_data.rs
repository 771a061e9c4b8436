//! The files that `train` was pointed to. Each is read when a recipe asks for it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use bytemuck::Pod;
use clap::Args;
use half::f16;
use indicatif::ParallelProgressIterator;
use rayon::prelude::*;
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::input::limits::Limit;
use reasonscope_core::input::picture::Picture;
use reasonscope_data::clevr::formats::{QuestionFile, QuestionRecord};
use reasonscope_data::clevr::scene::Scene;
use reasonscope_data::files;
use reasonscope_data::photos::{self, Entry};
use reasonscope_engine::{Encoder, built_in, cache};
use reasonscope_models::download::{Download, Tensors};
use reasonscope_models::stored_features;
use reasonscope_models::training::data::{Encode, TrainingData};
use reasonscope_models::weights::{Provenance, Weights};

use crate::dataset::Dataset;
use crate::{photo_features, progress, weights_files};

#[derive(Args)]
pub struct DataOptions {
    /// A folder that `generate` wrote, or CLEVR_v1.0. For photos, a folder in GQA's or COCO's format
    #[arg(long, value_name = "DIR")]
    pub data: PathBuf,
    /// The frozen encoder's weights [default: the built-in ones]
    #[arg(long, value_name = "FILE")]
    pub encoder: Option<PathBuf>,
    /// For program-generator: add REINFORCE on questions that have answers and scenes
    #[arg(long, num_args = 2, value_names = ["QUESTIONS", "SCENES"], requires = "from")]
    pub reinforce: Option<Vec<PathBuf>>,
    /// For photo-words: a folder with google/owlvit-base-patch32's model.safetensors and vocab.json
    #[arg(long, value_name = "DIR", required_if_eq("model", "photo-words"))]
    pub owl_vit: Option<PathBuf>,
    /// For photo: the word vectors [default: the built-in ones]
    #[arg(long, value_name = "FILE")]
    pub words: Option<PathBuf>,
}

pub struct DataFiles<'a> {
    options: &'a DataOptions,
    /// The run's folder, which keeps the scenes' features.
    out: &'a Path,
    seed: u64,
    /// Of the checkpoint that the run resumes from.
    begun: Option<Provenance>,
    dataset: OnceLock<Dataset>,
    photo_encoder: Encoder,
}

impl<'a> DataFiles<'a> {
    pub fn new(
        options: &'a DataOptions,
        out: &'a Path,
        seed: u64,
        begun: Option<Provenance>,
    ) -> Result<Self> {
        Ok(Self {
            options,
            out,
            seed,
            begun,
            dataset: OnceLock::new(),
            photo_encoder: photo_features::encoder(None)?,
        })
    }

    fn dataset(&self) -> Result<&Dataset> {
        match self.dataset.get() {
            Some(dataset) => Ok(dataset),
            None => {
                Dataset::open(&self.options.data).map(|opened| self.dataset.get_or_init(|| opened))
            }
        }
    }

    /// Encoding takes minutes. The file that keeps the result is named after all that it depends on.
    fn cached<Number: Pod + Send>(
        &self,
        encoder: &str,
        length: usize,
        encode: Encode<Number>,
    ) -> Result<Vec<Number>> {
        let (dataset, version) = (self.dataset()?, env!("CARGO_PKG_VERSION"));
        let (scenes, checksum) = (&dataset.scenes, dataset.checksum()?);
        let cache = self.out.join(format!("{version}-{checksum:08x}-{encoder}.grids"));
        if let Ok(bytes) = std::fs::read(&cache)
            && bytes.len() == scenes.len() * length * size_of::<Number>()
        {
            return Ok(bytemuck::pod_collect_to_vec(&bytes));
        }

        let mut features = vec![Number::zeroed(); scenes.len() * length];
        let rows = features.par_chunks_mut(length).enumerate();
        rows.progress_with(progress::bar(scenes.len(), "encoding")).try_for_each(
            |(index, row)| encode(index).map(|values| row.copy_from_slice(&values)),
        )?;
        files::create_folder(self.out)?;
        files::write_atomically(&cache, bytemuck::cast_slice(&features))?;
        Ok(features)
    }
}

impl TrainingData for DataFiles<'_> {
    fn weights(&self, name: &str) -> Result<Weights> {
        // No recipe takes both.
        let given = self.options.encoder.as_deref().or(self.options.words.as_deref());
        given.map_or_else(|| built_in::companion(name, self.begun.as_ref()), weights_files::read)
    }

    fn scenes(&self) -> Result<(Vec<Scene>, serde_json::Value)> {
        self.dataset().map(|dataset| (dataset.scenes.clone(), dataset.info.clone()))
    }

    fn picture(&self, scene: usize) -> Result<Picture> {
        self.dataset()?.picture(scene)
    }

    fn questions(&self) -> Result<Vec<(usize, QuestionRecord)>> {
        self.dataset()?.questions()
    }

    fn scene_features(&self, encoder: &Weights, length: usize, encode: Encode) -> Result<Vec<f32>> {
        let weights = crc32fast::hash(&encoder.to_bytes()?);
        self.cached(&format!("{weights:08x}-{}", self.seed), length, encode)
    }

    fn half_features(
        &self,
        encoder: &Download,
        length: usize,
        encode: Encode<f16>,
    ) -> Result<Vec<f16>> {
        self.cached(encoder.name, length, encode)
    }

    fn downloaded(&self, download: &'static Download) -> Result<Tensors> {
        cache::tensors(download)
    }

    /// Those of the file's questions that have a scene.
    fn answered_questions(&self) -> Result<Vec<(Scene, QuestionRecord)>> {
        let Some([questions, scenes]) = self.options.reinforce.as_deref() else {
            return Ok(Vec::new());
        };
        let records = files::read_scenes(scenes)?.scenes;
        let scene_of: HashMap<_, _> =
            records.iter().map(|scene| (&scene.image_filename, scene)).collect();
        let mut answered = Vec::new();
        for record in files::read_json::<QuestionFile>(questions)?.answered()? {
            if let Some(scene) = scene_of.get(&record.image_filename) {
                answered.push((scene.scene()?, record));
            }
        }
        ensure!(
            !answered.is_empty(),
            "no question of {} has a scene in {}",
            questions.display(),
            scenes.display()
        );
        Ok(answered)
    }

    fn photos(&self, split: &str) -> Result<Vec<Entry>> {
        photos::read(&self.options.data, split)
    }

    fn photo_features(&self, photo: &Path) -> Result<FeatureMap> {
        photo_features::of(&self.photo_encoder, photo)
    }

    fn stored_photo_features(&self, checksum: u32) -> Result<Vec<f32>> {
        Ok(stored_features::values(&photo_features::stored(&self.photo_encoder, checksum)?)?.0)
    }

    fn published_checkpoint(&self) -> Result<(Tensors, HashMap<String, usize>)> {
        let (folder, mut tensors) =
            (self.options.owl_vit.as_ref().context("give --owl-vit")?, Tensors::default());
        files::read(&folder.join("model.safetensors"), Limit::WEIGHTS, |bytes| {
            tensors.add(0, bytes)
        })?;
        Ok((tensors, files::read_json(&folder.join("vocab.json"))?))
    }

    fn progress(&self, task: &'static str, parts: usize) -> Box<dyn Fn() + Sync> {
        progress::counter(parts, task)
    }
}
