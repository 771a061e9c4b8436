//! Offers the photo model, asks before its encoder is downloaded, and shows how that goes.

use leptos::prelude::*;
use leptos::task::spawn_local;
use reasonscope_core::wording::as_sentence;
use reasonscope_models::download::Piece;
use web_sys::AbortController;

use crate::runtime::encoder_status::EncoderStatus;
use crate::runtime::page::Page;
use crate::runtime::photo_transfer::{self, Origin};
use crate::runtime::{photo_reading, storage};
use crate::state::models::{photo_download, photo_model};
use crate::state::run_config::ModelSelection;
use crate::views::widgets::file_button;

/// What a tab needs while it reads a photo. The benchmark measures it.
const MEMORY_MEGABYTES: u32 = 400;

/// Notes how much of the encoder is kept, and returns the other pieces.
async fn look_up_pieces(status: EncoderStatus) -> Vec<Piece> {
    let (download, mut missing, mut megabytes) = (photo_download(), Vec::new(), 0);
    let inventory = storage::inventory(download).await;
    for &(piece, [is_small, is_original]) in &inventory {
        missing.extend((!is_small && !is_original).then_some(piece));
        megabytes += u64::from(is_small) * size(true) + u64::from(is_original) * size(false);
    }
    let all = inventory.len() as f32;
    status.kept.set((1.0 - missing.len() as f32 / all, megabytes as f32 / all));
    missing
}

/// In megabytes, in 8 bits or as published.
fn size(is_small: bool) -> u64 {
    let small = photo_download().quantized.as_ref().filter(|_| is_small);
    small.map_or(photo_download().megabytes(), |copy| copy.megabytes)
}

#[derive(Clone, Copy)]
struct Transfer {
    page: Page,
    /// Set while one is running, with the megabytes of the whole.
    stopper: RwSignal<Option<(AbortController, u64)>, LocalStorage>,
    failure: RwSignal<Option<String>>,
}

impl Transfer {
    /// Goes on from the first piece that is missing, and then uses the model on the image that it
    /// was started for.
    fn start(self, origin: Origin) {
        let (Self { page, stopper, failure }, Ok(controller)) = (self, AbortController::new())
        else {
            return;
        };
        let (stop, source) = (controller.signal(), page.config.read_untracked().source.clone());
        stopper.set(Some((controller, size(matches!(origin, Origin::Site)))));
        failure.set(None);
        spawn_local(async move {
            for piece in look_up_pieces(page.encoder).await {
                let fetched = photo_transfer::fetch(photo_download(), piece, &origin, &stop).await;
                if stop.aborted() || fetched.is_err() {
                    let error = fetched.err().filter(|_| !stop.aborted());
                    failure.set(error.map(|error| {
                        as_sentence(&error.context("the photo encoder could not be fetched"))
                    }));
                    return stopper.set(None);
                }
                look_up_pieces(page.encoder).await;
            }
            stopper.set(None);
            if page.config.read_untracked().source.has_pixels_of(&source) {
                use_photo_model(page);
            }
        });
    }
}

/// A question that was suggested for another model is replaced.
fn use_photo_model(page: Page) {
    let config = page.config.get_untracked();
    let has_it = config.selection.has_photo_model();
    page.choose(if has_it { config.selection } else { ModelSelection::only(photo_model()) });
    if !has_it && config.is_suggested_for_clevr() {
        page.ask(page.config.with_untracked(|config| config.suggestions()[0].to_owned()), None);
    }
}

fn decline(page: Page) {
    let config = page.config.get_untracked();
    page.declined.set(config.source.upload().cloned());
    if !page.encoder.is_needed.get_untracked() {
        return;
    }
    page.experiment(|experiment| experiment.covers.clear());
    if config.source.sample().is_none() {
        page.choose(config.selection.without_photo_model());
    }
}

