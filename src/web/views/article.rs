//! The article under the tool. Its text is `public/article.html`, in which `$…$` is a formula and
//! `<!-- figure: KIND | LINK | CAPTION -->` is a run of the link, made when it comes into view.

use leptos::prelude::*;
use reasonscope_models::inspection::Hue;

use crate::diagram::svg::{Controls, Drawing};
use crate::formula::typeset_known;
use crate::runtime::outcome::{Outcome, Reply};
use crate::runtime::page::Page;
use crate::state::layout::{BoxMethod, Mode};
use crate::state::link::{Link, Query};
use crate::views::diagram::is_narrow;
use crate::views::lagging::a_frame_after;

const TEXT: &str = include_str!("../../../public/article.html");
const HUES: [(char, Hue); 8] = [
    ('M', Hue::Image),
    ('V', Hue::Image),
    ('k', Hue::Image),
    ('x', Hue::Image),
    ('G', Hue::Words),
    ('g', Hue::Words),
    ('m', Hue::Both),
    ('W', Hue::Learned),
];

#[component]
pub fn Article(page: Page) -> impl IntoView {
    // The first answer does not wait for it.
    let has_begun =
        a_frame_after(Memo::new(move |was: Option<&bool>| was == Some(&true) || !page.is_busy()));
    let is_shown = Memo::new(move |_| has_begun.get() && page.display.read().mode == Mode::Normal);
    let (is_narrow, scrolled) = (is_narrow(), Trigger::new());
    window_event_listener(leptos::ev::scroll, move |_| scrolled.notify());
    let part = move |(number, part): (usize, &'static str)| {
        let (marker, text) = part.split_once(" -->").filter(|_| number > 0).unwrap_or(("", part));
        let piece = |(index, piece): (usize, &str)| match index % 2 {
            0 => piece.to_owned(),
            _ => typeset_known(piece, &HUES),
        };
        let text: String = text.split('$').enumerate().map(piece).collect();
        (
            figure(page, (number, marker), is_narrow, scrolled),
            view! { <div class="prose" inner_html=text></div> },
        )
    };
    move || {
        let parts = || TEXT.split("<!-- figure: ").enumerate().map(part).collect_view();
        is_shown.get().then(|| view! { <article id="article">{parts()}</article> })
    }
}

fn figure(
    page: Page,
    (number, marker): (usize, &'static str),
    is_narrow: Memo<bool>,
    scrolled: Trigger,
) -> Option<AnyView> {
    let [kind, address, caption] = Vec::from_iter(marker.split(" | ")).try_into().ok()?;
    let Link { config, focus, .. } = Query::new(address).link(None).ok()?;
    let needs_download = config.running().models().iter().any(|it| it.encoder.download.is_some());
    let (id, config) = (move || format!("figure-{number}"), StoredValue::new(config));
    let entry = move || {
        page.figures.read().iter().find(|it| it.0 == *config.read_value()).map(|it| it.1.clone())
    };
    let is_offered =
        Memo::new(move |_| entry().map_or(needs_download, |run| matches!(run, Some(Err(_)))));
    let is_in_view = move || {
        let room = window().inner_height().ok()?.as_f64()?;
        let place = document().get_element_by_id(&id())?.get_bounding_client_rect();
        Some(place.top() < room && place.bottom() > 0.0)
    };
    Effect::new(move || {
        scrolled.track();
        if !needs_download && untrack(entry).is_none() && is_in_view() == Some(true) {
            page.run_figure(config.get_value());
        }
    });

    let (step, run) = (RwSignal::new(focus.step.unwrap_or(0)), move || entry().flatten());
    let has_run = Memo::new(move |_| run().map(|run| run.map(|_| ())));
    let outcome = move || has_run.get().and_then(|_| untrack(run)?.ok());
    let drawn = move || match (outcome(), kind) {
        (None, _) => String::new(),
        (Some(outcome), "diagram") => {
            diagram(&id(), &outcome.replies[0], step.get(), is_narrow.get())
        }
        (Some(outcome), _) => rows_of_steps(&id(), &outcome),
    };
    let step_button = move |index: usize| {
        let is_pressed = move || (step.get() == index).to_string();
        view! { <button aria-pressed=is_pressed on:click=move |_| step.set(index)>{format!("Step {}", index + 1)}</button> }
    };
    let step_buttons = move || {
        let outcome = outcome().filter(|_| kind == "diagram")?;
        Some((0..=outcome.replies[0].last_step()).map(step_button).collect_view())
    };
    let status = move || match has_run.get() {
        Some(Err(reason)) => reason,
        None if entry().is_some() => "Running…".to_owned(),
        _ => String::new(),
    };
    let offer =
        if needs_download { "Run this figure (fetches up to 9 MB)" } else { "Run this figure" };
    let figure = view! {
        <figure id=id() class=format!("live of-{kind}") data-testid="live-figure">
            <div inner_html=drawn></div>
            <div class="row">
                {step_buttons}
                <button hidden=move || !is_offered.get() on:click=move |_| page.run_figure(config.get_value())>{offer}</button>
                <span class="hint" role="status">{status}</span>
            </div>
            <figcaption>{caption} " " <a href=address>"Open it in the tool"</a></figcaption>
        </figure>
    };
    Some(figure.into_any())
}

fn diagram(id: &str, reply: &Reply, step: usize, is_upright: bool) -> String {
    let url = reply.image.url();
    let drawing = reply.drawing([id, &url], step, BoxMethod::default());
    format!(
        r#"<div class="flowing">{}</div>"#,
        Drawing { is_upright, ..drawing }.svg(&Controls::None)
    )
}

fn rows_of_steps(id: &str, outcome: &Outcome) -> String {
    let mut html = format!("<h4>{}</h4>", html_escape::encode_text(&outcome.config.question));
    for (place, reply) in outcome.replies.iter().enumerate() {
        let frame = |index: usize| {
            let marks =
                reply.overlay(&format!("{id}-{place}-{index}"), index, BoxMethod::default());
            format!(
                r#"<li><span class="frame"><img src="{}" alt=""><span class="marks">{marks}</span></span>{}. {}</li>"#,
                reply.image.url(),
                index + 1,
                html_escape::encode_text(&reply.step_in_words(index))
            )
        };
        let frames: String = (0..=reply.last_step()).map(frame).collect();
        html += &format!("<p>{}: <b>{}</b></p><ol>{frames}</ol>", reply.title, reply.trace.answer);
    }
    html
}
