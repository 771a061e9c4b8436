//! What the laboratory knows of the page around it. `src/web/runtime/laboratory.rs` is the other side.

use js_sys::{Array, Function};
use leptos::prelude::*;
use reasonscope_data::clevr::scene::Scene;
use reasonscope_data::clevr::scene_code;
use reasonscope_models::architecture::Architecture;
use reasonscope_models::registry;
use wasm_bindgen::JsValue;
use web_sys::File;

/// A model in the page's menu.
#[derive(Clone, PartialEq)]
pub struct ModelFiles {
    /// In links.
    pub name: String,
    pub title: String,
    pub addresses: Vec<String>,
}

impl ModelFiles {
    pub fn shipped(model: &'static Architecture) -> Self {
        let addresses = model.site_files().map(registry::site_path).collect();
        Self { name: model.name().into(), title: model.title.into(), addresses }
    }
}

#[derive(Clone, Copy)]
pub struct Host {
    open: StoredValue<Function, LocalStorage>,
    /// The name of the page's panel that is open.
    pub panel: RwSignal<String>,
    /// Those for scenes, with the visitor's own at the end.
    pub models: RwSignal<Vec<ModelFiles>>,
    /// What the visitor has brought for the failure browser.
    pub files: RwSignal<Vec<File>, LocalStorage>,
}

impl Host {
    pub fn new(open: Function) -> Self {
        let shipped = registry::models().filter(|model| !model.capabilities.reads_photos);
        Self {
            open: StoredValue::new_local(open),
            panel: RwSignal::default(),
            models: RwSignal::new(shipped.map(ModelFiles::shipped).collect()),
            files: RwSignal::new_local(Vec::new()),
        }
    }

    /// Has the page take some files, and then show a question. With no scene, it is about the image among
    /// the files. With no models, it goes to those among the files.
    pub fn open(self, files: &[File], scene: Option<&Scene>, question: &str, models: &[String]) {
        let scene =
            scene.map_or("upload".into(), |scene| format!("made.{}", scene_code::encode(scene)));
        let mut link = form_urlencoded::Serializer::new(String::new());
        link.extend_pairs([("scene", &*scene), ("q", question), ("task", "answer")]);
        link.extend_pairs(["model", "versus"].into_iter().zip(models));
        self.open
            .get_value()
            .call2(&JsValue::NULL, &Array::from_iter(files), &link.finish().into())
            .ok();
    }
}
