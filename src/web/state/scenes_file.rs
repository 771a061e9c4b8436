//! A CLEVR scenes file that a visitor brings, or takes away.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_data::clevr::formats::{SceneFile, SceneRecord};
use reasonscope_data::clevr::scene::Scene;
use reasonscope_data::clevr::scene_code;
use serde_json::json;

/// The first release gave every scene that it saved this name.
const ANY_SCENE: &str = "scene.png";

pub struct Scenes {
    records: Vec<SceneRecord>,
    is_from_the_editor: bool,
}

/// What a file says is true of an image.
pub struct SceneTruth {
    pub scene: Scene,
    pub boxes: Vec<Bounds>,
    /// The image that the scene says it is of, if that is another.
    pub other_name: Option<String>,
}

impl Scenes {
    pub fn read(text: &str) -> Result<Self> {
        let file = SceneFile::parse(text).context("it is not a CLEVR scenes file")?;
        ensure!(!file.scenes.is_empty(), "it has no scenes in it");
        Ok(Self { is_from_the_editor: file.info == info(), records: file.scenes })
    }

    pub fn first(&self) -> Result<Scene> {
        self.records[0].scene()
    }

    /// The scene that has the image's name, whatever its case and extension, with its boxes. If the
    /// file was meant for this very image, its only scene needs no name, and there is never None.
    pub fn truth_for(
        &self,
        image_name: &str,
        scene_in_image: Bounds,
        is_meant: bool,
    ) -> Option<Result<SceneTruth>> {
        let stem = |name: &str| Path::new(name).file_stem().map(|stem| stem.to_ascii_lowercase());
        let wanted = stem(image_name);
        let named = self.records.iter().find(|record| stem(&record.image_filename) == wanted);
        let is_chance =
            |record: &&SceneRecord| self.is_from_the_editor && record.image_filename == ANY_SCENE;
        let named = named.filter(|record| is_meant || !is_chance(record));
        let record = match (named, &self.records[..]) {
            (None, _) if !is_meant => return None,
            (Some(record), _) | (None, [record]) => Ok(record),
            (None, all) => Err(anyhow!(
                "none of its {} scenes has the image_filename “{image_name}”",
                all.len()
            )),
        };
        Some(record.and_then(|record| {
            let other_name = named.is_none().then(|| record.image_filename.clone());
            Ok(SceneTruth {
                scene: record.scene()?,
                boxes: boxes(record, scene_in_image)?,
                other_name,
            })
        }))
    }
}

/// A scene's boxes are relative to the scene, and a screenshot has a border around that.
fn boxes(record: &SceneRecord, Bounds([left, top, width, height]): Bounds) -> Result<Vec<Bounds>> {
    let shift = |Bounds([x, y, width, height])| Bounds([left + x, top + y, width, height]);
    Ok(record.boxes([width, height])?.into_iter().map(shift).collect())
}

fn info() -> serde_json::Value {
    json!({ "format": 1 })
}

/// Each scene has its own, so that no other image is taken for it.
pub fn name(scene: &Scene) -> String {
    format!("scene_{:08x}", crc32fast::hash(scene_code::encode(scene).as_bytes()))
}

pub fn write(scene: &Scene) -> String {
    let scenes = vec![SceneRecord::new(scene, 0, format!("{}.png", name(scene)))];
    serde_json::to_string_pretty(&SceneFile { info: info(), scenes })
        .expect("a scene is plain data")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::gallery::SCENES;

    #[test]
    fn a_saved_scene_is_the_truth_only_about_its_own_image_unless_it_is_meant() {
        let (text, own) = (write(&SCENES[0]), format!("{}.png", name(&SCENES[0])));
        let other_name = |text: &str, image: &str, is_meant| {
            let truth =
                Scenes::read(text).unwrap().truth_for(image, Bounds([0, 0, 480, 320]), is_meant);
            truth.map(|truth| truth.unwrap().other_name)
        };
        assert_ne!(name(&SCENES[0]), name(&SCENES[1]));
        assert_eq!(other_name(&text, &own, false), Some(None));
        assert_eq!(other_name(&text, "mine.png", false), None);
        assert_eq!(other_name(&text, "mine.png", true), Some(Some(own.clone())));

        let released = text.replace(&own, ANY_SCENE);
        assert_eq!(other_name(&released, ANY_SCENE, false), None);
        assert_eq!(other_name(&released, ANY_SCENE, true), Some(None));
    }
}
