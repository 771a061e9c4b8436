//! The image that a question is about, and what is known to be true of it.

use std::sync::Arc;

use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::extent::Extent;
use reasonscope_core::trace::Mask;
use reasonscope_data::clevr::attributes::full_name;
use reasonscope_data::clevr::camera::{HEIGHT, WIDTH};
use reasonscope_data::clevr::render::visible_pixels;
use reasonscope_data::clevr::sampler::MIN_VISIBLE_PIXELS;
use reasonscope_data::clevr::scene::Scene;
use reasonscope_data::clevr::truth::{Judgement, TrueAnswer, Truth};

use crate::state::gallery;
use crate::state::samples::{SAMPLES, Sample};
use crate::state::stored_image::StoredImage;

/// These make sense about any image of solids.
pub const GENERAL_QUESTIONS: [&str; 4] = [
    "How many things are there?",
    "What color is the leftmost object?",
    "Are there more cubes than spheres?",
    "How many shiny things are not cylinders?",
];

/// A true mask has half of CLEVR's resolution.
const MASK: Extent = Extent { rows: HEIGHT as usize / 2, columns: WIDTH as usize / 2 };

#[derive(Clone, PartialEq)]
pub enum ImageSource {
    /// Counted from 0 here, and from 1 in links.
    Gallery(usize),
    /// From the editor.
    Edited(Arc<Scene>),
    /// A photograph, by its place in [`SAMPLES`].
    Sample(usize),
    Upload(Upload, Annotation),
}

#[derive(Clone)]
pub struct Upload {
    pub name: String,
    pub stored: Arc<StoredImage>,
}

impl PartialEq for Upload {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.stored, &other.stored)
    }
}

/// What the visitor has said is true of an upload.
#[derive(Clone, PartialEq)]
pub enum Annotation {
    /// From a scenes file, with each object's box.
    Scene(Arc<Scene>, Vec<Bounds>),
    /// The evidence, as drawn. With no boxes, nothing is known.
    Boxes(Vec<Bounds>),
}

#[derive(Clone, Default)]
pub struct GroundTruth {
    /// None unless the scene is known.
    pub judgement: Option<Judgement>,
    pub boxes: Option<Vec<Bounds>>,
    /// Those objects' pixels, over the whole image. None for an upload.
    pub mask: Option<Mask>,
}

impl ImageSource {
    pub fn scene(&self) -> Option<&Arc<Scene>> {
        match self {
            Self::Gallery(index) => Some(&gallery::SCENES[*index]),
            Self::Edited(scene) | Self::Upload(_, Annotation::Scene(scene, _)) => Some(scene),
            Self::Sample(_) | Self::Upload(..) => None,
        }
    }

    pub fn upload(&self) -> Option<&Upload> {
        if let Self::Upload(upload, _) = self { Some(upload) } else { None }
    }

    pub fn sample(&self) -> Option<&'static Sample> {
        if let Self::Sample(index) = self { Some(&SAMPLES[*index]) } else { None }
    }

    pub fn has_pixels_of(&self, other: &Self) -> bool {
        self.upload().map_or(self == other, |upload| other.upload() == Some(upload))
    }

    /// "A large red metal cube, a small …", for those who cannot see the picture.
    pub fn description(&self) -> String {
        let Some(scene) = self.scene() else {
            return self.sample().map_or("Your image", |sample| sample.description).to_owned();
        };
        let names: Vec<_> = scene.objects.iter().map(|object| full_name(object.values)).collect();
        if names.is_empty() {
            "An empty floor".to_owned()
        } else {
            format!("A {}", names.join(", a "))
        }
    }

    pub fn suggestions(&self) -> Vec<&'static str> {
        match self {
            Self::Gallery(index) => gallery::questions(*index).collect(),
            Self::Sample(index) => SAMPLES[*index].questions.into(),
            _ => GENERAL_QUESTIONS.into(),
        }
    }

    pub fn drawn_boxes(&self) -> &[Bounds] {
        if let Self::Upload(_, Annotation::Boxes(boxes)) = self { boxes } else { &[] }
    }

    /// An object that the visitor has put out of sight. CLEVR has none, so no model can be blamed for it.
    pub fn hidden_object(&self) -> Option<String> {
        let Self::Edited(scene) = self else { return None };
        let is_hidden =
            |&object: &usize| visible_pixels(scene, object).nth(MIN_VISIBLE_PIXELS - 1).is_none();
        (0..scene.objects.len())
            .find(is_hidden)
            .map(|object| full_name(scene.objects[object].values))
    }

    pub fn truth(&self, judge: impl FnOnce(&Scene) -> Judgement) -> GroundTruth {
        let Some(scene) = self.scene() else {
            let boxes = Some(self.drawn_boxes()).filter(|drawn| !drawn.is_empty());
            return GroundTruth { boxes: boxes.map(Vec::from), ..GroundTruth::default() };
        };
        let judgement = judge(scene);
        let (boxes, mask) = match (&judgement.truth, self) {
            (
                Truth::Known(TrueAnswer { objects, .. }),
                Self::Upload(_, Annotation::Scene(_, boxes)),
            ) => (Some(objects.iter().map(|object| boxes[object]).collect()), None),
            (Truth::Known(TrueAnswer { objects, .. }), _) => {
                let pixels = objects.iter().map(|it| Vec::from_iter(visible_pixels(scene, it)));
                let pixels = Vec::from_iter(pixels);
                let boxes = pixels.iter().map(|own| Bounds::around(own.iter().copied()));
                let cell =
                    |&(x, y): &(u32, u32)| (y / 2) as usize * MASK.columns + (x / 2) as usize;
                (
                    Some(boxes.collect()),
                    Some(Mask::of_cells(MASK, pixels.iter().flatten().map(cell))),
                )
            }
            _ => (None, None),
        };
        GroundTruth { judgement: Some(judgement), boxes, mask }
    }
}