#[component]
pub fn PhotoOffer(page: Page) -> impl IntoView {
    let (download, status, address) =
        (photo_download(), page.encoder, RwSignal::new(String::new()));
    let transfer @ Transfer { stopper, failure, .. } =
        Transfer { page, stopper: RwSignal::new_local(None), failure: RwSignal::default() };
    let is_reading = Memo::new(move |_| status.reading.read().is_some());
    let is_offered = Memo::new(move |_| page.offers_photo_model());
    let is_running = Memo::new(move |_| stopper.read().is_some());
    let is_shown = Memo::new(move |_| {
        (is_offered.get() || status.is_needed.get())
            && status.work.read().is_none()
            && !is_running.get()
            && !(is_reading.get() && status.is_needed.get())
    });
    Effect::new(move || {
        if is_shown.get() {
            spawn_local(async move { drop(look_up_pieces(status).await) });
        }
    });

    let is_on_site = photo_transfer::is_on_site();
    let is_whole = move || status.kept.get().0 == 1.0;
    let done_of = move |megabytes: u64| (megabytes as f32 * status.kept.get().0) as u64;
    let accept = move || match (is_whole(), size(is_on_site)) {
        (true, _) => "Use the photo model".to_owned(),
        (_, all) if done_of(all) == 0 => format!("Download {all} MB"),
        (_, all) => format!("Download the other {} MB", all - done_of(all)),
    };
    let origin =
        move || if is_on_site { Origin::Site } else { Origin::Address(download.home.to_owned()) };
    let host = download.home.split('/').nth(2).filter(|_| !is_on_site).unwrap_or("this site");
    let terms = format!(
        "It needs {}, which is downloaded once from {host} and takes {} MB in this browser. Your photo stays on this device. \
        Reading it needs about {MEMORY_MEGABYTES} MB of memory, which an older phone may not have.",
        download.title,
        size(true)
    );
    let offer = move || {
        view! {
            <div class="card offer" data-testid="photo-offer">
                <p>
                    {move || is_offered.get().then_some("This is not a scene of solids on a gray floor, so these models can only guess. ")}
                    <strong>"The photo model can answer about photographs."</strong>
                </p>
                <p class="hint" hidden=is_whole>{terms.clone()}</p>
                {move || failure.get().map(|text| view! { <p class="notice" role="alert">{text}</p> })}
                <div class="row">
                    <button class="primary" on:click=move |_| transfer.start(origin())>{accept}</button>
                    <button on:click=move |_| decline(page)>"Not now"</button>
                </div>
                <details hidden=is_whole>
                    <summary>"Read it from somewhere else"</summary>
                    <div class="row">
                        {file_button(&format!("Choose its {}", download.file), ".safetensors", move |file| transfer.start(Origin::File(file)))}
                        <input type="url" aria-label="The encoder’s address" placeholder="or give its address" bind:value=address />
                        <button disabled=move || address.read().trim().is_empty() on:click=move |_| transfer.start(Origin::Address(address.get()))>"Fetch"</button>
                    </div>
                </details>
            </div>
        }
        .into_any()
    };
    let fetching = move || {
        let all = stopper.read_untracked().as_ref().map_or(0, |running| running.1);
        view! {
            <div class="card offer row">
                <label>{move || format!("Fetching the photo encoder: {} of {all} MB", done_of(all))} <progress value=move || status.kept.get().0></progress></label>
                <button on:click=move |_| stopper.read().iter().for_each(|running| running.0.abort())>"Cancel"</button>
            </div>
        }
        .into_any()
    };
    let reading = move || {
        view! {
            <div class="card offer row">
                <label>{"Reading your photo. You can go on meanwhile".to_owned()} <progress value=move || status.reading.get().unwrap_or(1.0)></progress></label>
                <button on:click=move |_| photo_reading::cancel()>"Cancel"</button>
            </div>
        }
        .into_any()
    };
    let working = move |(work, share): (&'static str, f32)| view! { <div class="card offer row"><label>{work} "…" <progress value=share></progress></label></div> };
    view! {
        {move || is_shown.get().then(&offer)}
        {move || is_running.get().then(fetching)}
        {move || is_reading.get().then(reading)}
        {move || status.work.get().map(working)}
    }
}

/// Lets the visitor have the space back.
#[component]
pub fn KeptEncoder(page: Page) -> impl IntoView {
    let status = page.encoder;
    // A reading may replace an earlier release's pieces.
    let is_idle =
        Memo::new(move |_| page.last_answered.read().is_some() && status.reading.read().is_none());
    Effect::new(move || {
        if is_idle.get() {
            spawn_local(async move { drop(look_up_pieces(status).await) });
        }
    });
    let forget = move |_| {
        spawn_local(async move {
            storage::forget(photo_download()).await;
            look_up_pieces(status).await;
        })
    };
    view! {
        <div class="row" hidden=move || status.kept.get().0 == 0.0>
            <span>{move || format!("The photo encoder takes {} MB here.", status.kept.get().1 as u64)}</span>
            <button on:click=forget>"Remove it"</button>
        </div>
    }
}
