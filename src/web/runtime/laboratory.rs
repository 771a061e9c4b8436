//! The page's side of the laboratory, a second wasm module that is fetched when it is first opened.
//! `src/lab/views/mod.rs` is the other side.

use anyhow::{Context, Result};
use js_sys::{Array, Function};
use reasonscope_models::registry::site_path;
use wasm_bindgen::prelude::*;
use web_sys::{Element, File};

use crate::runtime::network::download;
use crate::state::models::Model;
use crate::state::own_models::sources;
use crate::state::text;

#[wasm_bindgen(inline_js = "export async function start(address, parent, open) {
  const lab = await import(new URL(address, document.baseURI));
  await lab.default();
  return new lab.Laboratory(parent, open);
}")]
extern "C" {
    #[derive(Clone)]
    pub type Laboratory;

    #[wasm_bindgen(catch)]
    async fn start(address: &str, parent: &Element, open: &Function) -> Result<JsValue, JsValue>;

    /// By the panel's name in links.
    #[wasm_bindgen(method)]
    pub fn show(this: &Laboratory, panel: &str);

    #[wasm_bindgen(method)]
    fn offer(this: &Laboratory, name: &str, title: &str, addresses: Array);

    /// Files for the failure browser.
    #[wasm_bindgen(method)]
    pub fn take(this: &Laboratory, files: Array);
}

impl Laboratory {
    /// It draws itself in `parent`, and calls `open` with files and a link for the page to show.
    pub async fn load(
        parent: &Element,
        open: impl Fn(Vec<File>, String) + 'static,
    ) -> Result<Self> {
        let open = Closure::<dyn Fn(Array, String)>::new(move |files: Array, link| {
            open(files.iter().map(JsCast::unchecked_into).collect(), link)
        });
        // A browser never tries an address again once its import has failed.
        let address = format!(
            "lab/{}?{}",
            text::decode(&download("lab/module.txt").await?),
            js_sys::Date::now()
        );
        let started = start(&address, parent, open.into_js_value().unchecked_ref()).await;
        Ok(started.ok().context("its code could not be fetched or started")?.unchecked_into())
    }

    pub fn offer_model(&self, model: Model) {
        let copy = model.encoder.download.map(|it| site_path(it.name));
        let addresses = sources(model).into_iter().map(|source| source.address).chain(copy);
        self.offer(model.name(), model.title, addresses.map(JsValue::from).collect());
    }
}
