//! Attention and boxes, drawn over an image as SVG in the image's own pixels.

use leptos::prelude::*;

use super::outcome::Reply;
use super::state::BoxMethod;
use crate::models::reasoner::largest;
use crate::trace::Mask;
use crate::world::bounds::Bounds;

/// Fainter cells are not drawn.
const FAINTEST: f32 = 0.02;
/// The radius of the light around an attended cell, in cell widths.
const LIGHT_RADIUS: f32 = 1.35;
/// Its strength at each share of that radius.
const LIGHT_PROFILE: [(f32, f32); 2] = [(0.5, 1.0), (1.0, 0.0)];

/// Dims the image except around the attended cells, and marks those cells. `id` must be unique in
/// the page.
pub fn overlay(id: &str, reply: &Reply, index: usize, method: BoxMethod) -> impl IntoView + use<> {
    let ([width, height], step) = (reply.sight.view.size, reply.step(index));
    // A program's inner modules are not about the evidence, so only its root is held against it.
    let is_last = index >= reply.last_step();
    let truth =
        reply.true_boxes().filter(|_| is_last || reply.program.is_none()).unwrap_or_default();
    let mask = reply.trace.mask.as_ref().filter(|_| is_last).map(|mask| {
        let scale = format!(
            "scale({} {})",
            width as f32 / mask.width as f32,
            height as f32 / mask.height as f32
        );
        view! { <path class="mask" data-testid="mask" transform=scale d=mask_path(mask) /> }
    });
    let (predicted, weights) = (reply.boxes(index, method), step.attention.concat());
    // With the paper's boxes a cell has the paper's opacity. With ours it is as bright as it is
    // surely selected, so a step that selects nothing stays dark.
    let peak = largest(&weights).1;
    let brightest = match method.thresholding(reply.model) {
        Some(thresholding) => thresholding.opaque_at(peak, weights.len()),
        None => peak / step.selected.min(1.0),
    };
    let cell_width = width as f32 / step.attention[0].len() as f32;
    let cell_height = height as f32 / step.attention.len() as f32;
    let mut cells = Vec::new();
    for (row, weights) in step.attention.iter().enumerate() {
        for (column, weight) in weights.iter().enumerate() {
            let center = [(column as f32 + 0.5) * cell_width, (row as f32 + 0.5) * cell_height];
            cells.push((center, weight / brightest));
        }
    }
    cells.retain(|(_, strength)| *strength > FAINTEST);

    let glow = format!("url(#{id}-glow)");
    let light = |&([x, y], strength): &([f32; 2], f32)| {
        view! { <circle cx=x cy=y r=LIGHT_RADIUS * cell_width fill=glow.clone() opacity=strength /> }
    };
    let mark = |&([x, y], strength): &([f32; 2], f32)| {
        view! { <circle class="cell" cx=x cy=y r=0.11 * cell_width opacity=strength /> }
    };
    let outline = |class: &'static str| {
        move |&Bounds([x, y, width, height]): &Bounds| {
            view! { <rect class=class x=x y=y width=width height=height /> }
        }
    };
    view! {
        <svg viewBox=format!("0 0 {width} {height}") aria-hidden="true">
            <radialGradient id=format!("{id}-glow")>
                {LIGHT_PROFILE.map(|(at, strength)| view! { <stop offset=at stop-opacity=strength /> })}
            </radialGradient>
            <mask id=format!("{id}-veil")>
                <rect width=width height=height fill="white" />
                {cells.iter().map(light).collect_view()}
            </mask>
            <rect class="veil" width=width height=height mask=format!("url(#{id}-veil)") />
            {mask}
            {cells.iter().map(mark).collect_view()}
            {predicted.iter().map(outline("predicted")).collect_view()}
            {truth.iter().map(outline("true")).collect_view()}
        </svg>
    }
}

/// One rectangle for each stretch of object in each row, in the mask's own cells.
fn mask_path(mask: &Mask) -> String {
    let mut path = String::new();
    for (y, row) in mask.cells().chunks(mask.width).enumerate() {
        let mut x = 0;
        for run in row.chunk_by(|a, b| a == b) {
            if run[0] {
                path += &format!("M{x} {y}h{0}v1h-{0}z", run.len());
            }
            x += run.len();
        }
    }
    path
}
