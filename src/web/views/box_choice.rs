//! Choosing how attention becomes boxes.

use std::ops::RangeInclusive;

use leptos::prelude::*;
use reasonscope_core::boxes::threshold::Thresholding;
use reasonscope_models::architecture::Capabilities;

use crate::runtime::address;
use crate::runtime::page::Page;
use crate::state::layout::BoxMethod;
use crate::state::models::Model;

#[component]
pub fn BoxChoice(page: Page) -> impl IntoView {
    let button = move |is_thresholded: bool, name: Signal<&'static str>, about: &'static str| {
        let choose = move |_| {
            page.focus.write().box_method = BoxMethod { is_thresholded, ..Default::default() };
            address::record(page);
        };
        let is_pressed = move || (page.shows_thresholded() == is_thresholded).to_string();
        let has_no_objects = move || {
            page.running().models().iter().all(|model| model.capabilities.only_thresholds())
        };
        view! { <button aria-pressed=is_pressed disabled=move || !is_thresholded && has_no_objects() title=about on:click=choose>{name}</button> }
    };
    let slider = move |name: &'static str,
                       (range, step): (RangeInclusive<f32>, f32),
                       get: fn(Thresholding) -> f32,
                       set: fn(&mut BoxMethod, Option<f32>)| {
        // Until it is moved, two models may each have a value of their own.
        let values = move || {
            let BoxMethod { alpha, threshold, .. } = page.box_method();
            let value = |model: Model| {
                get(Thresholding::new(model.capabilities.alpha, alpha, threshold)).to_string()
            };
            let mut values: Vec<_> = page.running().models().into_iter().map(value).collect();
            values.dedup();
            values
        };
        let slide = move |event| {
            let method = &mut page.focus.write().box_method;
            method.is_thresholded = true;
            set(method, event_target_value(&event).parse().ok());
        };
        view! {
            <label class:idle=move || !page.shows_thresholded()>
                {name}
                <input
                    type="range"
                    aria-label=name
                    min=*range.start()
                    max=*range.end()
                    step=step
                    prop:value=move || values().swap_remove(0)
                    on:input=slide
                    on:change=move |_| address::record(page)
                />
                <span>{move || values().join(" and ")}</span>
            </label>
        }
    };
    let own_name = Signal::derive(move || match page.selection().model.capabilities {
        Capabilities { as_published: true, refers: true, .. } => "From its mask",
        _ => "Snap to objects",
    });

    view! {
        <div class="row box-choice">
            <div class="switch" role="group" aria-label="How attention becomes boxes">
                {button(false, own_name, "Ours: box each object that the step selects")}
                {button(true, "Paper’s boxes".into(), "Khan et al.: enlarge the attention, threshold it, and box each region")}
            </div>
            {slider("Opacity α", (Thresholding::ALPHAS, 1.0), |now| now.alpha, |method, to| method.alpha = to)}
            {slider("Threshold", (Thresholding::THRESHOLDS, 0.05), |now| now.threshold, |method, to| method.threshold = to)}
        </div>
    }
}
