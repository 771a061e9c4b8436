//! Keeps the visitor's own image and lesson through a reload. The browser forgets them with the tab.

use std::sync::Arc;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine as _};
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_data::clevr::scene_code;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use crate::state::image_source::{Annotation, ImageSource, Upload};

/// Each name ends with the version of its format.
const IMAGE: &str = "reasonscope image 1";
const TRUTH: &str = "reasonscope truth 1";
const LESSON: &str = "reasonscope lesson 1";

/// A history entry's key, and what is known of its image: a scene code, and boxes.
type Truth = (f64, Option<String>, Vec<Bounds>);

// A browser may refuse any of these, in a sandboxed frame or for want of room.
#[wasm_bindgen(js_namespace = sessionStorage)]
extern "C" {
    #[wasm_bindgen(catch, js_name = getItem)]
    fn get_item(name: &str) -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(catch, js_name = setItem)]
    fn set_item(name: &str, text: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_name = removeItem)]
    fn remove_item(name: &str) -> Result<(), JsValue>;
}

/// What cannot be stored leaves nothing older in its place.
fn store(name: &str, text: &str) {
    set_item(name, text).or_else(|_| remove_item(name)).ok();
}

fn encoded(value: &impl Serialize) -> String {
    BASE64.encode(postcard::to_allocvec(value).expect("it is plain data"))
}

fn decoded<T: DeserializeOwned>(name: &str) -> Option<T> {
    postcard::from_bytes(&BASE64.decode(get_item(name).ok()??).ok()?).ok()
}

/// There is room for one upload. `key` is that of the history entry that shows it.
pub fn keep_upload(key: f64, source: &ImageSource, has_new_pixels: bool) {
    let ImageSource::Upload(Upload { name, stored }, annotation) = source else { return };
    if has_new_pixels {
        store(IMAGE, &encoded(&(name, &**stored)));
    }
    let truth: Truth = match annotation {
        Annotation::Scene(scene, boxes) => (key, Some(scene_code::encode(scene)), boxes.clone()),
        Annotation::Boxes(boxes) => (key, None, boxes.clone()),
    };
    store(TRUTH, &encoded(&truth));
}

pub fn upload(key: f64) -> Option<ImageSource> {
    let (_, scene, boxes) = decoded::<Truth>(TRUTH).filter(|truth| truth.0 == key)?;
    let annotation = match scene {
        Some(code) => Annotation::Scene(scene_code::decode(&code).ok()?.into(), boxes),
        None => Annotation::Boxes(boxes),
    };
    let (name, stored) = decoded(IMAGE)?;
    Some(ImageSource::Upload(Upload { name, stored: Arc::new(stored) }, annotation))
}

pub fn keep_lesson(text: &str) {
    store(LESSON, text);
}

pub fn lesson() -> Option<String> {
    get_item(LESSON).ok()?
}
