//! The capsule view: where each type is active, how much the step's mask weighs it, and how routing
//! went in one cell.

use std::sync::Arc;

use leptos::prelude::*;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::math::largest;
use reasonscope_models::image_state::{Routing, RoutingStep};

use crate::runtime::outcome::Reply;
use crate::runtime::page::Page;
use crate::state::models::titles_with_capsules;
use crate::views::capsule_profile::profile_tables;

/// Activations seldom leave this range, so the diagram's colours span it.
const FAINTEST: f32 = 0.25;
const BRIGHTEST: f32 = 0.8;
/// A smaller share of a capsule gets no line.
const THINNEST: f32 = 0.005;
/// The routing diagram's units: each type has a column this wide.
const COLUMN: f32 = 20.0;
const PRIMARY_ROW: f32 = 8.0;
const VISUAL_ROW: f32 = 140.0;

#[component]
pub fn CapsuleView(page: Page) -> impl IntoView {
    move || {
        let outcome = page.outcome.get()?;
        let has_capsules =
            |(_, reply): &(usize, &Arc<Reply>)| reply.encoded.state.routing.is_some();
        let replies = Vec::from_iter(outcome.replies.iter().enumerate().filter(has_capsules));
        let none = replies.is_empty().then(|| view! { <p class="card">{format!("This model has no capsules. {} do.", titles_with_capsules())}</p> });
        Some((
            replies
                .into_iter()
                .map(|(place, reply)| section(page, reply, outcome.capsules_off(place)))
                .collect_view(),
            none,
        ))
    }
}

/// Only for a reply that has a record of routing.
fn routing(reply: &Reply) -> &Routing {
    reply.encoded.state.routing.as_ref().expect("replies without routing are left out")
}

fn brightness(activation: f32) -> f32 {
    ((activation - FAINTEST) / (BRIGHTEST - FAINTEST)).clamp(0.0, 1.0)
}

/// `off` are the types that an experiment has switched off.
fn section(page: Page, reply: &Arc<Reply>, off: &[usize]) -> AnyView {
    let (title, types, url) = (reply.title, reply.encoded.state.capsule_types, reply.image.url());
    // The maps show what the encoder read, which may be only a part of the image.
    let (framing, grid) = (reply.encoded.state.framing, reply.encoded.state.grid);
    let [from, to] = Bounds([0, 0, framing.size[0], framing.size[1]])
        .corners()
        .map(|corner| 100.0 * framing.share_of(corner));
    let fitted = format!(
        "left: {}%; top: {}%; width: {}%; height: {}%",
        from.x,
        from.y,
        to.x - from.x,
        to.y - from.y
    );
    let is_crowded = types > 8;
    let iterations = routing(reply).iterations;
    let profile = reply.capsule_profile.as_deref().map(profile_tables);
    let reply = StoredValue::new(Arc::clone(reply));
    let shown = Memo::new(move |_| page.step().min(reply.read_value().last_step()));
    let step = move || shown.get();
    let iteration = RwSignal::new(iterations - 1);
    // A clicked cell holds for the step that it was clicked at. Otherwise the view follows
    // attention.
    let clicked = RwSignal::new(None);
    let cell = Memo::new(move |_| match clicked.get() {
        Some((at, cell)) if at == step() => cell,
        _ => largest(&reply.read_value().step(step()).attention.concat()).0,
    });
    let click = move |event: leptos::ev::MouseEvent| {
        let map = event_target::<web_sys::Element>(&event);
        let along = |offset: i32, length: i32, cells: usize| {
            (offset as usize * cells / length.max(1) as usize).min(cells - 1)
        };
        let row = along(event.offset_y().max(0), map.client_height(), grid.rows);
        let column = along(event.offset_x().max(0), map.client_width(), grid.columns);
        clicked.set(Some((step(), row * grid.columns + column)));
    };

    let coordinate = move |name: &'static str, stride: usize, count: usize| {
        let now = move || cell.get() / stride % count;
        let choose = move |event| {
            let wanted = event_target_value(&event).parse().unwrap_or(1).clamp(1, count) - 1;
            clicked.set(Some((step(), cell.get() - now() * stride + wanted * stride)));
        };
        view! { <label>{name} <input type="number" min=1 max=count prop:value=move || now() + 1 on:change=choose /></label> }
    };

    let capsule = |kind: usize| {
        let weight = move || reply.read_value().step(step()).capsule_mask.get(kind).copied();
        let is_off = off.contains(&kind);
        let about = move || match weight() {
            _ if is_off => "off".to_owned(),
            Some(weight) => format!("{:.0}%", 100.0 * weight),
            None => "–".to_owned(),
        };
        view! {
            <li data-testid="capsule" class:off=is_off>
                <span class="frame" on:click=click>
                    <img src=url.clone() style=fitted.clone() alt="" />
                    <svg viewBox=format!("0 0 {} {}", grid.columns, grid.rows) preserveAspectRatio="none" aria-hidden="true">
                        <g inner_html=move || activation_map(&reply.read_value(), kind, iteration.get())></g>
                        <rect class="chosen" x=move || cell.get() % grid.columns y=move || cell.get() / grid.columns width=1 height=1 />
                    </svg>
                </span>
                <b>{kind + 1}</b>
                <span class="bar" style=move || format!("--share: {}", weight().unwrap_or_default())></span>
                <span>{about}</span>
            </li>
        }
    };
    let round = |number: usize| {
        view! {
            <button
                data-testid="routing"
                aria-pressed=move || (iteration.get() == number).to_string()
                on:click=move |_| iteration.set(number)
            >
                {format!("Iteration {}", number + 1)}
                {move || diagram(&routing(&reply.read_value()).at(cell.get(), number))}
            </button>
        }
    };
    let about_mask = move || match reply.read_value().step(step()).capsule_mask.is_empty() {
        true => format!("Step {} reads no words, so it has no mask.", step() + 1),
        false => {
            format!("The bars are the mask that step {}’s words put on the types.", step() + 1)
        }
    };

    view! {
        <section class="card capsule-view result" class:many=is_crowded aria-label=format!("Capsules of {title}")>
            <div>
                <h2>{format!("{title}: where each type is active")}</h2>
                <p>{format!("Every cell holds {types} types of capsule. Each map is brightest where its type is most active. ")} {about_mask}</p>
                <ol>{(0..types).map(capsule).collect_view()}</ol>
            </div>
            <div>
                <h3>"Routing in the outlined cell"</h3>
                <p>
                    "The primary capsules, above, vote for the visual capsules below. Each starts by sharing itself "
                    "evenly, then moves to where other votes agree with its own. Click a map to choose a cell, "
                    "or an iteration to see the maps after it."
                </p>
                <div class="row">{coordinate("Row", grid.columns, grid.rows)} {coordinate("Column", 1, grid.columns)}</div>
                <div class="routing">{(0..iterations).map(round).collect_view()}</div>
            </div>
            {profile}
        </section>
    }
    .into_any()
}

