//! The scenes, images and questions of a data folder, for training.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::examples::Worded;
use crate::data_folder::DataFolder;
use crate::files;
use crate::input::picture::Picture;
use crate::world::clevr::{QuestionFile, SceneFile, SceneRecord};
use crate::world::scene::Scene;

pub struct Dataset {
    /// How it was generated.
    pub info: serde_json::Value,
    /// Of the scenes file.
    pub checksum: u32,
    pub scenes: Vec<Scene>,
    image_names: Vec<String>,
    images: PathBuf,
    questions: PathBuf,
}

impl Dataset {
    pub fn open(folder: &Path) -> Result<Self> {
        let DataFolder { scenes, images, questions } = DataFolder::find(folder, "train")?;
        let SceneFile { info, scenes: records } = files::read_json(&scenes)?;
        ensure!(!records.is_empty(), "{} has no scenes", folder.display());
        Ok(Self {
            info,
            checksum: crc32fast::hash(&std::fs::read(scenes)?),
            scenes: records.iter().map(SceneRecord::scene).collect::<Result<_>>()?,
            image_names: records.into_iter().map(|record| record.image_filename).collect(),
            images,
            questions,
        })
    }

    pub fn picture(&self, index: usize) -> Result<Picture> {
        files::read_picture(&self.images.join(&self.image_names[index]))
    }

    /// The folder's own questions, each with the index of its scene.
    pub fn questions(&self) -> Result<Vec<(usize, Worded)>> {
        let scene_of: HashMap<&String, usize> = self.image_names.iter().zip(0..).collect();
        let records = files::read_json::<QuestionFile>(&self.questions)?.questions;
        let read = records.into_iter().map(|record| {
            let name = &record.image_filename;
            let scene =
                scene_of.get(name).with_context(|| format!("there is no scene for {name}"))?;
            let question = Worded::from_file(&record);
            Ok((
                *scene,
                question.with_context(|| format!("in the question {:?}", record.question))?,
            ))
        });
        read.collect()
    }
}
