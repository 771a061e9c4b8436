//! The network's diagram, at the step on show.

use html_escape::encode_text;
use leptos::prelude::*;
use reasonscope_models::inspection::worked::Picks;
use web_sys::Element;

use crate::diagram::svg::{Controls, Drawing};
use crate::lessons::subject::Region;
use crate::runtime::keyboard_focus::{keep_keyboard_focus, scroll_to};
use crate::runtime::page::Page;
use crate::runtime::painting::after_paint;
use crate::state::layout::{BlockId, Panel, Part};

/// A window that is narrower than this has the lanes run downwards.
const NARROW: f64 = 640.0;

pub fn is_narrow() -> Memo<bool> {
    let resized = Trigger::new();
    let listener = window_event_listener(leptos::ev::resize, move |_| resized.notify());
    on_cleanup(move || listener.remove());
    Memo::new(move |_| {
        resized.track();
        window().inner_width().ok().and_then(|width| width.as_f64()).is_some_and(|it| it < NARROW)
    })
}

#[component]
pub fn Diagram(page: Page) -> impl IntoView {
    let is_hidden = Memo::new(move |_| {
        let is_asked_for = page.focus.get().panel == Panel::Diagram;
        page.hides(Part::Diagram) || (page.hides(Part::Steps) && !is_asked_for)
    });
    let shown = Memo::new(move |_| (page.step(), page.focus.get().block, page.box_method()));
    let (is_narrow, drawn_step) = (is_narrow(), StoredValue::new(None));
    let drawings = move || {
        let (step, block, method) = shown.get();
        let outcome = page.outcome.get().filter(|_| !is_hidden.get())?;
        let has_stepped = drawn_step.write_value().replace(step).is_some_and(|it| it != step);
        let class = if has_stepped && !page.is_typing.get_untracked() { "flowing" } else { "" };
        keep_keyboard_focus();
        let mut html = String::new();
        for (place, reply) in outcome.replies.iter().enumerate() {
            let (id, url) = (format!("block-{place}"), reply.image.url());
            let drawing = reply.drawing([&id, &url], step, method);
            let drawing = Drawing { is_upright: is_narrow.get(), ..drawing };
            let svg = match reply.diagram(step) {
                Ok(_) => drawing.svg(&Controls::Buttons(&block)),
                Err(reason) => format!(r#"<p class="warning">{}</p>"#, encode_text(reason)),
            };
            html += &format!(r#"<div class="{class}"><h3>{}</h3>{svg}</div>"#, reply.title);
        }
        Some(html)
    };
    // A link that opens the diagram or a block lands on it.
    Effect::new(move |has_landed: Option<bool>| {
        let has_answer = has_landed != Some(true) && page.current_outcome().is_some();
        let (focus, is_taught) =
            (page.focus.get_untracked(), page.lesson.read_untracked().is_some());
        if has_answer && !is_taught && (focus.panel == Panel::Diagram || !focus.block.is_empty()) {
            scroll_to("diagram");
        }
        has_answer || has_landed == Some(true)
    });
    let choose = move |event: &leptos::ev::Event| {
        let block = event_target::<Element>(event).closest("[data-block]").ok().flatten();
        let Some(id) = block.and_then(|block| block.get_attribute("data-block")) else { return };
        let is_open = page.focus.get().block.as_str() == id;
        event.prevent_default();
        page.playing.set(false);
        page.focus.update(|focus| {
            focus.block = BlockId::from(if is_open { "" } else { &id }).unwrap_or_default();
            focus.picks = Picks::default();
        });
        if !is_open {
            let target = if is_narrow.get() || page.is_comparing() { "numbers" } else { "diagram" };
            // The numbers are drawn a frame later.
            after_paint(move || scroll_to(target));
        }
    };
    let choose_by_key = move |event: leptos::ev::KeyboardEvent| {
        if matches!(&*event.key(), "Enter" | " ") {
            choose(&event);
        }
    };
    view! {
        <div
            id="diagram" data-testid="diagram" class="diagram" hidden=is_hidden
            class:subject=move || page.is_subject(Region::Diagram)
            inner_html=move || drawings().unwrap_or_default()
            on:click=move |event| choose(&event)
            on:keydown=choose_by_key
        ></div>
    }
}
