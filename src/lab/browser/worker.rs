//! Both sides of public/worker.js, as the laboratory uses it. Jobs and their results cross as JSON.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use anyhow::{Context, Error, Result, anyhow, ensure};
use js_sys::{Array, Function, JsString, Promise, Uint8Array};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Event, File, MessageChannel, MessageEvent, WorkerOptions, WorkerType};

use crate::browser::files::{fetch, file};
use crate::work::{Job, WorkerState};

const CANNOT_START: &str =
    "the laboratory needs a worker, and this browser or frame will not run one";

#[wasm_bindgen]
extern "C" {
    /// The address of the script that loads this module.
    #[wasm_bindgen(thread_local_v2, js_namespace = ["import", "meta"], js_name = url)]
    static GLUE: JsString;
}

/// The worker's side.
#[wasm_bindgen]
pub fn perform(job: &[u8], file: &[u8]) -> Vec<u8> {
    thread_local! {
        static STATE: RefCell<WorkerState> = RefCell::default();
    }
    let job = serde_json::from_slice(job).expect("both threads run the same code");
    let result = STATE.with_borrow_mut(|state| state.perform(job, file));
    serde_json::to_vec(&result.map_err(|error| format!("{error:#}")))
        .expect("a result is plain data")
}

#[derive(Clone)]
pub struct Worker {
    thread: web_sys::Worker,
    is_stopped: Rc<Cell<bool>>,
}

impl Worker {
    pub fn start() -> Result<Self> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let thread = web_sys::Worker::new_with_options("worker.js", &options);
        Ok(Self { thread: thread.ok().context(CANNOT_START)?, is_stopped: Rc::default() })
    }

    /// Frees its memory at once. Whatever waits for it gets an error.
    pub fn stop(&self) {
        self.is_stopped.set(true);
        self.thread.terminate();
        Event::new("error").and_then(|event| self.thread.dispatch_event(&event)).ok();
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.get()
    }

    /// `T` is what [`Job`] says that the job gives.
    pub async fn run<T: DeserializeOwned>(&self, job: &Job, file: Option<&File>) -> Result<T> {
        let reply = self.ask(&serde_json::to_vec(job)?, file).await.ok().context(CANNOT_START)?;
        ensure!(!self.is_stopped() && !reply.is_null(), CANNOT_START);
        match reply.as_string() {
            Some(failure) => Err(anyhow!(failure)),
            None => serde_json::from_slice::<Result<T, String>>(&Uint8Array::new(&reply).to_vec())?
                .map_err(Error::msg),
        }
    }

    pub async fn keep_weights(&self, addresses: &[String]) -> Result<()> {
        for address in addresses {
            let weights = file(address, &fetch(address).await?);
            let kept = self.run(&Job::KeepWeights(address.clone()), Some(&weights)).await;
            let () = kept.with_context(|| format!("cannot load {address}"))?;
        }
        Ok(())
    }

    pub async fn load_model(&self, addresses: &[String]) -> Result<()> {
        self.keep_weights(addresses).await?;
        self.run(&Job::LoadModel, None).await
    }

    async fn ask(&self, job: &[u8], file: Option<&File>) -> Result<JsValue, JsValue> {
        let (channel, mut give_up) = (MessageChannel::new()?, None::<Function>);
        let reply = Promise::new(&mut |resolve, reject| {
            channel.port1().set_onmessage(Some(&resolve));
            give_up = Some(reject);
        });
        let give_up = give_up.filter(|_| !self.is_stopped()).ok_or(JsValue::NULL)?;
        let parts: [JsValue; 4] = [
            GLUE.with(|glue| glue.into()),
            wasm_bindgen::module(),
            Uint8Array::from(job).into(),
            file.cloned().into(),
        ];
        self.thread
            .post_message_with_transfer(&Array::from_iter(parts), &Array::of1(&channel.port2()))?;
        self.thread.add_event_listener_with_callback("error", &give_up)?;
        let reply = JsFuture::from(reply).await;
        self.thread.remove_event_listener_with_callback("error", &give_up)?;
        channel.port1().close();
        Ok(reply?.unchecked_into::<MessageEvent>().data())
    }
}
