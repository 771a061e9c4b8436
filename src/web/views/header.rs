//! The title, the models, and the ways to teach with the page.

use leptos::prelude::*;

use crate::runtime::address;
use crate::runtime::keyboard_focus::scroll_to;
use crate::runtime::page::Page;
use crate::state::layout::{DisplayOptions, Mode, Panel};
use crate::state::link::Link;
use crate::views::model_choice::ModelChoice;

#[component]
pub fn Header(page: Page) -> impl IntoView {
    let is_presenting = move || page.display.read().mode == Mode::Present;
    let toggle_presenting = move |_| {
        let mode = if is_presenting() { Mode::Normal } else { Mode::Present };
        page.display.update(|display| display.mode = mode);
    };
    let open_laboratory = move |_| {
        if !page.focus.get().panel.is_in_laboratory() {
            page.focus.update(|focus| focus.panel = Panel::Train);
        }
        scroll_to("depths");
    };
    let is_embedded = Memo::new(move |_| page.display.read().mode == Mode::Embed);
    let whole_page =
        move || address::whole(&Link { display: DisplayOptions::default(), ..address::link(page) });
    let actions = move || {
        match is_embedded.get() {
        true => view! { <a href=whole_page target="_blank">"Open the whole page"</a> }.into_any(),
        false => view! {
            <button class="primary" popovertarget="lessons">"Lessons"</button>
            <button class="to-laboratory" on:click=open_laboratory>"Laboratory"</button>
            <button popovertarget="share">"Share"</button>
            <button class="presenting" on:click=toggle_presenting>{move || if is_presenting() { "Stop presenting" } else { "Present" }}</button>
        }
        .into_any(),
    }
    };
    view! {
        <header id="top">
            <h1>"Reason" <span>"scope"</span></h1>
            <p>"Watch a network reason"</p>
            <ModelChoice page />
            <nav aria-label="Teaching">{actions}</nav>
        </header>
    }
}
