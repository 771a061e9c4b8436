//! Offers the photo model, asks before its encoder is downloaded, and shows how that goes.

use leptos::prelude::*;
use leptos::task::spawn_local;
use reasonscope_core::wording::as_sentence;
use reasonscope_models::download::{Download, Piece};
use web_sys::AbortController;

use crate::runtime::encoder_status::EncoderStatus;
use crate::runtime::page::Page;
use crate::runtime::storage::{self, Origin};
use crate::state::models::photo_model;
use crate::state::run_config::ModelSelection;
use crate::views::widgets::file_button;

/// An encoder's download, and how much of it is on this device.
#[derive(Clone, Copy)]
struct StoredEncoder {
    download: &'static Download,
    status: EncoderStatus,
}

impl StoredEncoder {
    fn of_photo_model(page: Page) -> Option<Self> {
        Some(Self { download: photo_model().encoder.download?, status: page.encoder })
    }

    /// Counts the pieces that are kept, and returns the others.
    async fn look_up_pieces(self) -> Vec<Piece> {
        let missing = storage::missing(self.download).await;
        self.status.kept.set(self.download.pieces().len() - missing.len());
        missing
    }

    fn megabytes_kept(self) -> u64 {
        let (kept, pieces) = (self.status.kept.get(), self.download.pieces().len());
        self.download.megabytes() * kept as u64 / pieces as u64
    }
}

#[derive(Clone, Copy)]
struct Transfer {
    page: Page,
    encoder: StoredEncoder,
    /// Set while one is running.
    stopper: RwSignal<Option<AbortController>, LocalStorage>,
    failure: RwSignal<Option<String>>,
}

impl Transfer {
    /// Goes on from the first piece that is missing, and then uses the model on the image that it
    /// was started for.
    fn start(self, origin: Origin) {
        let (Self { page, encoder, stopper, failure }, Ok(controller)) =
            (self, AbortController::new())
        else {
            return;
        };
        let (stop, source) = (controller.signal(), page.config.read_untracked().source.clone());
        stopper.set(Some(controller));
        failure.set(None);
        spawn_local(async move {
            for piece in encoder.look_up_pieces().await {
                let fetched = storage::fetch(encoder.download, piece, &origin, &stop).await;
                if stop.aborted() || fetched.is_err() {
                    let error = fetched.err().filter(|_| !stop.aborted());
                    failure.set(error.map(|error| {
                        as_sentence(&error.context("the photo encoder could not be fetched"))
                    }));
                    return stopper.set(None);
                }
                page.encoder.kept.update(|kept| *kept += 1);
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
    let encoder = StoredEncoder::of_photo_model(page)?;
    let (StoredEncoder { download, status }, address) = (encoder, RwSignal::new(String::new()));
    let megabytes = download.megabytes();
    let transfer @ Transfer { stopper, failure, .. } = Transfer {
        page,
        encoder,
        stopper: RwSignal::new_local(None),
        failure: RwSignal::default(),
    };
    let is_offered = Memo::new(move |_| page.offers_photo_model());
    let is_running = Memo::new(move |_| stopper.read().is_some());
    let is_shown = Memo::new(move |_| {
        (is_offered.get() || status.is_needed.get())
            && status.work.read().is_none()
            && !is_running.get()
    });
    Effect::new(move || {
        if is_shown.get() {
            spawn_local(async move { drop(encoder.look_up_pieces().await) });
        }
    });

    let is_whole = move || encoder.megabytes_kept() == megabytes;
    let accept = move || match (is_whole(), encoder.megabytes_kept()) {
        (true, _) => "Use the photo model".to_owned(),
        (_, 0) => format!("Download {megabytes} MB"),
        (_, kept) => format!("Download the other {} MB", megabytes - kept),
    };
    let host = download.home.split('/').nth(2).unwrap_or(download.home);
    let offer = move || {
        view! {
            <div class="card offer" data-testid="photo-offer">
                <p>
                    {move || is_offered.get().then_some("This is not a scene of solids on a gray floor, so these models can only guess. ")}
                    <strong>"The photo model can answer about photographs."</strong>
                </p>
                <p class="hint" hidden=is_whole>
                    {format!("It needs {}, which is downloaded once from {host} and kept in this browser. Your photo stays on this device.", download.title)}
                </p>
                {move || failure.get().map(|text| view! { <p class="notice" role="alert">{text}</p> })}
                <div class="row">
                    <button class="primary" on:click=move |_| transfer.start(Origin::Address(download.home.to_owned()))>{accept}</button>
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
        view! {
            <div class="card offer row">
                <label>{move || format!("Fetching the photo encoder: {} of {megabytes} MB", encoder.megabytes_kept())} <progress max=megabytes value=move || encoder.megabytes_kept()></progress></label>
                <button on:click=move |_| stopper.read().iter().for_each(AbortController::abort)>"Cancel"</button>
            </div>
        }
        .into_any()
    };
    let working = move |(work, share): (&'static str, f32)| view! { <div class="card offer row"><label>{work} "…" <progress value=share></progress></label></div> };
    Some(view! {
        {move || is_shown.get().then(offer)}
        {move || is_running.get().then(fetching)}
        {move || status.work.get().map(working)}
    })
}

/// Lets the visitor have the space back.
#[component]
pub fn KeptEncoder(page: Page) -> impl IntoView {
    let encoder = StoredEncoder::of_photo_model(page)?;
    let has_answered = Memo::new(move |_| page.last_answered.read().is_some());
    Effect::new(move || {
        if has_answered.get() {
            spawn_local(async move { drop(encoder.look_up_pieces().await) });
        }
    });
    let forget = move |_| {
        spawn_local(async move {
            storage::forget(encoder.download).await;
            encoder.look_up_pieces().await;
        })
    };
    Some(view! {
        <div class="row" hidden=move || encoder.status.kept.get() == 0>
            <span>{move || format!("The photo encoder takes {} MB here.", encoder.megabytes_kept())}</span>
            <button on:click=forget>"Remove it"</button>
        </div>
    })
}
