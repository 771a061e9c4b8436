//! A CLEVR scenes file that a visitor brings, or takes away.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::subject::{Given, Upload};
use crate::input::border::scene_in;
use crate::world::bounds::Bounds;
use crate::world::clevr::{SceneFile, SceneRecord};
use crate::world::scene::Scene;

pub struct Scenes(Vec<SceneRecord>);

impl Scenes {
    pub fn read(text: &str) -> Result<Self> {
        let file: SceneFile =
            serde_json::from_str(text).context("it is not a CLEVR scenes file")?;
        ensure!(!file.scenes.is_empty(), "it has no scenes in it");
        Ok(Self(file.scenes))
    }

    pub fn first(&self) -> Result<Scene> {
        self.0[0].scene()
    }

    /// The scene that has the image's name, whatever its case and extension.
    pub fn named_for(&self, upload: &Upload) -> Option<Result<Given>> {
        let stem = |name: &str| Path::new(name).file_stem().map(|stem| stem.to_ascii_lowercase());
        let wanted = stem(&upload.name);
        let record = self.0.iter().find(|record| stem(&record.image_filename) == wanted)?;
        Some(given(record, upload))
    }

    /// For a file that was brought for this very image. Its only scene then needs no name.
    pub fn truth_for(&self, upload: &Upload) -> Result<Given> {
        let only = || (self.0.len() == 1).then(|| given(&self.0[0], upload));
        self.named_for(upload).or_else(only).with_context(|| {
            format!("none of its {} scenes has the image_filename “{}”", self.0.len(), upload.name)
        })?
    }
}

fn given(record: &SceneRecord, upload: &Upload) -> Result<Given> {
    // A scene's boxes are relative to the scene, and a screenshot has a border around that.
    let Bounds([left, top, width, height]) = scene_in(&upload.picture.0);
    let shift = |Bounds([x, y, width, height])| Bounds([left + x, top + y, width, height]);
    Ok(Given::Scene(
        record.scene()?.into(),
        record.boxes([width, height])?.into_iter().map(shift).collect(),
    ))
}

pub fn write(scene: &Scene) -> String {
    let scenes = vec![SceneRecord::new(scene, 0, "scene.png".to_owned())];
    let file = SceneFile { info: json!({ "format": 1 }), scenes };
    serde_json::to_string_pretty(&file).expect("a scene is plain data")
}
