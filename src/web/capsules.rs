//! The capsule view: where each type is active, how much the step's mask weighs it, and how routing
//! went in one cell.

use std::sync::Arc;

use leptos::prelude::*;

use super::outcome::{Outcome, Reply};
use super::state::Page;
use crate::models::capsules::ITERATIONS;
use crate::models::grid::GRID;
use crate::models::reasoner::{largest, row};

/// Activations seldom leave this range, so the diagram's colours span it.
const FAINTEST: f32 = 0.25;
const BRIGHTEST: f32 = 0.8;
/// The routing diagram's units: each type has a column this wide.
const COLUMN: f32 = 20.0;
const PRIMARY_ROW: f32 = 8.0;
const VISUAL_ROW: f32 = 140.0;

#[component]
pub fn CapsuleView(page: Page) -> impl IntoView {
    move || {
        let outcome = page.outcome.get()?;
        let replies = outcome.replies.iter().filter(|reply| !reply.sight.seen.routing.is_empty());
        Some(replies.map(|reply| section(page, &outcome, reply)).collect_view())
    }
}

/// One cell's routing after one iteration.
struct Routing<'a> {
    /// `[i, j]`
    assigned: &'a [f32],
    /// `[j]`
    activations: &'a [f32],
}

fn type_count(reply: &Reply) -> usize {
    // A table has C + 1 rows of C.
    (reply.sight.seen.routing.len() / (GRID.cells() * ITERATIONS)).isqrt()
}

fn routing(reply: &Reply, cell: usize, iteration: usize) -> Routing<'_> {
    let table =
        row(&reply.sight.seen.routing, cell * ITERATIONS + iteration, GRID.cells() * ITERATIONS);
    let (assigned, activations) = table.split_at(type_count(reply).pow(2));
    Routing { assigned, activations }
}

fn brightness(activation: f32) -> f32 {
    ((activation - FAINTEST) / (BRIGHTEST - FAINTEST)).clamp(0.0, 1.0)
}

fn section(page: Page, outcome: &Outcome, reply: &Arc<Reply>) -> impl IntoView + use<> {
    let (title, types) = (reply.model.title(), type_count(reply));
    let reply = StoredValue::new(Arc::clone(reply));
    let step = move || page.step.get().min(reply.read_value().last_step());
    let iteration = RwSignal::new(ITERATIONS - 1);
    // A clicked cell holds for the step that it was clicked at. Otherwise the view follows attention.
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
        let row = along(event.offset_y().max(0), map.client_height(), GRID.rows);
        let column = along(event.offset_x().max(0), map.client_width(), GRID.columns);
        clicked.set(Some((step(), row * GRID.columns + column)));
    };

    let capsule = |kind: usize| {
        let weight = move || reply.read_value().step(step()).capsule_mask.get(kind).copied();
        view! {
            <li data-testid="capsule">
                <span class="frame" on:click=click>
                    <img src=outcome.image.url.clone() alt="" />
                    <svg viewBox=format!("0 0 {} {}", GRID.columns, GRID.rows) preserveAspectRatio="none" aria-hidden="true">
                        <g>{move || activation_map(&reply.read_value(), kind, iteration.get())}</g>
                        <rect class="chosen" x=move || cell.get() % GRID.columns y=move || cell.get() / GRID.columns width=1 height=1 />
                    </svg>
                </span>
                <b>{kind + 1}</b>
                <span class="bar" style=move || format!("--share: {}", weight().unwrap_or_default())></span>
                <span>{move || weight().map_or("–".to_owned(), |weight| format!("{:.0}%", 100.0 * weight))}</span>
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
                {move || diagram(&routing(&reply.read_value(), cell.get(), number))}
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
        <section class="card capsule-view result" aria-label=format!("Capsules of {title}")>
            <div>
                <h2>{format!("Inside {title}’s capsules")}</h2>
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
                <div class="routing">{(0..ITERATIONS).map(round).collect_view()}</div>
            </div>
        </section>
    }
}

/// The colours span this type's own range, unless it hardly varies.
fn activation_map(reply: &Reply, kind: usize, iteration: usize) -> impl IntoView + use<> {
    let activations: Vec<f32> =
        (0..GRID.cells()).map(|cell| routing(reply, cell, iteration).activations[kind]).collect();
    let (lowest, highest) =
        (activations.iter().copied().fold(1.0, f32::min), largest(&activations).1);
    let square = |cell: usize| {
        let opacity = (activations[cell] - lowest) / (highest - lowest).max(0.05);
        view! { <rect class="active" x=cell % GRID.columns y=cell / GRID.columns width=1 height=1 opacity=opacity /> }
    };
    (0..GRID.cells()).map(square).collect_view()
}

/// A line is as thick as the share of a primary capsule that goes along it.
fn diagram(&Routing { assigned, activations }: &Routing) -> impl IntoView + use<> {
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
            {assigned.iter().enumerate().map(line).collect_view()}
            {assigned.chunks(types).enumerate().map(pair).collect_view()}
        </svg>
    }
}
