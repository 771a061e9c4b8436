//! The scenes and images that a model is measured on.

use std::path::{Path, PathBuf};

use anyhow::Result;
use reasonscope_core::input::picture::Picture;
use reasonscope_data::clevr::camera::WIDTH;
use reasonscope_data::clevr::formats::SceneRecord;
use reasonscope_data::clevr::render::render;
use reasonscope_data::files;
use reasonscope_train::evaluate::candidate::TestSet;

use crate::progress;

/// Without a folder of images, the scenes are rendered.
pub fn read(scenes: &Path, images: Option<PathBuf>) -> Result<TestSet> {
    let picture_of = Box::new(move |record: &SceneRecord| match &images {
        Some(folder) => files::read_picture(&folder.join(&record.image_filename)),
        None => Ok(Picture(render(&record.scene()?, WIDTH))),
    });
    let scenes = files::read_scenes(scenes)?.scenes;
    Ok(TestSet { scenes, picture_of, progress: progress::evaluating, keeps_images_apart: false })
}
