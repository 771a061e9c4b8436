//! The scenes and images that a model is measured on.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use reasonscope_core::input::picture::Picture;
use reasonscope_data::clevr::camera::WIDTH;
use reasonscope_data::clevr::formats::SceneRecord;
use reasonscope_data::clevr::render::render;
use reasonscope_data::files;
use reasonscope_train::evaluate::candidate::TestSet;

use crate::progress;

/// Without a folder of images, the scenes are rendered.
pub fn read(scenes: Option<&Path>, images: Option<PathBuf>) -> Result<TestSet> {
    let picture_of = move |name: &str, record: Option<&SceneRecord>| match (&images, record) {
        (Some(folder), _) => files::read_picture(&folder.join(name)),
        (None, Some(record)) => Ok(Picture(render(&record.scene()?, WIDTH))),
        (None, None) => bail!("there is neither an image nor a scene for {name}"),
    };
    Ok(TestSet {
        scenes: scenes.map(files::read_scenes).transpose()?.map(|file| file.scenes),
        picture_of: Box::new(picture_of),
        progress: progress::evaluating,
        keeps_images_apart: false,
        keeps_predictions: false,
    })
}
