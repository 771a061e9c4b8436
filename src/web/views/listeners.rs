//! What the page listens for everywhere.

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{DataTransfer, Element};

use crate::runtime::address;
use crate::runtime::keyboard_focus::scroll_to;
use crate::runtime::page::{FileTask, Page};
use crate::state::layout::{Mode, Tool};
use crate::views::box_tool::BoxKind;
use crate::views::editor::history::Editor;
use crate::views::widgets::files_in;

/// These use the keys themselves.
const KEY_TAKERS: &str = "input, textarea, pre, .tables, article, [popover]";

/// Returns whether a file is being dragged over the page.
pub fn dropped_and_pasted_files(page: Page) -> RwSignal<bool> {
    let is_dragging = RwSignal::new(false);
    let accept = move |event: &ev::Event, transfer: Option<DataTransfer>| {
        is_dragging.set(false);
        let files = files_in(transfer.and_then(|transfer| transfer.files()));
        if !files.is_empty() {
            event.prevent_default();
            page.enqueue(FileTask::Files(files));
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

/// The article and the lessons have links to views of this page, which open in place.
pub fn links(page: Page) {
    window_event_listener(ev::click, move |event| {
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let link = target.and_then(|it| it.closest("a[href^='?']").ok()??.get_attribute("href"));
        let wants_a_tab = event.ctrl_key() || event.meta_key() || event.shift_key();
        if let Some(query) = link.filter(|_| !wants_a_tab) {
            event.prevent_default();
            address::go_to(page, &query);
            scroll_to(if page.focus.get().block.is_empty() { "top" } else { "diagram" });
        }
    });
}

pub fn keys(page: Page, editor: Editor) {
    window_event_listener(ev::keydown, move |event| {
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let is_in = |selector| {
            target.as_ref().is_some_and(|t| t.closest(selector).is_ok_and(|e| e.is_some()))
        };
        let is_presenting = page.display.read().mode == Mode::Present;
        // A presenter's clicker sends these, whatever has the focus.
        let is_clicker = is_presenting && matches!(&*event.key(), "PageUp" | "PageDown");
        if is_clicker && !(event.ctrl_key() || event.meta_key() || is_in("[popover]")) {
            event.prevent_default();
            return click_on(page, if event.key() == "PageUp" { -1 } else { 1 });
        }
        if is_in(KEY_TAKERS) || event.default_prevented() || event.alt_key() {
            return;
        }
        let is_command = event.ctrl_key() || event.meta_key();
        let tool = page.focus.get().tool;
        let is_editing = is_command && tool == Tool::Editor;
        match event.key().to_lowercase().as_str() {
            "z" if is_editing && !event.shift_key() => editor.undo(),
            "z" | "y" if is_editing => editor.redo(),
            "z" if is_command && tool == Tool::Experiment => BoxKind::Cover.undo(page),
            "z" if is_command && tool == Tool::Boxes => BoxKind::Truth.undo(page),
            _ if is_command || is_in("select") => return,
            "arrowleft" => page.move_by(-1),
            "arrowright" => page.move_by(1),
            "escape" if is_presenting => page.display.update(|display| display.mode = Mode::Normal),
            _ => return,
        }
        event.prevent_default();
    });
    // A drag or a held key may end anywhere.
    window_event_listener(ev::keyup, move |_| page.release());
    window_event_listener(ev::pointerup, move |_| page.release());
    window_event_listener(ev::pointercancel, move |_| page.release());
    window_event_listener(ev::blur, move |_| page.release());
}

/// The clicker turns the lesson's pages, or else goes through the steps.
fn click_on(page: Page, by: isize) {
    match page.lesson.get() {
        Some((bookmark, _)) => page.turn_lesson_to(bookmark.page.saturating_add_signed(by)),
        None => page.move_by(by),
    }
}
