//! The page's state in its address: `?scene=2&q=…&step=3&model=snmn-caps&backend=cpu`.
//! This is version 1 of the format, which is what a link without `v` means.

use leptos::prelude::window;
use web_sys::UrlSearchParams;

use super::gallery;
use crate::engine::{Backend, DEFAULT_MODEL, weight_files};

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// Counted from 0 here, and from 1 in links.
    Gallery(usize),
    Upload,
}

pub struct Link {
    pub scene: usize,
    pub question: Option<String>,
    pub step: Option<usize>,
    pub model: String,
    pub backend: Backend,
    /// What could not be restored.
    pub complaint: Option<String>,
}

fn parameters() -> Option<UrlSearchParams> {
    UrlSearchParams::new_with_str(&window().location().search().ok()?).ok()
}

impl Link {
    pub fn read() -> Self {
        let get = |name: &str| parameters()?.get(name);
        let index = |text: &String| text.parse::<usize>().ok()?.checked_sub(1);
        let mut link = Self {
            scene: 0,
            question: get("q"),
            step: get("step").as_ref().and_then(index),
            model: DEFAULT_MODEL.to_owned(),
            backend: if get("backend").as_deref() == Some("cpu") {
                Backend::Cpu
            } else {
                Backend::Gpu
            },
            complaint: None,
        };
        if let Some(scene) = get("scene") {
            match index(&scene).filter(|&scene| scene < gallery::len()) {
                Some(scene) => link.scene = scene,
                None if scene == "upload" => link.complain(
                    "this link is about an uploaded image, which stayed on its owner's device",
                ),
                None => link.complain("this link names a scene that the gallery does not have"),
            }
        }
        if let Some(model) = get("model") {
            match weight_files(&model) {
                Ok(_) => link.model = model,
                Err(error) => link.complain(&error.to_string()),
            }
        }
        link
    }

    fn complain(&mut self, complaint: &str) {
        self.complaint = Some(complaint.to_owned());
    }
}

pub fn write_scene(source: Source) {
    match source {
        Source::Gallery(index) => write("scene", Some(&(index + 1).to_string())),
        Source::Upload => write("scene", Some("upload")),
    }
}

/// Sets or removes one parameter, without adding to the history.
pub fn write(name: &str, value: Option<&str>) {
    let Some(parameters) = parameters().filter(|now| now.get(name).as_deref() != value) else {
        return;
    };
    match value {
        Some(value) => parameters.set(name, value),
        None => parameters.delete(name),
    }
    let address = format!("?{}", parameters.to_string());
    // Browsers refuse this in sandboxed frames, where the page works on without it.
    drop(window().history().and_then(|history| {
        history.replace_state_with_url(&wasm_bindgen::JsValue::NULL, "", Some(&address))
    }));
}
