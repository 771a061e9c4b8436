//! A folder of scenes and their images, as `generate` writes it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::files;
use crate::input::picture::Picture;
use crate::world::clevr::{SceneFile, SceneRecord};
use crate::world::scene::Scene;

pub struct Dataset {
    /// How it was generated.
    pub info: serde_json::Value,
    pub scenes: Vec<Scene>,
    images: Vec<PathBuf>,
}

impl Dataset {
    pub fn open(folder: &Path) -> Result<Self> {
        let SceneFile { info, scenes: records } = files::read_json(&folder.join("scenes.json"))?;
        ensure!(!records.is_empty(), "{} has no scenes", folder.display());
        Ok(Self {
            info,
            scenes: records.iter().map(SceneRecord::scene).collect::<Result<_>>()?,
            images: records.iter().map(|r| folder.join("images").join(&r.image_filename)).collect(),
        })
    }

    pub fn picture(&self, index: usize) -> Result<Picture> {
        files::read_picture(&self.images[index])
    }
}
