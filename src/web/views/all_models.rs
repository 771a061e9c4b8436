//! Every model's answer to the question on show, in one row.

use leptos::prelude::*;

use crate::runtime::outcome::Reply;
use crate::runtime::page::{Page, Request};
use crate::state::models::{Model, clevr_models};
use crate::views::answer::against_truth;
use crate::views::widgets::percent;

#[component]
pub fn AllModels(page: Page) -> impl IntoView {
    page.request(Request::Answer);
    let card = move |(place, model): (usize, Model)| {
        let reply = move || {
            let all = page.all_replies.read();
            all.replies.get(place).filter(|_| page.config.read().has_query_of(&all.config)).cloned()
        };
        let body = move || match reply() {
            None => view! { <div class="frame"></div> <p class="hint">"Asking…"</p> }.into_any(),
            Some(Err(reason)) => view! { <p class="warning">{reason}</p> }.into_any(),
            Some(Ok(reply)) => summary(page, &reply).into_any(),
        };
        let is_chosen = move || (page.selection().model == model).to_string();
        let choose = move |_| page.choose(page.selection().led_by(model));
        view! { <li><button aria-pressed=is_chosen on:click=choose>{model.title}</button> {body}</li> }
    };
    view! { <ol class="card survey" aria-label="Every model’s answer">{clevr_models().enumerate().map(card).collect_view()}</ol> }
}

fn summary(page: Page, reply: &Reply) -> impl IntoView + use<> {
    let (method, trace) = (page.box_method(), &reply.trace);
    let overlay =
        reply.overlay(&format!("survey-{}", reply.model.name()), reply.last_step(), method);
    let sureness = match &trace.warnings[..] {
        _ if reply.is_a_guess() => "a guess".to_owned(),
        [] => percent(trace.confidence),
        _ => format!("{}, with a warning", percent(trace.confidence)),
    };
    let warnings =
        Vec::from_iter(trace.warnings.iter().map(|warning| &warning.message[..])).join(" ");
    let (class, text) = against_truth(reply, method);
    view! {
        <div class="frame"><img src=reply.image.url() alt="" /> <span class="marks" inner_html=overlay></span></div>
        <p title=warnings>
            <strong data-testid="surveyed-answer">{trace.answer.clone()}</strong> " " <span class="hint">{sureness}</span>
        </p>
        <p class=class hidden=reply.truth.boxes.is_none()>{text}</p>
    }
}
