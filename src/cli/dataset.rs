//! The scenes, images and questions of a data folder, for training.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use reasonscope_core::input::limits::Limit;
use reasonscope_core::input::picture::Picture;
use reasonscope_data::clevr::folder::DataFolder;
use reasonscope_data::clevr::formats::{QuestionFile, QuestionRecord, SceneFile, SceneRecord};
use reasonscope_data::clevr::scene::Scene;
use reasonscope_data::files;

pub struct Dataset {
    /// How it was generated.
    pub info: serde_json::Value,
    /// Of the scenes file.
    checksum: u32,
    pub scenes: Vec<Scene>,
    image_names: Vec<String>,
    images: PathBuf,
    questions: PathBuf,
}

impl Dataset {
    pub fn open(folder: &Path) -> Result<Self> {
        let DataFolder { scenes, images, questions } = DataFolder::find(folder, "train")?;
        let parse = |bytes: &[u8]| Ok((files::parse_scenes(bytes)?, crc32fast::hash(bytes)));
        let (SceneFile { info, scenes: records }, checksum) =
            files::read(&scenes, Limit::JSON, parse)?;
        ensure!(!records.is_empty(), "{} has no scenes", folder.display());
        Ok(Self {
            info,
            checksum,
            scenes: records.iter().map(SceneRecord::scene).collect::<Result<_>>()?,
            image_names: records.into_iter().map(|record| record.image_filename).collect(),
            images,
            questions,
        })
    }

    /// Of the scenes file and all of its images.
    pub fn checksum(&self) -> Result<u32> {
        let of_image = |name: &String| {
            files::read(&self.images.join(name), Limit::IMAGE, |bytes| Ok(crc32fast::hash(bytes)))
        };
        let images: Vec<u32> = self.image_names.par_iter().map(of_image).collect::<Result<_>>()?;
        let all = [self.checksum].into_iter().chain(images).flat_map(u32::to_le_bytes);
        Ok(crc32fast::hash(&Vec::from_iter(all)))
    }

    pub fn picture(&self, index: usize) -> Result<Picture> {
        files::read_picture(&self.images.join(&self.image_names[index]))
    }

    /// The folder's own questions, each with the index of its scene.
    pub fn questions(&self) -> Result<Vec<(usize, QuestionRecord)>> {
        let scene_of: HashMap<&String, usize> = self.image_names.iter().zip(0..).collect();
        let records = files::read_json::<QuestionFile>(&self.questions)?.answered()?;
        let read = records.into_iter().map(|record| {
            let name = &record.image_filename;
            let scene =
                scene_of.get(name).with_context(|| format!("there is no scene for {name}"))?;
            Ok((*scene, record))
        });
        read.collect()
    }
}
