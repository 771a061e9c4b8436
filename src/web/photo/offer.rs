//! Offers the photo model, asks before its encoder is downloaded, and shows how that goes.

use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::AbortController;

use super::PhotoWait;
use super::pieces::{self, Source};
use crate::classroom::setup::Lineup;
use crate::models::config::Model;
use crate::models::photo::checkpoint::{HOME, MEGABYTES, Piece};
use crate::web::state::{Page, as_sentence};
use crate::web::widgets::file_button;

#[derive(Clone, Copy)]
struct Download {
    page: Page,
    /// Set while one is running.
    stopper: RwSignal<Option<AbortController>, LocalStorage>,
    failure: RwSignal<Option<String>>,
}

impl PhotoWait {
    async fn look_up_pieces(self) -> Vec<Piece> {
        let missing = pieces::missing().await;
        self.kept.set(Piece::all().len() - missing.len());
        missing
    }

    fn megabytes_kept(self) -> u64 {
        MEGABYTES * self.kept.get() as u64 / Piece::all().len() as u64
    }
}

impl Download {
    /// Goes on from the first piece that is missing, and then uses the model on the image that it
    /// was started for.
    fn start(self, source: Source) {
        let (Self { page, stopper, failure }, Ok(controller)) = (self, AbortController::new())
        else {
            return;
        };
        let (stop, subject) = (controller.signal(), page.setup.read_untracked().subject.clone());
        stopper.set(Some(controller));
        failure.set(None);
        spawn_local(async move {
            for piece in page.photo.look_up_pieces().await {
                let fetched = pieces::fetch(piece, &source, &stop).await;
                if stop.aborted() || fetched.is_err() {
                    let error = fetched.err().filter(|_| !stop.aborted());
                    failure.set(error.map(|error| {
                        as_sentence(&error.context("the photo encoder could not be fetched"))
                    }));
                    return stopper.set(None);
                }
                page.photo.kept.update(|kept| *kept += 1);
            }
            stopper.set(None);
            if page.setup.read_untracked().subject.has_pixels_of(&subject) {
                use_photo_model(page);
            }
        });
    }
}

/// A question that was suggested for another model is replaced.
fn use_photo_model(page: Page) {
    let setup = page.setup.get_untracked();
    let has_it = setup.lineup.models().contains(&Model::Photo);
    page.choose(if has_it { setup.lineup } else { Lineup { model: Model::Photo, versus: None } });
    if !has_it && setup.is_suggested_for_solids() {
        page.ask(page.setup.with_untracked(|setup| setup.suggestions()[0].to_owned()), None);
    }
}

fn decline(page: Page) {
    let setup = page.setup.get_untracked();
    page.experiment(|experiment| experiment.covers.clear());
    if setup.subject.sample().is_none() {
        page.choose(setup.lineup.without_photo_model());
    }
}

#[component]
pub fn PhotoOffer(page: Page) -> impl IntoView {
    let (wait, address) = (page.photo, RwSignal::new(String::new()));
    let download @ Download { stopper, failure, .. } =
        Download { page, stopper: RwSignal::new_local(None), failure: RwSignal::default() };
    let is_offered = Memo::new(move |_| {
        page.outcome_for_image().is_some_and(|outcome| outcome.suits_photo_model())
    });
    let is_running = Memo::new(move |_| stopper.read().is_some());
    let is_shown = Memo::new(move |_| {
        (is_offered.get() || wait.needs_encoder.get())
            && wait.work.read().is_none()
            && !is_running.get()
    });
    Effect::new(move || {
        if is_shown.get() {
            spawn_local(async move { drop(wait.look_up_pieces().await) });
        }
    });

    let is_whole = move || wait.megabytes_kept() == MEGABYTES;
    let accept = move || match (is_whole(), wait.megabytes_kept()) {
        (true, _) => "Use the photo model".to_owned(),
        (_, 0) => format!("Download {MEGABYTES} MB"),
        (_, kept) => format!("Download the other {} MB", MEGABYTES - kept),
    };
    let offer = move || {
        view! {
            <div class="card offer" data-testid="photo-offer">
                <p>
                    {move || is_offered.get().then_some("This is not a scene of solids on a gray floor, so these models can only guess. ")}
                    <strong>"The photo model can answer about photographs."</strong>
                </p>
                <p class="hint" hidden=is_whole>
                    "It needs Google’s OWL-ViT encoder (Apache-2.0), which is downloaded once from huggingface.co and kept in this browser. Your photo stays on this device."
                </p>
                {move || failure.get().map(|text| view! { <p class="notice" role="alert">{text}</p> })}
                <div class="row">
                    <button class="primary" on:click=move |_| download.start(Source::Address(HOME.to_owned()))>{accept}</button>
                    <button hidden=move || !wait.needs_encoder.get() on:click=move |_| decline(page)>"Not now"</button>
                </div>
                <details hidden=is_whole>
                    <summary>"Read it from somewhere else"</summary>
                    <div class="row">
                        {file_button("Choose its model.safetensors", ".safetensors", move |file| download.start(Source::File(file)))}
                        <input type="url" aria-label="The encoder’s address" placeholder="or give its address" bind:value=address />
                        <button disabled=move || address.read().trim().is_empty() on:click=move |_| download.start(Source::Address(address.get()))>"Fetch"</button>
                    </div>
                </details>
            </div>
        }
        .into_any()
    };
    let fetching = move || {
        view! {
            <div class="card offer row">
                <label>{move || format!("Fetching the photo encoder: {} of {MEGABYTES} MB", wait.megabytes_kept())} <progress max=MEGABYTES value=move || wait.megabytes_kept()></progress></label>
                <button on:click=move |_| stopper.read().iter().for_each(AbortController::abort)>"Cancel"</button>
            </div>
        }
        .into_any()
    };
    let working = move |(work, share): (&'static str, f32)| view! { <div class="card offer row"><label>{work} "…" <progress value=share></progress></label></div> };
    view! {
        {move || is_shown.get().then(offer)}
        {move || is_running.get().then(fetching)}
        {move || wait.work.get().map(working)}
    }
}

/// Lets the visitor have the space back.
#[component]
pub fn KeptEncoder(page: Page) -> impl IntoView {
    let wait = page.photo;
    let has_answered = Memo::new(move |_| page.outcome.read().is_some());
    Effect::new(move || {
        if has_answered.get() {
            spawn_local(async move { drop(wait.look_up_pieces().await) });
        }
    });
    let forget = move |_| {
        spawn_local(async move {
            pieces::forget().await;
            wait.look_up_pieces().await;
        })
    };
    view! {
        <div class="row" hidden=move || wait.kept.get() == 0>
            <span>{move || format!("The photo encoder takes {} MB here.", wait.megabytes_kept())}</span>
            <button on:click=forget>"Remove it"</button>
        </div>
    }
}
