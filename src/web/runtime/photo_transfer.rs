//! Brings the photo encoder's pieces to this device, from the site's own copy or from the original file.

use anyhow::{Context, Result, ensure};
use futures_channel::oneshot;
use gloo_net::http::Request;
use leptos::prelude::*;
use reasonscope_models::download::{Download, Piece, RETRY_WAITS, check_status};
use serde_bytes::ByteBuf;
use web_sys::{AbortSignal, Blob, File, RequestCache};

use crate::runtime::encoder_status::NeedsEncoder;
use crate::runtime::jobs::Job;
use crate::runtime::{storage, worker};

/// The original file's table of contents lies within so many bytes.
const CONTENTS_BYTES: i32 = 1 << 17;

/// Where the pieces are read from.
pub enum Origin {
    /// This site, which has them in 8 bits.
    Site,
    Address(String),
    File(File),
}

/// scripts/add_photo_encoder.sh leaves this mark.
pub fn is_on_site() -> bool {
    document().query_selector("meta[name=photo-encoder]").is_ok_and(|mark| mark.is_some())
}

/// A piece that fails is asked for again, and the first failure names the cause.
pub async fn fetch(
    download: &Download,
    piece: Piece,
    origin: &Origin,
    stop: &AbortSignal,
) -> Result<()> {
    let mut result = attempt(download, piece, origin, stop).await;
    for wait in RETRY_WAITS {
        if result.is_err() && !stop.aborted() && !matches!(origin, Origin::File(_)) {
            let (sender, elapsed) = oneshot::channel::<()>();
            set_timeout(move || drop(sender), wait);
            elapsed.await.ok();
            result = attempt(download, piece, origin, stop).await.or(result);
        }
    }
    result
}

async fn attempt(
    download: &Download,
    piece: Piece,
    origin: &Origin,
    stop: &AbortSignal,
) -> Result<()> {
    let small = download.quantized(piece);
    let request = match origin {
        Origin::Site => Request::get(&format!("{}/{}", download.folder(), small.name())),
        Origin::Address(address) => {
            Request::get(&download.address_in(address)).header("Range", &piece.range_header())
        }
        Origin::File(file) => {
            let part =
                file.slice_with_f64_and_f64(piece.bytes().start as f64, piece.bytes().end as f64);
            return quantize(download, piece, &part.ok().context("the file cannot be read")?).await;
        }
    };
    let response = request.cache(RequestCache::NoStore).abort_signal(Some(stop)).send().await;
    let response = response
        .ok()
        .context("the server cannot be reached, or does not let this page read from it")?;
    let is_small = matches!(origin, Origin::Site);
    if !(is_small && response.ok()) {
        check_status(response.status())?;
    }
    // A blob takes none of the tab's memory.
    let body = async || storage::resolved(web_sys::Response::from(response).blob().ok()?).await;
    let blob: Blob = body().await.context("the download was interrupted")?;
    if !is_small {
        return quantize(download, piece, &blob).await;
    }
    small.check(&worker::bytes(&blob).await?)?;
    storage::keep(download, small, blob).await;
    Ok(())
}

/// Checks one of the original's pieces, and keeps it in 8 bits. The first must be done first.
async fn quantize(download: &Download, piece: Piece, original: &Blob) -> Result<()> {
    let first = storage::kept(download, download.quantized(download.pieces()[0])).await;
    let contents = first.as_ref().unwrap_or(original).slice_with_i32_and_i32(0, CONTENTS_BYTES);
    let contents = worker::bytes(&contents.ok().context("the file cannot be read")?).await?;
    let job = Job::Quantize { start: piece.bytes().start, contents: contents.into() };
    let small: ByteBuf = worker::run(&job, Some(original)).await?;
    storage::keep(download, download.quantized(piece), gloo_file::Blob::new(&small[..]).into())
        .await;
    Ok(())
}

/// All the pieces in 8 bits. Those that the first release kept are replaced by such on the way. `begins`
/// is called once none is known to be missing.
pub async fn pieces(download: &Download, begins: &dyn Fn()) -> Result<Vec<Blob>> {
    let (inventory, mut blobs) = (storage::inventory(download).await, Vec::new());
    ensure!(inventory.iter().all(|(_, kept)| kept.contains(&true)), NeedsEncoder);
    begins();
    for (piece, [_, is_original]) in inventory {
        if is_original {
            let original = storage::kept(download, piece).await.ok_or(NeedsEncoder)?;
            // A damaged one is then missing, and is fetched again.
            quantize(download, piece, &original).await.ok();
            storage::discard(download, piece).await;
        }
        blobs.push(storage::kept(download, download.quantized(piece)).await.ok_or(NeedsEncoder)?);
    }
    Ok(blobs)
}
