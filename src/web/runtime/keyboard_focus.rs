//! Moves the keyboard's focus to elements that are about to be drawn.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

/// Acts on an element once the page has been redrawn.
pub fn once_drawn(id: String, act: impl FnOnce(Element) + 'static) {
    let find = move || document().get_element_by_id(&id).map_or((), act);
    set_timeout(find, std::time::Duration::ZERO);
}

/// Moves only this page. `scroll_into_view` would also move a page that embeds it.
pub fn scroll_to(id: &str) {
    once_drawn(id.to_owned(), |it| {
        window().scroll_by_with_x_and_y(0.0, it.get_bounding_client_rect().top())
    });
}

pub fn focus_on(id: String) {
    once_drawn(id, |element| drop(element.unchecked_into::<HtmlElement>().focus()));
}

/// A new result may replace the control that has the focus. Its successor has the same id.
pub fn keep_keyboard_focus() {
    let Some(focused) = document().active_element() else { return };
    once_drawn(focused.id(), move |successor| {
        if !focused.is_connected() {
            successor.unchecked_into::<HtmlElement>().focus().ok();
        }
    });
}
