//! Hands an encoder its weights: the site's copy of a ResNet, or the photo encoder's pieces.

use anyhow::{Context, Result};
use leptos::prelude::*;
use reasonscope_models::download::{Download, Downloads, Tensors, Wanted};
use reasonscope_models::pending::Pending;
use reasonscope_models::registry;
use web_sys::Blob;

use crate::runtime::encoder_status::{EncoderStatus, MissingCopy};
use crate::runtime::network::download_slowly;
use crate::runtime::{photo_transfer, worker};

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

/// For the page's own thread. The status is told how far it has read.
pub struct StoredDownloads(pub EncoderStatus);

impl Downloads for StoredDownloads {
    fn tensors(&self, download: &'static Download) -> Pending<'_, Tensors> {
        Box::pin(async move {
            match download.quantized {
                None => read_site_copy(download, self.0).await,
                Some(_) => {
                    Pieces(photo_transfer::pieces(download, &|| ()).await?).tensors(download).await
                }
            }
        })
    }
}

/// In 8 bits, for any thread.
pub struct Pieces(pub Vec<Blob>);

/// The place of a piece that was damaged on the device.
#[derive(Debug)]
pub struct Damaged(pub usize);

impl std::fmt::Display for Damaged {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("the photo encoder was damaged on this device")
    }
}

impl Pieces {
    fn read<'a>(&'a self, download: &'static Download, wanted: Wanted<'a>) -> Pending<'a, Tensors> {
        Box::pin(async move {
            let mut tensors = Tensors::default();
            for (place, (piece, blob)) in download.pieces().into_iter().zip(&self.0).enumerate() {
                if place == 0 || tensors.lie_in(piece.bytes(), wanted) {
                    let bytes = worker::bytes(blob).await.context(Damaged(place))?;
                    download.quantized(piece).check(&bytes).context(Damaged(place))?;
                    tensors.add_quantized(piece.bytes(), &bytes)?;
                }
            }
            Ok(tensors)
        })
    }
}

impl Downloads for Pieces {
    fn tensors(&self, download: &'static Download) -> Pending<'_, Tensors> {
        self.read(download, &|_| true)
    }

    fn part<'a>(
        &'a self,
        of: &'static Download,
        wanted: Wanted<'a>,
    ) -> Option<Pending<'a, Tensors>> {
        Some(self.read(of, wanted))
    }
}
