//! Fetches the photo encoder's pieces, and keeps them on the device.

use std::cell::RefCell;
use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use js_sys::{Promise, Uint8Array};
use leptos::prelude::window;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, Blob, Cache, CacheStorage, File, RequestCache, Response};

use super::NeedsEncoder;
use crate::models::photo::checkpoint::{self, Piece, Tensors};

const CACHE: &str = "reasonscope-photo-encoder";

thread_local! {
    /// Pieces that the browser would not store, as on plain HTTP or a full disk. They last for this visit.
    static UNSTORED: RefCell<HashMap<String, Blob>> = RefCell::default();
}

pub enum Source {
    Address(String),
    File(File),
}

async fn settled<T: JsCast>(promise: Promise) -> Option<T> {
    JsFuture::from(promise).await.ok()?.dyn_into().ok()
}

fn caches() -> Option<CacheStorage> {
    js_sys::Reflect::get(&window(), &"caches".into()).ok()?.dyn_into().ok()
}

async fn cache() -> Option<Cache> {
    settled(caches()?.open(CACHE)).await
}

/// Every copy of the page on a host shares the pieces.
fn key(piece: Piece) -> String {
    format!("/{CACHE}/{}", piece.name())
}

async fn kept(piece: Piece) -> Option<Blob> {
    if let Some(blob) = UNSTORED.with_borrow(|blobs| blobs.get(&key(piece)).cloned()) {
        return Some(blob);
    }
    let response: Response = settled(cache().await?.match_with_str(&key(piece))).await?;
    settled(response.blob().ok()?).await
}

async fn keep(piece: Piece, bytes: &[u8]) {
    let blob = Blob::from(gloo_file::Blob::new(bytes));
    let store = async || {
        settled::<JsValue>(
            cache()
                .await?
                .put_with_str(&key(piece), &Response::new_with_opt_blob(Some(&blob)).ok()?),
        )
        .await
    };
    if store().await.is_none() {
        UNSTORED.with_borrow_mut(|blobs| blobs.insert(key(piece), blob));
    }
}

async fn bytes_of(blob: &Blob) -> Option<Vec<u8>> {
    Some(Uint8Array::new(&settled::<JsValue>(blob.array_buffer()).await?).to_vec())
}

pub async fn missing() -> Vec<Piece> {
    let mut missing = Vec::new();
    for piece in Piece::all() {
        missing.extend(kept(piece).await.is_none().then_some(piece));
    }
    missing
}

pub async fn forget() {
    UNSTORED.take();
    if let Some(caches) = caches() {
        settled::<JsValue>(caches.delete(CACHE)).await;
    }
}

pub async fn fetch(piece: Piece, source: &Source, stop: &AbortSignal) -> Result<()> {
    let bytes = match source {
        Source::Address(address) => {
            let request = gloo_net::http::Request::get(&checkpoint::address_in(address))
                .header("Range", &piece.range_header());
            let response =
                request.cache(RequestCache::NoStore).abort_signal(Some(stop)).send().await;
            let response = response
                .ok()
                .context("the server cannot be reached, or does not let this page read from it")?;
            checkpoint::check_status(response.status())?;
            response.binary().await.ok().context("the download was interrupted")?
        }
        Source::File(file) => {
            let part = file
                .slice_with_f64_and_f64(piece.bytes().start as f64, piece.bytes().end as f64)
                .ok();
            bytes_of(&part.context("the file cannot be read")?)
                .await
                .context("the file cannot be read")?
        }
    };
    piece.check(&bytes)?;
    keep(piece, &bytes).await;
    Ok(())
}

/// A piece that was damaged on the device is thrown away, to be fetched again.
pub async fn read_all(progress: impl Fn(f32)) -> Result<Tensors> {
    ensure!(missing().await.is_empty(), NeedsEncoder);
    let mut tensors = Tensors::default();
    for (done, piece) in Piece::all().enumerate() {
        progress(done as f32 / Piece::all().len() as f32);
        let bytes = bytes_of(&kept(piece).await.ok_or(NeedsEncoder)?).await;
        let Some(bytes) = bytes.filter(|bytes| piece.check(bytes).is_ok()) else {
            if let Some(cache) = cache().await {
                settled::<JsValue>(cache.delete_with_str(&key(piece))).await;
            }
            return Err(NeedsEncoder.into());
        };
        tensors.add(piece.bytes().start, &bytes)?;
    }
    Ok(tensors)
}
