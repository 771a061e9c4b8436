//! The page's frame: its parts, and what it listens for everywhere.

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{DataTransfer, HtmlInputElement, HtmlSelectElement};

use super::answer::AnswerCard;
use super::capsules::CapsuleView;
use super::choices::{BoxChoice, ModelChoice};
use super::link::Link;
use super::question::QuestionForm;
use super::stage::{Gallery, Stage};
use super::state::{Page, Request};
use super::step_detail::StepDetail;
use super::steps::StepStrip;
use super::under_the_hood::{BackendSwitch, UnderTheHood};
use super::{link, session};

#[component]
pub fn App() -> impl IntoView {
    let link = Link::read();
    let (page, requests) = Page::new(&link);
    leptos::task::spawn_local(session::run(page, link, requests));
    let is_dragging = accept_dropped_and_pasted_images(page);
    step_with_arrow_keys(page);
    Effect::new(move || {
        if page.outcome.read().is_some() {
            let step = page.step.get();
            link::write(
                "step",
                (step != page.last_step()).then(|| (step + 1).to_string()).as_deref(),
            );
        }
    });

    let notice =
        move || page.notice.get().map(|text| view! { <p class="notice" role="alert">{text}</p> });

    view! {
        <header>
            <h1>"Reason" <span>"scope"</span></h1>
            <p>"Watch a neural network reason"</p>
            <ModelChoice page />
            <BackendSwitch page />
        </header>
        <main class:dragging=is_dragging class:busy=page.busy class:comparing=move || page.is_comparing()>
            <section class="picture" aria-label="Image">
                <Stage page />
                <Gallery page />
                <BoxChoice page />
            </section>
            <section class="dialogue" aria-label="Ask and answer">
                <QuestionForm page />
                {notice}
                <AnswerCard page />
                <StepDetail page />
            </section>
            <StepStrip page />
            <CapsuleView page />
        </main>
        <UnderTheHood page />
    }
}

/// Returns whether a file is being dragged over the page.
fn accept_dropped_and_pasted_images(page: Page) -> RwSignal<bool> {
    let is_dragging = RwSignal::new(false);
    let accept = move |event: &ev::Event, transfer: Option<DataTransfer>| {
        is_dragging.set(false);
        if let Some(file) = transfer.and_then(|transfer| transfer.files()?.get(0)) {
            event.prevent_default();
            page.request(Request::Upload(file));
        }
    };
    window_event_listener(ev::dragover, move |event| {
        event.prevent_default();
        is_dragging.set(true);
    });
    window_event_listener(ev::dragleave, move |_| is_dragging.set(false));
    window_event_listener(ev::drop, move |event| accept(&event, event.data_transfer()));
    window_event_listener(ev::paste, move |event| accept(&event, event.clipboard_data()));
    is_dragging
}

fn step_with_arrow_keys(page: Page) {
    window_event_listener(ev::keydown, move |event| {
        let is_typing = event.target().is_some_and(|target| {
            target.has_type::<HtmlInputElement>() || target.has_type::<HtmlSelectElement>()
        });
        let by = match event.key().as_str() {
            _ if is_typing || event.alt_key() || event.meta_key() => return,
            "ArrowLeft" => -1,
            "ArrowRight" => 1,
            _ => return,
        };
        page.move_by(by);
    });
}
