//! Encodes a photo in a worker of its own. That goes on while the visitor does other things, and the
//! encoder's memory is freed with the worker.

use std::cell::Cell;
use std::sync::Arc;

use anyhow::{Result, bail};
use futures_channel::oneshot::{self, Receiver, Sender};
use futures_util::future::{Either, select};
use js_sys::Function;
use leptos::prelude::*;
use leptos::task::spawn_local;
use reasonscope_core::extent::Extent;
use reasonscope_core::feature_map::FeatureMap;
use reasonscope_core::input::crop::Crop;
use reasonscope_engine::{Backend, Encoder, Runtime};
use reasonscope_models::pending::Progress;
use reasonscope_models::weights::WeightFiles;
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use crate::runtime::encoder_status::{EncoderStatus, NeedsEncoder};
use crate::runtime::jobs::serialized;
use crate::runtime::stored_downloads::{Damaged, Pieces};
use crate::runtime::{photo_transfer, storage, worker};
use crate::state::models::{photo_download, photo_model};

thread_local! {
    /// Dropping it ends the reading that is under way.
    static STOPPER: Cell<Option<Sender<()>>> = const { Cell::new(None) };
}

/// A square grid's side and its features, or the place of a damaged piece.
type Encoded = Result<(usize, Vec<f32>), usize>;

/// The photo that was last asked for, by its checksum.
#[derive(Default)]
pub struct PhotoReading {
    running: Option<(u32, Receiver<Result<FeatureMap>>)>,
    done: Option<(u32, FeatureMap)>,
}

/// Whoever waits for it is told that the encoder is needed, and so offers to begin again.
pub fn cancel() {
    STOPPER.take();
}

impl PhotoReading {
    /// The reading goes on if this is dropped, until another photo is asked for.
    pub async fn features(
        &mut self,
        crop: &Crop,
        may_use_gpu: bool,
        status: EncoderStatus,
    ) -> Result<FeatureMap> {
        let checksum = crop.checksum();
        if self.done.as_ref().is_none_or(|done| done.0 != checksum) {
            self.running.take_if(|running| running.0 != checksum);
            let begin = || (checksum, begin(crop.clone(), may_use_gpu, status));
            let features = (&mut self.running.get_or_insert_with(begin).1).await;
            self.running = None;
            self.done = Some((checksum, features??));
        }
        let (_, done) = self.done.as_ref().expect("it has just been filled");
        Ok(FeatureMap::new(done.extent, done.values.clone(), crop))
    }
}

fn begin(crop: Crop, may_use_gpu: bool, status: EncoderStatus) -> Receiver<Result<FeatureMap>> {
    let ((sender, receiver), (stopper, stopped)) = (oneshot::channel(), oneshot::channel());
    STOPPER.set(Some(stopper));
    spawn_local(async move {
        let features = match select(Box::pin(read(&crop, may_use_gpu, status)), stopped).await {
            Either::Left((features, _)) => features,
            Either::Right(_) => Err(NeedsEncoder.into()),
        };
        status.reading.set(None);
        sender.send(features).ok();
    });
    receiver
}

async fn read(crop: &Crop, may_use_gpu: bool, status: EncoderStatus) -> Result<FeatureMap> {
    let (download, report) = (photo_download(), move |share| status.reading.set(Some(share)));
    let pieces = photo_transfer::pieces(download, &|| report(0.0)).await?;
    let job = postcard::to_allocvec(&(crop, may_use_gpu))?;
    let result = match worker::ask_its_own(&job, &pieces, report).await? {
        Some(result) => result,
        None => perform(&job, pieces, &report).await,
    };
    match worker::parsed::<Encoded>(&result)? {
        Ok((side, values)) => {
            Ok(FeatureMap::new(Extent { rows: side, columns: side }, values, crop))
        }
        Err(place) => {
            storage::discard(download, download.quantized(download.pieces()[place])).await;
            bail!(NeedsEncoder)
        }
    }
}

/// The worker's side.
#[wasm_bindgen]
pub async fn encode_photo(job: Vec<u8>, pieces: Vec<Blob>, report: Function) -> Vec<u8> {
    perform(&job, pieces, &|share| drop(report.call1(&JsValue::NULL, &share.into()))).await
}

/// An emulated GPU would take many times as long as the CPU, so it is passed over, as is one that fails.
async fn perform(job: &[u8], pieces: Vec<Blob>, progress: Progress<'_>) -> Vec<u8> {
    let (crop, may_use_gpu): (Crop, bool) =
        postcard::from_bytes(job).expect("both threads run the same code");
    #[allow(clippy::arc_with_non_send_sync, reason = "a page has one thread")]
    let (crops, pieces) = ([crop], Arc::new(Pieces(pieces)));
    let mut backend = if may_use_gpu { Backend::Auto } else { Backend::Cpu };
    let encode = async |backend| {
        let (runtime, files) = (Runtime::open(backend).await?, WeightFiles::new());
        let encoder = Encoder::load(photo_model().encoder, &files, pieces.clone(), &runtime)?;
        encoder.network().encode(&crops, progress).await
    };
    serialized::<Encoded>(loop {
        match encode(backend).await {
            Ok(features) => break Ok(Ok((features.extent.rows, features.values))),
            Err(error) => match error.downcast_ref() {
                Some(&Damaged(place)) => break Ok(Err(place)),
                None if backend == Backend::Cpu => break Err(error),
                None => backend = Backend::Cpu,
            },
        }
    })
}
