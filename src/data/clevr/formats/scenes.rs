//! CLEVR's scene files. We add three optional fields: `look`, `camera_position` and `foreign_things`.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use glam::{Vec3, Vec3A};
use reasonscope_core::boxes::bounds::Bounds;
use serde::{Deserialize, Serialize};

use crate::clevr::attributes::{Attribute, Value};
use crate::clevr::camera::Camera;
use crate::clevr::film::Film;
use crate::clevr::foreign::ForeignThing;
use crate::clevr::render;
use crate::clevr::render::Look;
use crate::clevr::scene::{Direction, Object, Scene};

#[derive(Serialize, Deserialize)]
pub struct SceneFile {
    #[serde(default)]
    pub info: serde_json::Value,
    pub scenes: Vec<SceneRecord>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SceneRecord {
    pub image_filename: String,
    /// Written for other readers.
    #[serde(skip_deserializing)]
    image_index: usize,
    objects: Vec<ObjectRecord>,
    #[serde(default)]
    directions: BTreeMap<String, Vec3>,
    /// Written for other readers; we work relations out from the positions.
    #[serde(skip_deserializing)]
    relationships: BTreeMap<&'static str, Vec<Vec<usize>>>,
    /// CLEVR-Ref+'s boxes, keyed from 1.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    obj_bbox: BTreeMap<usize, Bounds>,
    #[serde(default)]
    look: Look,
    /// For a varied scene, whose camera cannot be fitted to its objects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    camera_position: Option<Vec3A>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    foreign_things: Vec<ForeignThing>,
}

#[derive(Clone, Serialize, Deserialize)]
struct ObjectRecord {
    size: String,
    color: String,
    material: String,
    shape: String,
    #[serde(default)]
    rotation: f32,
    #[serde(rename = "3d_coords")]
    center: Vec3A,
    pixel_coords: Option<Vec3A>,
}

impl SceneFile {
    /// CLEVR's generator also writes each scene to a file of its own.
    pub fn parse(text: &str) -> Result<Self> {
        let alone = |scene| Self { info: serde_json::Value::Null, scenes: vec![scene] };
        let as_one_scene = |error| serde_json::from_str(text).map(alone).or(Err(error));
        Ok(serde_json::from_str(text).or_else(as_one_scene)?)
    }

    /// Questions and images find their scene by its name. Some file systems ignore its case.
    pub fn with_distinct_names(self) -> Result<Self> {
        let mut names = BTreeSet::new();
        for SceneRecord { image_filename: name, .. } in &self.scenes {
            ensure!(
                names.insert(name.to_lowercase()),
                "two scenes have the image_filename {name:?}"
            );
        }
        Ok(self)
    }
}

impl SceneRecord {
    pub fn new(scene: &Scene, image_index: usize, image_filename: String) -> Self {
        let indices = 0..scene.objects.len();
        let related = |direction: Direction| {
            let from =
                |anchor| indices.clone().filter(|&i| scene.lies(i, direction, anchor)).collect();
            (direction.name(), indices.clone().map(from).collect())
        };
        let axes = Direction::ALL.map(|way| (way.name().to_owned(), scene.axis(way).extend(0.0)));
        Self {
            image_filename,
            image_index,
            objects: scene.objects.iter().map(|o| ObjectRecord::new(o, &scene.camera)).collect(),
            directions: axes.into(),
            relationships: Direction::ALL.map(related).into(),
            obj_bbox: BTreeMap::new(),
            look: scene.look.clone(),
            camera_position: Some(scene.camera.position)
                .filter(|_| !scene.camera.is_clevrs() || !scene.foreign.is_empty()),
            foreign_things: scene.foreign.clone(),
        }
    }

    pub fn scene(&self) -> Result<Scene> {
        let read = || {
            let right = self.directions.get("right");
            let scene = Scene {
                objects: self.objects.iter().map(ObjectRecord::object).collect::<Result<_>>()?,
                foreign: self.foreign_things.clone(),
                right: right.map_or(Scene::CLEVR_RIGHT, |axis| axis.truncate()),
                camera: self.film_and_camera().1,
                look: self.look.clone(),
            };
            scene.checked()
        };
        read().with_context(|| format!("in the scene of {}", self.image_filename))
    }

    /// Each object's box in an image of `size`: the file's where it has them, else our renderer's.
    pub fn boxes(&self, size: [u32; 2]) -> Result<Vec<Bounds>> {
        let film = self.film_and_camera().0;
        Ok(match self.obj_bbox.len() == self.objects.len() {
            true => self.obj_bbox.values().map(|it| it.scaled(film.size(), size)).collect(),
            false => render::boxes(&self.scene()?).iter().map(|it| film.place(*it, size)).collect(),
        })
    }

    fn film_and_camera(&self) -> (Film, Camera) {
        if let Some(position) = self.camera_position {
            return (Film::CLEVR, Camera::at(position));
        }
        let sightings = self.objects.iter().filter_map(|o| Some((o.center, o.pixel_coords?)));
        Film::fit(&Vec::from_iter(sightings))
    }
}

impl ObjectRecord {
    fn new(object: &Object, camera: &Camera) -> Self {
        let [size, color, material, shape] = object.values.map(|value| value.name().to_owned());
        let center = object.center();
        let pixel_coords = Some(camera.project(center));
        Self { size, color, material, shape, rotation: object.rotation, center, pixel_coords }
    }

    fn object(&self) -> Result<Object> {
        let read = |name: &str, attribute: Attribute| {
            let value = Value::from_name(&name.trim().to_lowercase());
            let value = value.filter(|value| value.attribute() == attribute);
            value.with_context(|| {
                let known: Vec<_> = attribute.values().iter().map(|value| value.name()).collect();
                format!("{name:?} is not a {}; use {}", attribute.name(), known.join(", "))
            })
        };
        let values = [
            read(&self.size, Attribute::Size)?,
            read(&self.color, Attribute::Color)?,
            read(&self.material, Attribute::Material)?,
            read(&self.shape, Attribute::Shape)?,
        ];
        Ok(Object { values, position: self.center.truncate(), rotation: self.rotation })
    }
}

#[cfg(test)]
mod tests {
    use reasonscope_core::random::Random;

    use super::*;
    use crate::clevr::sampler::sample_scene;

    #[test]
    fn a_written_scene_reads_back() {
        let scene = sample_scene(5, &mut Random::new(3, 0));
        let json = serde_json::to_string(&SceneRecord::new(&scene, 0, "a.png".into())).unwrap();
        let read = serde_json::from_str::<SceneRecord>(&json).unwrap().scene().unwrap();
        assert_eq!((&read.objects, &read.look), (&scene.objects, &scene.look));
        assert!(read.camera.position.distance(scene.camera.position) < 0.01);
    }

    #[test]
    fn an_unknown_value_is_named() {
        let json = r#"{"image_filename": "a.png", "objects": [{"size": " Large", "color": "pink",
            "material": "metal", "shape": "cube", "3d_coords": [0, 0, 0.7]}]}"#;
        let error = serde_json::from_str::<SceneRecord>(json).unwrap().scene().unwrap_err();
        assert!(format!("{error:#}").contains("a.png: \"pink\" is not a color"), "{error:#}");
    }
}
