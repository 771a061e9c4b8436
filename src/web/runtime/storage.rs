//! Fetches an encoder's pieces, and keeps them in the browser's Cache Storage.

use std::cell::RefCell;
use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use js_sys::{Promise, Uint8Array};
use leptos::prelude::*;
use reasonscope_models::download::{Download, Downloads, Piece, Tensors, check_status};
use reasonscope_models::pending::Pending;
use reasonscope_models::registry;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortSignal, Blob, Cache, CacheStorage, File, RequestCache, Response};

use crate::runtime::encoder_status::{EncoderStatus, MissingCopy, NeedsEncoder};
use crate::runtime::network::download_slowly;

thread_local! {
    /// Pieces that the browser would not store, as on plain HTTP or a full disk. They last for this
    /// visit.
    static UNSTORED: RefCell<HashMap<String, Blob>> = RefCell::default();
}

/// Where the pieces are read from.
pub enum Origin {
    Address(String),
    File(File),
}

async fn resolved<T: JsCast>(promise: Promise) -> Option<T> {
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

async fn kept(download: &Download, piece: Piece) -> Option<Blob> {
    if let Some(blob) = UNSTORED.with_borrow(|blobs| blobs.get(&key(download, piece)).cloned()) {
        return Some(blob);
    }
    let response: Response =
        resolved(cache(download).await?.match_with_str(&key(download, piece))).await?;
    resolved(response.blob().ok()?).await
}

async fn keep(download: &Download, piece: Piece, bytes: &[u8]) {
    let blob = Blob::from(gloo_file::Blob::new(bytes));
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

async fn bytes_of(blob: &Blob) -> Option<Vec<u8>> {
    Some(Uint8Array::new(&resolved::<JsValue>(blob.array_buffer()).await?).to_vec())
}

pub async fn missing(download: &Download) -> Vec<Piece> {
    let mut missing = Vec::new();
    for piece in download.pieces() {
        missing.extend(kept(download, piece).await.is_none().then_some(piece));
    }
    missing
}

pub async fn forget(download: &Download) {
    UNSTORED.with_borrow_mut(|blobs| {
        download.pieces().into_iter().for_each(|piece| drop(blobs.remove(&key(download, piece))))
    });
    if let Some(caches) = caches() {
        resolved::<JsValue>(caches.delete(&cache_name(download))).await;
    }
}

pub async fn fetch(
    download: &Download,
    piece: Piece,
    origin: &Origin,
    stop: &AbortSignal,
) -> Result<()> {
    let bytes = match origin {
        Origin::Address(address) => {
            let request = gloo_net::http::Request::get(&download.address_in(address))
                .header("Range", &piece.range_header());
            let response =
                request.cache(RequestCache::NoStore).abort_signal(Some(stop)).send().await;
            let response = response
                .ok()
                .context("the server cannot be reached, or does not let this page read from it")?;
            check_status(response.status())?;
            response.binary().await.ok().context("the download was interrupted")?
        }
        Origin::File(file) => {
            let part = file
                .slice_with_f64_and_f64(piece.bytes().start as f64, piece.bytes().end as f64)
                .ok();
            bytes_of(&part.context("the file cannot be read")?)
                .await
                .context("the file cannot be read")?
        }
    };
    piece.check(&bytes)?;
    keep(download, piece, &bytes).await;
    Ok(())
}

/// A piece that was damaged on the device is thrown away, to be fetched again.
async fn read_all(download: &Download, progress: impl Fn(f32)) -> Result<Tensors> {
    ensure!(missing(download).await.is_empty(), NeedsEncoder);
    let (pieces, mut tensors) = (download.pieces(), Tensors::default());
    for (done, &piece) in pieces.iter().enumerate() {
        progress(done as f32 / pieces.len() as f32);
        let bytes = bytes_of(&kept(download, piece).await.ok_or(NeedsEncoder)?).await;
        let Some(bytes) = bytes.filter(|bytes| piece.check(bytes).is_ok()) else {
            if let Some(cache) = cache(download).await {
                resolved::<JsValue>(cache.delete_with_str(&key(download, piece))).await;
            }
            return Err(NeedsEncoder.into());
        };
        tensors.add(piece.bytes().start, &bytes)?;
    }
    Ok(tensors)
}

async fn read_site_copy(download: &Download, status: EncoderStatus) -> Result<Tensors> {
    let whole = download.megabytes() as f32 * 1e6 / 2.0;
    let report =
        |bytes: usize| status.work.set(Some(("Fetching the image encoder", bytes as f32 / whole)));
    // The bar also shows while the server has yet to reply.
    report(0);
    let (path, mut tensors) = (registry::site_path(download.name), Tensors::default());
    let read = download_slowly(&path, report).await.and_then(|bytes| tensors.add(0, &bytes));
    status.work.set(Some(("Reading the image", 0.0)));
    read.map(|()| tensors).context(MissingCopy(download.title))
}

/// Hands an encoder the site's copy, or the pieces that are on this device, and reports how far it has read.
pub struct StoredDownloads(pub EncoderStatus);

impl Downloads for StoredDownloads {
    fn tensors(&self, download: &'static Download) -> Pending<'_, Tensors> {
        if download.is_on_site {
            return Box::pin(read_site_copy(download, self.0));
        }
        let report = |share| self.0.work.set(Some(("Loading the photo encoder", share)));
        Box::pin(read_all(download, report))
    }
}
