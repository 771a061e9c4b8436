//! Measures a model through the same engine that users get.

pub mod answers;
mod grounding;
pub mod perception;
mod report;

use std::path::PathBuf;

use anyhow::Result;

use crate::files;
use crate::input::picture::Picture;
use crate::world::camera::WIDTH;
use crate::world::clevr::SceneRecord;
use crate::world::render::render;

pub struct TestSet {
    pub scenes: Vec<SceneRecord>,
    /// Without a folder of images, the scenes are rendered.
    pub images: Option<PathBuf>,
}

impl TestSet {
    fn picture(&self, record: &SceneRecord) -> Result<Picture> {
        match &self.images {
            Some(folder) => files::read_picture(&folder.join(&record.image_filename)),
            None => Ok(Picture(render(&record.scene()?, WIDTH))),
        }
    }
}
