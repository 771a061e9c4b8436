//! LG-Conv's guidance kernel, drawn for the object under the pointer.

use std::sync::Arc;

use leptos::prelude::*;
use reasonscope_core::boxes::bounds::Bounds;
use reasonscope_core::math::sort_by_number;

use crate::runtime::outcome::Reply;

/// None for a model without guidance. `chosen` is the object that is pointed at or has the focus.
pub fn guidance_view(
    reply: &Arc<Reply>,
    step: usize,
    chosen: RwSignal<Option<usize>>,
) -> Option<impl IntoView + use<>> {
    let (kernel, [width, height]) =
        (reply.step(step).guidance.clone(), reply.encoded.state.framing.size);
    let objects = reply.trace.objects[..kernel.len()].to_vec();
    let unit = reply.trace.frame[2] as f32 / 480.0;

    // Small objects come last, so that they stay within reach in front of large ones.
    let mut targets: Vec<_> = objects.iter().copied().enumerate().collect();
    sort_by_number(&mut targets, |(_, bounds)| -(bounds.area() as f32));
    let targets = targets.into_iter().map(|(object, Bounds([x, y, width, height]))| {
        view! {
            <rect
                class="target" data-testid="guided-object" tabindex="0" role="img"
                aria-label=format!("Guidance kernel at object {}", object + 1)
                x=x y=y width=width height=height
                on:pointerenter=move |_| chosen.set(Some(object))
                on:pointerleave=move |_| chosen.set(None)
                on:focus=move |_| chosen.set(Some(object))
                on:blur=move |_| chosen.set(None)
            />
        }
    });
    let is_guided = !kernel.is_empty();
    let drawing = move || {
        let site = chosen.get().filter(|&site| site < kernel.len())?;
        let [x, y] = objects[site].middle().to_array();
        let others =
            || objects.iter().zip(&kernel[site]).enumerate().filter(|(other, _)| *other != site);
        let rays = others().map(|(_, (&other, &weight))| {
            let ([u, v], thickness) = (other.middle().to_array(), unit * (0.4 + 5.0 * weight));
            view! { <line x1=x y1=y x2=u y2=v stroke-width=thickness opacity=0.25 + 0.75 * weight /> }
        });
        let labels = others().map(|(_, (&other, &weight))| {
            let [u, v] = other.middle().to_array();
            view! { <text x=u y=v font-size=13.0 * unit stroke-width=3.5 * unit>{format!("{weight:.2}")}</text> }
        });
        Some(view! {
            <g data-testid="guidance-kernel">
                <path class="quarters" d=format!("M0 {y}H{width}M{x} 0V{height}") />
                {rays.collect_view()}
                <circle cx=x cy=y r=6.0 * unit />
                {labels.collect_view()}
            </g>
        })
    };
    is_guided.then(|| view! { <svg class="guidance" viewBox=format!("0 0 {width} {height}")>{drawing} {targets.collect_view()}</svg> })
}
