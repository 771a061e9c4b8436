//! Says which models are kept for offline use, and offers to keep them all.

use leptos::prelude::*;
use leptos::task::spawn_local;
use reasonscope_models::architecture::Architecture;
use reasonscope_models::registry;

use crate::runtime::page::Page;
use crate::runtime::service_worker::{self, Report, ask_to_keep};
use crate::state::models::{Model, clevr_models};
use crate::state::samples::SAMPLES;

/// Every model's weights, and the sample photos' features.
fn all_files() -> Vec<&'static str> {
    registry::models()
        .flat_map(Architecture::site_files)
        .chain(SAMPLES.iter().map(|it| it.features))
        .collect()
}

#[component]
pub fn Offline(page: Page) -> impl IntoView {
    let (report, is_unable) = (RwSignal::new(None::<Report>), RwSignal::new(false));
    let is_fetching_all = RwSignal::new(false);
    let keep =
        move |names| spawn_local(async move { is_unable.set(ask_to_keep(names).await.is_err()) });

    // Nothing is kept before the first answer, which would have to wait for it.
    let (used, new_worker) = (Memo::new(move |_| page.fetched.get()), Trigger::new());
    Effect::new(move || {
        new_worker.track();
        if !used.read().is_empty() {
            keep(used.get());
        }
    });
    let on_report = move |new| {
        report.set(new);
        is_fetching_all.set(false);
    };
    service_worker::listen(on_report, move || new_worker.notify());

    let is_kept =
        move |file: &str| report.read().iter().flat_map(|it| &it.kept).any(|it| it == file);
    let kept = move || {
        let is_whole = |model: &Model| Architecture::site_files(model).all(is_kept);
        Vec::from_iter(clevr_models().filter(is_whole).map(|model| model.title))
    };
    let has_all = move || all_files().into_iter().all(is_kept);
    let status = move || match (report.get().and_then(|report| report.failure), kept()) {
        _ if is_unable.get() => {
            "This browser cannot keep the page for offline use. That needs HTTPS.".to_owned()
        }
        _ if is_fetching_all.get() => "Fetching every model…".to_owned(),
        (Some(failure), _) => format!("Not all could be kept for offline use: {failure}."),
        (_, kept) if kept.is_empty() => "Not yet kept for offline use.".to_owned(),
        _ if has_all() => "Works offline, with every model.".to_owned(),
        (_, kept) => format!("Works offline, with {}.", kept.join(", ")),
    };
    let keep_all = move |_| {
        is_fetching_all.set(true);
        keep(all_files());
    };
    view! {
        <div class="row">
            <span data-testid="offline">{status}</span>
            <button hidden=move || is_unable.get() || has_all() on:click=keep_all>"Keep them all"</button>
        </div>
    }
}
