//! The large image, and the ways to change it.

use leptos::prelude::*;
use web_sys::HtmlInputElement;

use super::link::Source;
use super::overlay::overlay;
use super::session::first_question;
use super::state::{Page, Request};
use super::{gallery, images};

const THUMBNAIL_WIDTH: u32 = 132;

#[component]
pub fn Stage(page: Page) -> impl IntoView {
    let image = move || {
        page.image.get().map(|image| {
            let description = match image.source {
                Source::Gallery(index) => gallery::description(index),
                Source::Upload => "Your image".to_owned(),
            };
            view! { <img src=image.url alt=description /> }
        })
    };
    // The last step shows the boxes that the answer rests on, beside the true ones.
    let is_last = move || page.step.get() == page.last_step();
    let marks = move || {
        let outcome = page.outcome_for_image()?;
        let step = outcome.trace.steps.get(page.step.get())?;
        let predicted = if is_last() { &outcome.trace.boxes } else { &step.boxes };
        let truth =
            outcome.truth.as_ref().filter(|_| is_last()).map_or(&[][..], |truth| &truth.boxes);
        Some(overlay("stage", outcome.image.size, step, predicted, truth))
    };
    let shows_truth =
        move || is_last() && page.outcome_for_image().is_some_and(|o| o.truth.is_some());

    view! {
        <figure class="stage">
            <div class="frame">{image} {marks}</div>
            <figcaption>
                <span class="key cell">"Where it looks"</span>
                <span class="key predicted">"Its boxes"</span>
                <span class="key true" class:absent=move || !shows_truth()>"True boxes"</span>
            </figcaption>
        </figure>
    }
}

#[component]
pub fn Gallery(page: Page) -> impl IntoView {
    let thumbnail = move |index: usize| {
        let preview = images::preview(&gallery::picture(index, THUMBNAIL_WIDTH));
        let url = preview.to_string();
        StoredValue::new_local(preview);
        let is_current =
            move || page.image.get().is_some_and(|image| image.source == Source::Gallery(index));
        let choose = move |_| {
            page.draft.set(first_question(index));
            page.request(Request::ShowScene(index));
        };
        view! {
            <button aria-pressed=move || is_current().to_string() on:click=choose>
                <img src=url alt=format!("Scene {}", index + 1) />
            </button>
        }
    };
    let upload = move |event: leptos::ev::Event| {
        let input = event_target::<HtmlInputElement>(&event);
        if let Some(file) = input.files().and_then(|files| files.get(0)) {
            page.request(Request::Upload(file));
        }
        // So that choosing the same file again counts as a change.
        input.set_value("");
    };

    view! {
        <div class="gallery" role="group" aria-label="Choose an image">
            {(0..gallery::len()).map(thumbnail).collect_view()}
            <label class="upload" title="Your image stays on this device">
                <input type="file" accept="image/*" on:change=upload />
                <strong>"Upload"</strong>
                <small>"or drop, or paste"</small>
            </label>
        </div>
    }
}
