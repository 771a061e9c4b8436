//! The page's side of public/service_worker.js, which keeps the page and its models on the device.

use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::Deserialize;
use wasm_bindgen::closure::Closure;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{MessageEvent, ServiceWorkerContainer, ServiceWorkerRegistration};

use super::state::Page;
use crate::models::config::Model;
use crate::models::generator;

/// The worker's reply to each list of weights that it is asked to keep.
#[derive(Clone, Deserialize)]
struct Report {
    kept: Vec<String>,
    failure: Option<String>,
}

/// None on plain HTTP, in sandboxed frames and in some private windows.
fn workers() -> Option<ServiceWorkerContainer> {
    js_sys::Reflect::get(&window().navigator(), &"serviceWorker".into()).ok()?.dyn_into().ok()
}

async fn ask_to_keep(names: Vec<&'static str>) -> Result<(), JsValue> {
    let workers = workers().ok_or(JsValue::NULL)?;
    JsFuture::from(workers.register("service_worker.js")).await?;
    let registration: ServiceWorkerRegistration =
        JsFuture::from(workers.ready()?).await?.dyn_into()?;
    let names = js_sys::Array::from_iter(names.into_iter().map(JsValue::from));
    registration.active().ok_or(JsValue::NULL)?.post_message(&names)
}

#[component]
pub fn Offline(page: Page) -> impl IntoView {
    let (report, is_unable) = (RwSignal::new(None::<Report>), RwSignal::new(false));
    let is_fetching_all = RwSignal::new(false);
    let keep =
        move |names| spawn_local(async move { is_unable.set(ask_to_keep(names).await.is_err()) });

    // Nothing is kept before the first answer, which would have to wait for it. The generator gives
    // typed questions their ground truth.
    let (used, new_worker) = (Memo::new(move |_| page.fetched.get()), Trigger::new());
    Effect::new(move || {
        new_worker.track();
        if !used.read().is_empty() {
            keep([used.get(), vec![generator::NAME]].concat());
        }
    });
    if let Some(workers) = workers() {
        let hear = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            report.set(serde_json::from_str(&event.data().as_string().unwrap_or_default()).ok());
            is_fetching_all.set(false);
        });
        workers.set_onmessage(Some(hear.into_js_value().unchecked_ref()));
        let change = Closure::<dyn Fn()>::new(move || new_worker.notify());
        workers.set_oncontrollerchange(Some(change.into_js_value().unchecked_ref()));
    }

    let kept = move || {
        let names = report.get().map(|report| report.kept).unwrap_or_default();
        let is_whole =
            |model: &Model| model.files().iter().all(|file| names.iter().any(|name| name == file));
        Vec::from_iter(Model::CLEVR.into_iter().filter(is_whole).map(Model::title))
    };
    let status = move || match (report.get().and_then(|report| report.failure), kept()) {
        _ if is_unable.get() => {
            "This browser cannot keep the page for offline use. That needs HTTPS.".to_owned()
        }
        _ if is_fetching_all.get() => "Fetching every model…".to_owned(),
        (Some(failure), _) => format!("Not all could be kept for offline use: {failure}."),
        (_, kept) if kept.is_empty() => "Not yet kept for offline use.".to_owned(),
        (_, kept) if kept.len() == Model::CLEVR.len() => {
            "Works offline, with every model.".to_owned()
        }
        (_, kept) => format!("Works offline, with {}.", kept.join(", ")),
    };
    let keep_all = move |_| {
        is_fetching_all.set(true);
        keep(Model::CLEVR.into_iter().flat_map(Model::files).collect());
    };
    view! {
        <div class="row">
            <span data-testid="offline">{status}</span>
            <button hidden=move || is_unable.get() || kept().len() == Model::CLEVR.len() on:click=keep_all>"Keep them all"</button>
        </div>
    }
}