/// The colours span this type's own range, unless it hardly varies.
fn activation_map(reply: &Reply, kind: usize, iteration: usize) -> String {
    let grid = reply.encoded.state.grid;
    let activations: Vec<f32> = (0..grid.cells())
        .map(|cell| routing(reply).at(cell, iteration).activations[kind])
        .collect();
    let (lowest, highest) =
        (activations.iter().copied().fold(1.0, f32::min), largest(&activations).1);
    let square = |cell: usize| {
        let opacity = (activations[cell] - lowest) / (highest - lowest).max(0.05);
        let (x, y) = (cell % grid.columns, cell / grid.columns);
        format!(
            r#"<rect class="active" x="{x}" y="{y}" width="1" height="1" opacity="{opacity:.2}"/>"#
        )
    };
    (0..grid.cells()).map(square).collect()
}

/// A line is as thick as the share of a primary capsule that goes along it.
fn diagram(&RoutingStep { assigned, activations }: &RoutingStep) -> impl IntoView + use<> {
    let types = activations.len();
    let x = |kind: usize| (kind as f32 + 0.5) * COLUMN;
    let line = |(pair, share): (usize, &f32)| {
        view! { <line x1=x(pair / types) y1=PRIMARY_ROW x2=x(pair % types) y2=VISUAL_ROW stroke-width=4.0 * share /> }
    };
    let node = |kind: usize, y: f32, radius: f32, activation: f32| {
        view! { <circle cx=x(kind) cy=y r=radius style=format!("--share: {}", brightness(activation)) /> }
    };
    let pair = |(kind, shares): (usize, &[f32])| {
        view! {
            {node(kind, PRIMARY_ROW, 5.0, shares.iter().sum())}
            {node(kind, VISUAL_ROW, 7.5, activations[kind])}
            <text x=x(kind) y=VISUAL_ROW>{kind + 1}</text>
        }
    };
    view! {
        <svg viewBox=format!("0 0 {} {}", types as f32 * COLUMN, VISUAL_ROW + 10.0) aria-hidden="true">
            {assigned.iter().enumerate().filter(|(_, share)| **share > THINNEST).map(line).collect_view()}
            {assigned.chunks(types).enumerate().map(pair).collect_view()}
        </svg>
    }
}
