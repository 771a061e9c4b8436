//! What the page remembers about the browser's history.

use std::collections::VecDeque;

use wasm_bindgen::JsValue;

use crate::runtime::tab_storage;
use crate::state::image_source::ImageSource;
use crate::state::link::Bookmark;
use crate::state::run_config::RunConfig;

/// Back can return to this many uploads, counting each change of their annotations as one.
const UPLOADS_KEPT: usize = 8;

#[derive(Default)]
pub struct HistoryState {
    /// What the current entry is about. None until the page has written to it.
    pub entry: Option<(RunConfig, Option<Bookmark>)>,
    /// Whether its question was still being typed.
    pub is_unfinished: bool,
    /// Each under a random number, which its entries hold as their state.
    uploads: VecDeque<(f64, ImageSource)>,
    /// The one that will outlast a reload.
    stored: Option<ImageSource>,
}

impl HistoryState {
    /// The state for an entry about this image. An upload is kept, since no link can hold it.
    pub fn key_for(&mut self, source: &ImageSource) -> JsValue {
        if source.upload().is_none() {
            return JsValue::NULL;
        }
        let known = self.uploads.iter().find(|(_, kept)| kept == source).map(|(key, _)| *key);
        let key = known.unwrap_or_else(|| {
            self.uploads.truncate(UPLOADS_KEPT - 1);
            self.uploads.push_front((js_sys::Math::random(), source.clone()));
            self.uploads[0].0
        });
        let before = self.stored.replace(source.clone());
        if known.is_none() || before.as_ref() != Some(source) {
            tab_storage::keep_upload(
                key,
                source,
                before.is_none_or(|it| !it.has_pixels_of(source)),
            );
        }
        key.into()
    }

    pub fn upload(&mut self, key: f64) -> Option<ImageSource> {
        if self.uploads.iter().all(|kept| kept.0 != key) {
            self.uploads.push_front((key, tab_storage::upload(key)?));
        }
        self.uploads.iter().find(|kept| kept.0 == key).map(|kept| kept.1.clone())
    }
}
