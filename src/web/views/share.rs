//! The Share menu: the link, files to take away, and the page for another site.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlInputElement;

use crate::lessons::format::OWN_LESSON;
use crate::runtime::address;
use crate::runtime::export::{Export, Format, export};
use crate::runtime::page::Page;
use crate::state::layout::{Choice, Focus, Mode, Panel, Part};
use crate::views::widgets::menu;

#[component]
pub fn ShareMenu(page: Page) -> impl IntoView {
    menu("share", "Share", move || {
        view! { {link(page)} {files(page)} {embedding(page)} }.into_any()
    })
}

fn link(page: Page) -> impl IntoView {
    let left_out = move || {
        let link = address::link(page);
        let image = link.config.source.upload().map(|_| "image");
        let lesson = link.lesson.filter(|lesson| lesson.name == OWN_LESSON).map(|_| "lesson file");
        let what = Vec::from_iter(image.into_iter().chain(lesson));
        let text = format!(
            "The link leaves out your {}, which never left this device.",
            what.join(" and ")
        );
        (!what.is_empty()).then(|| view! { <p class="warning">{text}</p> })
    };
    let address = Signal::derive(move || address::whole(&address::link(page)));
    view! { <h3>"A link to what you see"</h3> {to_copy("Link", address)} {left_out} }
}

fn files(page: Page) -> impl IntoView {
    let button = move |title: &'static str, what: Export| {
        let save = move |_| {
            let (Some(outcome), method) = (page.current_outcome(), page.box_method()) else {
                return;
            };
            spawn_local(async move {
                export(&outcome, method, what)
                    .await
                    .unwrap_or_else(|error| page.show_error(&error));
            });
        };
        view! { <button disabled=move || page.current_outcome().is_none() on:click=save>{title}</button> }
    };
    view! {
        <h3>"Save"</h3>
        <div class="row">
            {button("Steps as PNG", Export::Steps(Format::Png))}
            {button("Steps as SVG", Export::Steps(Format::Svg))}
            {move || button("Diagram as PNG", Export::Diagram(Format::Png, page.step()))}
            {move || button("Diagram as SVG", Export::Diagram(Format::Svg, page.step()))}
            {button("Trace as JSON", Export::Json(0))}
            {move || page.is_comparing().then(|| button("Second trace", Export::Json(1)))}
        </div>
    }
}

fn embedding(page: Page) -> impl IntoView {
    let opens_a_panel = |focus: &Focus| !matches!(focus.panel, Panel::Closed | Panel::Diagram);
    let lesson = page.lesson.get_untracked().map(|(_, lesson)| lesson);
    let needs_depth = opens_a_panel(&page.focus.get_untracked())
        || lesson.iter().flat_map(|it| &it.pages).any(|it| opens_a_panel(&it.focus));
    let hidden =
        RwSignal::new([Part::Models, Part::Depth][..if needs_depth { 1 } else { 2 }].to_vec());
    let checkboxes = Part::all().map(|part| {
        let toggle = move |event| {
            hidden.write().retain(|&other| other != part);
            hidden.write().extend((!event_target_checked(&event)).then_some(part));
        };
        let is_shown = move || !hidden.read().contains(&part);
        view! { <label><input type="checkbox" prop:checked=is_shown on:change=toggle /> {part.title()}</label> }
    });
    let code = Signal::derive(move || {
        let mut link = address::link(page);
        (link.display.mode, link.display.hidden) = (Mode::Embed, hidden.get());
        let source =
            html_escape::encode_double_quoted_attribute(&address::whole(&link)).into_owned();
        format!(
            r#"<iframe src="{source}" title="Reasonscope" width="100%" height="820" style="border: 0"></iframe>"#
        )
    });
    view! {
        <h3>"Embed it in a course page, with"</h3>
        <div class="parts">{checkboxes.collect_view()}</div>
        {to_copy("Embed code", code)}
    }
}

fn to_copy(name: &'static str, text: Signal<String>) -> impl IntoView {
    let copied = RwSignal::new(None);
    let copy = move |_| {
        let text = text.get();
        let writing = window().navigator().clipboard().write_text(&text);
        spawn_local(async move {
            copied.try_set(JsFuture::from(writing).await.ok().map(|_| text));
        });
    };
    let select_all =
        |event: leptos::ev::FocusEvent| event_target::<HtmlInputElement>(&event).select();
    let has_clipboard = window().is_secure_context();
    view! {
        <div class="row copy">
            <input
                readonly aria-label=name prop:value=text
                on:focus=select_all
            />
            <button hidden=!has_clipboard on:click=copy>
                {move || if copied.get() == Some(text.get()) { "Copied" } else { "Copy" }}
            </button>
        </div>
    }
}
