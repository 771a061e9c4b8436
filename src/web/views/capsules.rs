//! The capsule view: where each type is active, how much the step's mask weighs it, and how routing
//! went in one cell.

use std::sync::Arc;

use leptos::prelude::*;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::math::largest;
use reasonscope_models::image_state::Routing;

use crate::diagram::capsules as pictures;
use crate::runtime::outcome::Reply;
use crate::runtime::page::Page;
use crate::state::models::titles_with_capsules;
use crate::views::capsule_profile::profiles;
use crate::views::lagging::settled_outcome;

#[component]
pub fn CapsuleView(page: Page) -> impl IntoView {
    let outcome = settled_outcome(page);
    let sections = move || {
        let outcome = outcome.get()?;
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
    };
    (sections, profiles(outcome))
}

/// Only for a reply that has a record of routing.
fn routing(reply: &Reply) -> &Routing {
    reply.encoded.state.routing.as_ref().expect("replies without routing are left out")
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
        let map = move || {
            let (reply, iteration) = (reply.read_value(), iteration.get());
            let activation = |cell| routing(&reply).at(cell, iteration).activations[kind];
            pictures::activation_map(&Vec::from_iter((0..grid.cells()).map(activation)), grid)
        };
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
                        <g inner_html=map></g>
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
                <span inner_html=move || pictures::routing(&routing(&reply.read_value()).at(cell.get(), number))></span>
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
        </section>
    }
    .into_any()
}
