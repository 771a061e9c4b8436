//! The large image, and the ways to change it.

use leptos::prelude::*;
use web_sys::HtmlInputElement;

use super::guidance::guidance_view;
use super::link::Source;
use super::overlay::overlay;
use super::session::first_question;
use super::state::{Page, Request};
use super::{gallery, images};

const THUMBNAIL_WIDTH: u32 = 132;

#[component]
pub fn Stage(page: Page) -> impl IntoView {
    let description = Memo::new(move |_| match page.image.get().map(|image| image.source) {
        Some(Source::Gallery(index)) => gallery::description(index),
        _ => "Your image".to_owned(),
    });
    // `place` is 0 for the chosen model and 1 for the one beside it.
    let frame = move |place: usize| {
        let chosen = RwSignal::new(None);
        let image =
            move || page.image.get().map(|image| view! { <img src=image.url alt=description /> });
        let marks = move || {
            let outcome = page.outcome_for_image()?;
            let reply = outcome.replies.get(place)?;
            let (step, method) = (page.step.get(), page.box_method.get());
            let marks = overlay(&format!("stage-{place}"), reply, step, method);
            let tag = format!("{}, step {}", reply.title, step.min(reply.last_step()) + 1);
            Some(
                view! { {marks} {guidance_view(reply, step, chosen)} <span class="tag">{tag}</span> },
            )
        };
        view! { <div class="frame">{image} {marks}</div> }
    };
    let is_comparing = Memo::new(move |_| page.is_comparing());
    let shows_truth = move || {
        page.outcome_for_image()
            .is_some_and(|o| o.replies.iter().any(|reply| reply.true_boxes().is_some()))
    };
    let box_name =
        move || if page.box_method.get().is_thresholded { "Paper’s boxes" } else { "Its boxes" };

    view! {
        <figure class="stage">
            {frame(0)}
            {move || is_comparing.get().then(|| frame(1))}
            <figcaption>
                <span class="key cell">"Where it looks"</span>
                <span class="key predicted">{box_name}</span>
                <span class="key true" class:absent=move || !shows_truth()>"True evidence"</span>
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
            page.suggest(first_question(index));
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
