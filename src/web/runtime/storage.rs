//! Keeps the photo encoder's pieces in the browser's Cache Storage, in 8 bits.

use std::cell::RefCell;
use std::collections::HashMap;

use js_sys::{Array, Promise};
use leptos::prelude::*;
use reasonscope_models::download::{Download, Piece};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, Cache, CacheStorage, Request, Response};

thread_local! {
    /// Pieces that the browser would not store, as on plain HTTP or a full disk. They last for this
    /// visit.
    static UNSTORED: RefCell<HashMap<String, Blob>> = RefCell::default();
}

pub async fn resolved<T: JsCast>(promise: Promise) -> Option<T> {
    JsFuture::from(promise).await.ok()?.dyn_into().ok()
}

fn caches() -> Option<CacheStorage> {
    js_sys::Reflect::get(&window(), &"caches".into()).ok()?.dyn_into().ok()
}

fn cache_name(download: &Download) -> String {
    format!("reasonscope-{}", download.folder())
}

async fn cache(download: &Download) -> Option<Cache> {
    resolved(caches()?.open(&cache_name(download))).await
}

/// Every copy of the page on a host shares the pieces.
fn key(download: &Download, piece: Piece) -> String {
    format!("/{}/{}", cache_name(download), piece.name())
}

pub async fn kept(download: &Download, piece: Piece) -> Option<Blob> {
    if let Some(blob) = UNSTORED.with_borrow(|blobs| blobs.get(&key(download, piece)).cloned()) {
        return Some(blob);
    }
    let response: Response =
        resolved(cache(download).await?.match_with_str(&key(download, piece))).await?;
    resolved(response.blob().ok()?).await
}

pub async fn keep(download: &Download, piece: Piece, blob: Blob) {
    let store =
        async || {
            resolved::<JsValue>(cache(download).await?.put_with_str(
                &key(download, piece),
                &Response::new_with_opt_blob(Some(&blob)).ok()?,
            ))
            .await
        };
    if store().await.is_none() {
        UNSTORED.with_borrow_mut(|blobs| blobs.insert(key(download, piece), blob));
    }
}

pub async fn discard(download: &Download, piece: Piece) {
    if let Some(cache) = cache(download).await {
        resolved::<JsValue>(cache.delete_with_str(&key(download, piece))).await;
    }
}

/// For each piece, whether it is kept in 8 bits, and whether as the first release kept it. None is read.
pub async fn inventory(download: &Download) -> Vec<(Piece, [bool; 2])> {
    let mut keys = UNSTORED.with_borrow(|blobs| Vec::from_iter(blobs.keys().cloned()));
    let stored = async || resolved::<Array>(cache(download).await?.keys()).await;
    keys.extend(
        stored().await.into_iter().flatten().map(|it| it.unchecked_into::<Request>().url()),
    );
    let has = |piece| keys.iter().any(|own| own.ends_with(&key(download, piece)));
    let entry = |piece| (piece, [download.quantized(piece), piece].map(has));
    download.pieces().into_iter().map(entry).collect()
}

pub async fn forget(download: &Download) {
    UNSTORED.take();
    if let Some(caches) = caches() {
        resolved::<JsValue>(caches.delete(&cache_name(download))).await;
    }
}
