//! Moves the keyboard's focus, and the window, to elements that are about to be drawn.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

/// In pixels, between what is scrolled to and the window's edge.
const GAP: f64 = 8.0;
const SMALLEST_ZOOM: f64 = 0.6;

/// Acts on an element once the page has been redrawn.
pub fn once_drawn(id: String, act: impl FnOnce(Element) + 'static) {
    let find = move || document().get_element_by_id(&id).map_or((), act);
    set_timeout(find, std::time::Duration::ZERO);
}

/// Moves only this page. `scroll_into_view` would also move a page that embeds it.
pub fn scroll_to(id: &str) {
    once_drawn(id.to_owned(), |it| {
        window().scroll_by_with_x_and_y(0.0, it.get_bounding_client_rect().top() - GAP)
    });
}

/// Shrinks a lesson's subject if it is higher than the window, and scrolls until all of it shows.
pub fn bring_subject_into_view() {
    once_drawn("top".to_owned(), |_| {
        let Ok(Some(subject)) = document().query_selector(".subject") else { return };
        let lesson = document().query_selector(".lesson").ok().flatten();
        let room = window().inner_height().ok().and_then(|it| it.as_f64()).unwrap_or_default();
        // On a narrow screen, the lesson stands over the top of it.
        let cover = lesson.map(|it| it.get_bounding_client_rect());
        let cover = cover.filter(|it| it.right() > subject.get_bounding_client_rect().left());
        let (top, mut zoom) = (cover.map_or(0.0, |it| it.height()) + GAP, 1.0);
        subject.remove_attribute("style").ok();
        while zoom > SMALLEST_ZOOM && subject.get_bounding_client_rect().height() > room - top - GAP
        {
            zoom -= 0.05;
            subject.set_attribute("style", &format!("--zoom: {zoom:.2}")).ok();
        }
        window().scroll_to_with_x_and_y(0.0, 0.0);
        // Of a diagram that is still too high, the chosen block matters most.
        let is_too_high = subject.get_bounding_client_rect().height() > room - top;
        let block = subject.query_selector(".box[aria-pressed=true]").ok().flatten();
        let place = block.filter(|_| is_too_high).unwrap_or(subject).get_bounding_client_rect();
        if place.bottom() > room {
            let spare = (room - top - place.height()).max(GAP);
            window().scroll_by_with_x_and_y(0.0, place.top() - top - (spare - GAP) / 2.0);
        }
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

/// If the visitor is in the question box, what they type next replaces `text` and is not added to it.
pub fn offer_for_typing_over(text: &str) {
    if let Some(focused) = document().active_element().filter(|it| it.id() == "question") {
        let text_box: web_sys::HtmlInputElement = focused.unchecked_into();
        text_box.set_value(text);
        text_box.select();
    }
}
