//! The title, the models, and the ways to teach with the page.

use leptos::prelude::*;

use super::address;
use super::choices::ModelChoice;
use super::state::Page;
use crate::classroom::layout::{Frame, Mode};
use crate::classroom::link::Link;

#[component]
pub fn Header(page: Page) -> impl IntoView {
    let is_presenting = move || page.frame.read().mode == Mode::Present;
    let toggle_presenting = move |_| {
        let mode = if is_presenting() { Mode::Normal } else { Mode::Present };
        page.frame.update(|frame| frame.mode = mode);
    };
    let is_embedded = Memo::new(move |_| page.frame.read().mode == Mode::Embed);
    let whole_page =
        move || Some(address::whole(&Link { frame: Frame::default(), ..address::link(page)? }));
    let actions = move || {
        match is_embedded.get() {
        true => view! { <a href=whole_page target="_blank">"Open the whole page"</a> }.into_any(),
        false => view! {
            <button class="primary" popovertarget="lessons">"Lessons"</button>
            <button popovertarget="share">"Share"</button>
            <button class="presenting" on:click=toggle_presenting>{move || if is_presenting() { "Stop presenting" } else { "Present" }}</button>
        }
        .into_any(),
    }
    };
    view! {
        <header id="top">
            <h1>"Reason" <span>"scope"</span></h1>
            <p>"Watch a neural network reason about a picture"</p>
            <ModelChoice page />
            <nav aria-label="Teaching">{actions}</nav>
        </header>
    }
}
