//! Small pieces that several parts of the page use.

use glam::Vec2;
use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, FileList, HtmlElement, HtmlInputElement};

pub fn percent(share: f32) -> String {
    match 100.0 * share {
        ..0.1 => "<0.1%".to_owned(),
        99.9.. => ">99.9%".to_owned(),
        percent => format!("{percent:.1}%"),
    }
}

/// A menu of (value, title) pairs that shows `current`.
pub fn options(choices: Vec<(String, String)>, current: Signal<String>) -> impl IntoView {
    let option = |(value, title): (String, String)| {
        let own = value.clone();
        view! { <option value=value prop:selected=move || *current.read() == own>{title}</option> }
    };
    choices.into_iter().map(option).collect_view()
}

pub fn files_in(list: Option<FileList>) -> Vec<web_sys::File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect()
}

pub fn chosen_files(event: &ev::Event) -> Vec<web_sys::File> {
    let input = event_target::<HtmlInputElement>(event);
    let files = files_in(input.files());
    // So that choosing the same file again counts as a change.
    input.set_value("");
    files
}

pub fn file_button(
    title: &str,
    accept: &'static str,
    take: impl Fn(web_sys::File) + 'static,
) -> AnyView {
    let choose = move |event| chosen_files(&event).into_iter().for_each(&take);
    view! { <label class="button file"><input type="file" accept=accept on:change=choose /> {title.to_owned()}</label> }.into_any()
}

/// Where the pointer is, in the pixels of an image of `size` that is fitted into the frame around
/// the event's target.
pub fn pixel_under(event: &ev::MouseEvent, size: [u32; 2]) -> Option<Vec2> {
    let frame = event_target::<Element>(event).closest(".frame").ok()??.get_bounding_client_rect();
    let vector = |x: f64, y: f64| Vec2::new(x as f32, y as f32);
    let (room, size) =
        (vector(frame.width(), frame.height()), vector(size[0].into(), size[1].into()));
    let offset =
        vector(event.client_x().into(), event.client_y().into()) - vector(frame.x(), frame.y());
    Some((offset - room / 2.0) / (room / size).min_element() + size / 2.0)
}

/// Sends the rest of a drag to the element that it began on.
pub fn capture(event: &ev::PointerEvent) {
    event_target::<Element>(event).set_pointer_capture(event.pointer_id()).ok();
}

/// (right, down) for an arrow key.
pub fn arrow(event: &ev::KeyboardEvent) -> Option<Vec2> {
    match event.key().as_str() {
        _ if event.alt_key() || event.meta_key() => None,
        "ArrowLeft" => Some(Vec2::NEG_X),
        "ArrowRight" => Some(Vec2::X),
        "ArrowUp" => Some(Vec2::NEG_Y),
        "ArrowDown" => Some(Vec2::Y),
        _ => None,
    }
}

pub fn is_delete(event: &ev::KeyboardEvent) -> bool {
    matches!(event.key().as_str(), "Delete" | "Backspace")
}

/// A popover, opened by a button whose `popovertarget` is `id`. It has content only while it is
/// open.
pub fn menu(
    id: &'static str,
    title: &'static str,
    content: impl Fn() -> AnyView + Send + Sync + 'static,
) -> impl IntoView {
    let is_open = RwSignal::new(false);
    let toggle = move |event: ev::Event| {
        is_open.set(event_target::<Element>(&event).matches(":popover-open").unwrap_or_default())
    };
    view! {
        <div id=id class="card menu" popover="auto" role="dialog" aria-label=title on:toggle=toggle>
            <div class="row">
                <h2>{title}</h2>
                <button popovertarget=id popovertargetaction="hide" aria-label="Close" autofocus>"×"</button>
            </div>
            {move || is_open.get().then(&content)}
        </div>
    }
}

pub fn close_menu(id: &str) {
    if let Some(menu) = document().get_element_by_id(id) {
        menu.unchecked_into::<HtmlElement>().hide_popover().ok();
    }
}
