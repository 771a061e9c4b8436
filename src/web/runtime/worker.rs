//! The page's side of public/worker.js: a worker that runs this same wasm module, and does `jobs`.
//!
//! The worker replies with a job's bytes, with the reason that there are none, or with null if the module
//! cannot run there. Given the photo encoder's pieces in place of a file, it encodes a photo, and first
//! sends the shares that are done.
//!
//! `gloo-worker` does not fit. It never reports a worker that fails to start, so the main thread
//! could not take over, and its workers fetch and compile the module again.

use std::cell::Cell;

use anyhow::{Context, Error, Result, anyhow};
use js_sys::{Array, ArrayBuffer, Function, JsString, Promise, Uint8Array};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, MessageChannel, MessageEvent, MessagePort, Worker, WorkerOptions, WorkerType};

use crate::runtime::jobs::{Fallible, Job, perform};
use crate::runtime::storage::resolved;

#[wasm_bindgen]
extern "C" {
    /// The address of the script that loads this module.
    #[wasm_bindgen(thread_local_v2, js_namespace = ["import", "meta"], js_name = url)]
    static GLUE: JsString;
}

thread_local! {
    static WORKER: Option<Worker> = start();
    static HAS_FAILED: Cell<bool> = const { Cell::new(false) };
}

fn start() -> Option<Worker> {
    let options = WorkerOptions::new();
    options.set_type(WorkerType::Module);
    Worker::new_with_options("worker.js", &options).ok()
}

/// `T` is what [`Job`] says that the job gives. Where no worker starts, as in a sandboxed frame,
/// this thread does the job.
pub async fn run<T: DeserializeOwned>(job: &Job, file: Option<&Blob>) -> Result<T> {
    parsed(&result_of(&postcard::to_allocvec(job)?, file).await?)
}

async fn result_of(job: &[u8], file: Option<&Blob>) -> Result<Vec<u8>> {
    let worker = WORKER.with(Clone::clone).filter(|_| !HAS_FAILED.get());
    if let Some(result) = ask(worker.as_ref(), job, file.cloned().into(), Box::new(drop)).await? {
        return Ok(result);
    }
    HAS_FAILED.set(true);
    Ok(perform(job, &if let Some(file) = file { bytes(file).await? } else { Vec::new() }))
}

pub fn parsed<T: DeserializeOwned>(result: &[u8]) -> Result<T> {
    postcard::from_bytes::<Fallible<T>>(result)?.map_err(Error::msg)
}

/// Has a photo encoded by a new worker, which ends with this future. None if no worker starts.
pub async fn ask_its_own(
    job: &[u8],
    pieces: &[Blob],
    progress: impl Fn(f32) + 'static,
) -> Result<Option<Vec<u8>>> {
    struct Own(Option<Worker>);
    impl Drop for Own {
        fn drop(&mut self) {
            self.0.iter().for_each(Worker::terminate);
        }
    }
    let worker = Own(start());
    ask(worker.0.as_ref(), job, Array::from_iter(pieces).into(), Box::new(progress)).await
}

pub async fn bytes(file: &Blob) -> Result<Vec<u8>> {
    let buffer = resolved(file.array_buffer()).await;
    Ok(taken(&buffer.context("the browser was not allowed to read it, or it has changed")?))
}

/// Frees the buffer at once, by handing it to a port that is closed. The garbage collector would let
/// a whole encoder's pieces pile up first.
fn taken(buffer: &ArrayBuffer) -> Vec<u8> {
    let bytes = Uint8Array::new(buffer).to_vec();
    if let Ok(port) = MessageChannel::new().map(|channel| channel.port1()) {
        port.close();
        port.post_message_with_transferable(&JsValue::NULL, &Array::of1(buffer)).ok();
    }
    bytes
}

/// None if the worker cannot run the module.
async fn ask(
    worker: Option<&Worker>,
    job: &[u8],
    file: JsValue,
    progress: Box<dyn Fn(f32)>,
) -> Result<Option<Vec<u8>>> {
    let Some(worker) = worker else { return Ok(None) };
    let reply = exchange(worker, job, file, progress).await.ok().filter(|reply| !reply.is_null());
    match reply.as_ref().and_then(JsValue::as_string) {
        Some(failure) => Err(anyhow!(failure)),
        None => Ok(reply.map(|reply| taken(reply.unchecked_ref()))),
    }
}

async fn exchange(
    worker: &Worker,
    job: &[u8],
    file: JsValue,
    progress: Box<dyn Fn(f32)>,
) -> Result<JsValue, JsValue> {
    let (channel, mut ends) = (MessageChannel::new()?, None::<(Function, Function)>);
    let reply = Promise::new(&mut |resolve, reject| ends = Some((resolve, reject)));
    let (resolve, give_up) = ends.ok_or(JsValue::NULL)?;
    let hear = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        match event.data().as_f64() {
            Some(share) => progress(share as f32),
            None => drop(resolve.call1(&JsValue::NULL, &event.data())),
        }
    });
    let listening = Listening(channel.port1());
    listening.0.set_onmessage(Some(hear.as_ref().unchecked_ref()));
    let job = Uint8Array::from(job);
    let handed_over = Array::of2(&channel.port2(), &job.buffer());
    let parts: [JsValue; 4] =
        [GLUE.with(|glue| glue.into()), wasm_bindgen::module(), job.into(), file];
    worker.post_message_with_transfer(&Array::from_iter(parts), &handed_over)?;

    worker.add_event_listener_with_callback("error", &give_up)?;
    let reply = JsFuture::from(reply).await;
    worker.remove_event_listener_with_callback("error", &give_up)?;
    reply
}

/// A job may be given up at any wait, and its late messages must then reach no closure.
struct Listening(MessagePort);

impl Drop for Listening {
    fn drop(&mut self) {
        self.0.set_onmessage(None);
        self.0.close();
    }
}
